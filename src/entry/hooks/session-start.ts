import { existsSync } from "node:fs";
import { text as readAll } from "node:stream/consumers";
import { createEngine } from "../../app/engine.ts";
import { behindNotice, projectWanted } from "../../app/remote-access.ts";
import { type Flags, loadConfig } from "../../config/config.ts";
import { contextMarkdown } from "../../features/projects/context/markdown.ts";
import { resume } from "../../features/projects/context/resume.ts";
import { inspectSite } from "../../features/projects/identity/locate.ts";
import { CONTEXT_TOKENS } from "../../features/projects/tools.ts";
import { explain, InputError } from "../../lib/errors.ts";
import { parseObject } from "../../lib/importing.ts";
import { sqlitePathIn } from "../../storage/db/sqlite.ts";
import { localCaller } from "../../storage/log/caller.ts";

/** Past this, Claude Code shows its model only a preview. */
const MAX_CHARS = 10_000;
const INPUT_MS = 300;
const PULL_MS = 1500;
const DEADLINE_MS = 5000;
const OPENING =
  "Throughline holds this record of the project. It is current, and get_project_context gives the same.\n\n";

/** The folder that the host names. Run by hand, there is no input to wait for. */
async function hostFolder(): Promise<string | undefined> {
  const timer = setTimeout(() => process.stdin.destroy(), INPUT_MS);
  const { cwd } = parseObject(await readAll(process.stdin).catch(() => "")) ?? {};
  clearTimeout(timer);
  return typeof cwd === "string" && cwd ? cwd : undefined;
}

async function printContext(flags: Flags): Promise<void> {
  const loaded = loadConfig(flags);
  if (!loaded.toolsets.includes("projects")) return;
  const config = { ...loaded, workingFolder: (await hostFolder()) ?? loaded.workingFolder };
  const engine = await createEngine(config);
  try {
    const context = engine.contextFor({ ...localCaller(config.userName), canWrite: false });
    const hasStore = config.settings.databaseUrl || existsSync(sqlitePathIn(config.home));
    // On a new machine, a remote may know this repository.
    if (!hasStore && !(context.remotes && (await inspectSite(undefined, config.workingFolder)).repository)) return;
    const behind = (await context.remotes?.catchUp((await projectWanted(context, {}, true)) ?? {}, PULL_MS)) ?? [];
    const saved = await context.projects.read({}, async (reading) =>
      reading.project.namedAt ? contextMarkdown(await resume(reading, undefined, CONTEXT_TOKENS)) : undefined,
    );
    const notice = behind.length > 0 ? `\n${behindNotice(behind)}\n` : "";
    if (saved) process.stdout.write((OPENING + saved + notice).slice(0, MAX_CHARS));
  } finally {
    await engine.close(0);
  }
}

/** Whatever goes wrong, the host's start goes on. */
export async function sessionStart(flags: Flags): Promise<void> {
  setTimeout(() => process.exit(0), DEADLINE_MS).unref();
  await printContext(flags).catch((error: unknown) => {
    if (!(error instanceof InputError)) process.stderr.write(`${explain(error)}\n`);
  });
}
