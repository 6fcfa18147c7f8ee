import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Projects } from "../../features/projects/projects.ts";
import { digestRecentWork } from "../../features/threads/capture/digest.ts";
import { identifyThread } from "../../features/threads/entries.ts";
import { findDamage } from "../../storage/backups/integrity.ts";
import { salvageStore } from "../../storage/backups/salvage.ts";
import { sqlitePathIn } from "../../storage/db/format.ts";
import { STREAM_TYPES } from "../../storage/log/entry.ts";
import type { BaseContext } from "../context.ts";
import { openStore } from "../store.ts";
import { type Exported, type ExportRequest, exportStreams } from "./export.ts";

/** Exports the store or, if it is damaged, all that can be read of it. Only then is `lost` given. */
export async function exportReadable(
  context: BaseContext,
  request: ExportRequest,
  onProgress: (done: number, total: number) => void,
): Promise<Exported & { target: string; lost?: number }> {
  const { config } = context;
  const path = sqlitePathIn(config.home);
  if (config.settings.databaseUrl || !(await findDamage(path)))
    return { ...(await exportStreams(context, request, onProgress)), target: request.target };

  // An earlier export may hold what the store has lost. Importing the folder takes both.
  const hasEarlier = STREAM_TYPES.some((type) => existsSync(join(request.target, `${type}s`)));
  const target = hasEarlier ? join(request.target, "salvaged") : request.target;
  mkdirSync(target, { recursive: true });
  // Beside the export, since the store's own disk may be failing.
  const scratch = mkdtempSync(join(target, ".salvage-"));
  const store = openStore(scratch);
  try {
    const journal = store.journalFor(context.journal.caller);
    const { lost } = await salvageStore(path, journal, (entries) => identifyThread(entries) ?? { type: "project" });
    const projects = new Projects(journal, config, digestRecentWork);
    const exported = await exportStreams({ ...context, journal, projects }, { ...request, target }, onProgress);
    return { ...exported, target, lost };
  } finally {
    await store.close();
    rmSync(scratch, { recursive: true, force: true });
  }
}
