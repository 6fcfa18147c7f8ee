import { text as readAll } from "node:stream/consumers";
import * as z from "zod";
import { callTool } from "../../app/chain.ts";
import type { Context } from "../../app/context.ts";
import type { Engine } from "../../app/engine.ts";
import { ALL_TOOLS, findTool, loadTool } from "../../app/registry/registry.ts";
import { resumeAsMarkdown } from "../../app/resume.ts";
import { DAY_MS } from "../../lib/dates.ts";
import { errorMessage, InputError } from "../../lib/errors.ts";
import { resolvePath } from "../../lib/paths.ts";
import { nearest } from "../../lib/text/nearest.ts";
import { toUtcDay } from "../../models/usage.ts";
import { Count, limitedList, maxTokens, Name, Path, Query, readArguments } from "../../tool/arguments.ts";
import { CONTEXT_TOKENS } from "../../tool/limits.ts";
import { confirm, counted, print, printJson, table, warn, withProgress } from "./terminal.ts";

const FORGET_PULL_MS = 30_000;

export type Options = Record<string, unknown>;

function parseJson(text: string): unknown {
  try {
    // Windows' cmd passes single quotes on.
    return JSON.parse(text.trim().replace(/^'(.*)'$/s, "$1") || "{}");
  } catch (error) {
    throw new InputError(`The arguments are not JSON: ${errorMessage(error)}.`, {
      next: "Check the shell's quoting, or pass - and pipe them in.",
    });
  }
}

export async function call(context: Context, name: string, json = "{}"): Promise<void> {
  const tool = findTool(name.trim().toLowerCase().replaceAll("-", "_"));
  if (!tool) {
    const names = nearest(
      name,
      ALL_TOOLS.map((known) => known.name),
      3,
    );
    throw new InputError(`There is no tool "${name}".`, { next: `The nearest are ${names.join(", ")}.` });
  }
  printJson(
    await callTool(await loadTool(tool), parseJson(json === "-" ? await readAll(process.stdin) : json), context),
  );
}

const ResumeOptions = z.object({
  project_id: Name.optional(),
  path: Path.optional(),
  focus: Query.optional(),
  files: limitedList(Path).optional(),
  max_tokens: maxTokens(CONTEXT_TOKENS),
});

export async function printContext(context: Context, project: string | undefined, options: Options): Promise<void> {
  const input = readArguments(ResumeOptions, { ...options, files: options.file, project_id: project });
  const { result, notices } = await resumeAsMarkdown(input, context);
  if (notices.behind) warn(notices.behind);
  print(result);
}

export async function importFiles(context: Context, path: string, options: Options): Promise<void> {
  const { importPath } = await import("../../app/transfer/import.ts");
  const { openTranscripts } = await import("../../hosts/transcripts/index.ts");
  const into = readArguments(z.object({ project: Name.optional(), thread: Name.optional() }), options);
  const mayUpload = async (destination: string): Promise<boolean> => {
    warn(`These chats will also be uploaded to ${destination}.`);
    return options.yes === true || confirm("Import them?");
  };
  const { imported, unchanged, skipped, targets } = await withProgress("Importing", (progress) =>
    importPath(
      context,
      resolvePath(path, process.cwd()),
      { ...into, mayUpload, openTranscripts },
      { onProgress: progress.update, onWarning: progress.warn },
    ),
  );
  const where =
    targets.size > 0
      ? ` in ${[...targets].slice(0, 3).join(", ")}${targets.size > 3 ? ` and ${targets.size - 3} more` : ""}`
      : "";
  print(`${imported} imported, ${unchanged} unchanged, ${skipped} skipped${where}.`);
}

