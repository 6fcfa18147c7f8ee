import { text as readAll } from "node:stream/consumers";
import { createEngine } from "../../app/engine.ts";
import { appendNotices } from "../../app/operation.ts";
import { resumeAsMarkdown } from "../../app/resume.ts";
import { hasStore } from "../../app/store.ts";
import { type Flags, loadConfig } from "../../config/config.ts";
import { explain, InputError } from "../../lib/errors.ts";
import { parseObject } from "../../lib/importing.ts";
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
  const engine = await createEngine(config, { hasUpkeep: false });
  try {
    const context = engine.contextFor({ ...localCaller(config.userName), canWrite: false });
    // On a new machine, a remote may know this repository.
    if (!hasStore(config) && !(context.remotes && (await context.projects.inspect(undefined)).repository)) return;
    const outcome = await resumeAsMarkdown({}, context, { syncMs: PULL_MS, skipsUnsaved: true });
    if (outcome.result) process.stdout.write((OPENING + appendNotices(outcome)).slice(0, MAX_CHARS));
  } finally {
    await engine.close(0);
  }
}

/** Whatever goes wrong, the host's start goes on. */
export async function sessionStart(flags: Flags): Promise<void> {
  setTimeout(() => process.exit(0), DEADLINE_MS).unref();
  await printContext(flags).catch((error: unknown) => {
    if (!(error instanceof InputError)) process.stderr.write(`${explain(error, { isLocal: true })}\n`);
  });
}