export async function exportFiles(context: Context, folder: string, options: Options): Promise<void> {
  const { project: projectId } = readArguments(z.object({ project: Name.optional() }), { project: options.project });
  // An empty value must not widen the export to everything.
  if (options.project !== undefined && !projectId) throw new InputError("--project needs a project's id.");
  const { exportReadable } = await import("../../app/transfer/salvage.ts");
  const { projects, threads, entries, target, lost } = await withProgress("Exporting", ({ update }) =>
    exportReadable(context, { target: resolvePath(folder, process.cwd()), projectId }, update),
  );
  print(
    `Exported ${counted(projects, "project")} and ${counted(threads, "thread")} (${counted(entries, "entry", "entries")}) to ${target}.`,
  );
  if (lost === undefined) return;
  const loss =
    lost > 0 ? `At least ${counted(lost, "entry", "entries")} could not be read.` : "No entry is known to be missing.";
  warn(
    `The store is damaged, and this is all that could be read of it. ${loss} Run throughline doctor for the next steps.`,
  );
  if (lost > 0) process.exitCode = 1;
}

export async function forgetById(context: Context, id: string, options: Options): Promise<void> {
  const { forget } = await import("../../app/transfer/forget.ts");
  const { turn } = readArguments(z.object({ turn: Count.optional() }), { turn: options.turn });
  // An empty value must not widen the erasure to the whole thread.
  if (options.turn !== undefined && turn === undefined) throw new InputError("--turn needs a turn's number.");
  // First, so that what other machines have added is erased too.
  await context.remotes?.catchUp({}, FORGET_PULL_MS);
  const erased = await forget(
    context,
    { id, turn },
    async (description) => options.yes === true || confirm(`Erase ${description} for good?`),
  );
  if (!erased) throw new InputError("Nothing was erased.");
  print(`Erased ${counted(erased.entries, "entry", "entries")}.`);
  const { removed, left } = erased.files;
  if (removed.length > 0)
    print(`Removed ${counted(removed.length, "shared file")}. If committed, git's history keeps the text.`);
  if (left.length > 0)
    warn(
      `You have not run throughline share here, so these stay, and git's history keeps them too:\n${left.join("\n")}`,
    );
  for (const path of erased.missedBackups) warn(`${path} could not be changed, and may hold the text. Delete it.`);
  warn("Exports and backups that you made yourself still hold the text.");
  for (const { name, pending, last_error } of (await context.remotes?.sync()) ?? []) {
    if (pending !== 0) warn(`${name} holds it until the next sync. ${last_error ?? ""}`);
    else if (name === "github") warn("The repository's git history still holds it.");
  }
}

export async function publishById(context: Context, id: string): Promise<void> {
  const { publish } = await import("../../app/transfer/publish.ts");
  print(await publish(context, id));
}

export async function reindex(engine: Engine, options: Options): Promise<void> {
  const entries = await withProgress("Indexing", ({ update }) => engine.finishRebuild(options.all === true, update));
  print(entries > 0 ? `Indexed ${counted(entries, "entry", "entries")}.` : "The index is up to date.");
}

export async function printUsage({ models }: Context, options: Options): Promise<void> {
  const { days } = readArguments(z.object({ days: Count.default(30) }), { days: options.days });
  const totals = await models.usageSince(toUtcDay(Math.max(0, Date.now() - (days - 1) * DAY_MS)));
  if (options.json) printJson({ usage: totals });
  else if (totals.length === 0) print(`No model was called in the last ${counted(days, "day")}.`);
  else {
    const rows = totals.map((row) => [row.day, row.model, row.job, row.calls, row.input_tokens, row.output_tokens]);
    print(table([["Day (UTC)", "Model", "Job", "Calls", "Tokens in", "Tokens out"], ...rows]));
  }
}

export async function sync({ remotes }: Context): Promise<void> {
  if (!remotes) return print("No remote is set up, so there is nothing to sync.");
  for (const { name, destination, pending, last_error, problems = [] } of await remotes.sync()) {
    for (const problem of problems) warn(`${name} holds text that cannot be read: ${problem}`);
    print(`${name}${destination ? ` (${destination})` : ""}: ${pending ?? "all"} pending.`);
    if (last_error) warn(last_error);
    if (last_error || pending !== 0) process.exitCode = 1;
  }
}
