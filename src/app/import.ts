import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../errors.ts";
import { type ImportObserver, parseObject, Tally } from "../importing.ts";
import {
  type ImportJob,
  importDecisionRecords,
  type LineFormat,
  projectLineFormats,
} from "../projects/importers/index.ts";
import { readLines } from "../text/files.ts";
import type { Context } from "./app.ts";
import { importArchive } from "./archive.ts";

const MAX_FILES = 100_000;
const LINES_TO_RECOGNISE = 50;
const MARKDOWN = /\.(?:md|markdown|mdx)$/i;
const JSON_LINES = /\.(?:jsonl|ndjson)$/i;
const KNOWN_KINDS =
  "Throughline reads decision records in Markdown, beads' issues.jsonl, server-memory's memory.jsonl, " +
  "JSON Lines of append_project_note arguments, and its own export.";

const ARCHIVE: LineFormat = {
  recognises: (fields) => fields.has("throughline"),
  run: (file, { projects, tally }) => importArchive(file, projects.journal, tally),
};

function filesUnder(folder: string, found: string[] = []): string[] {
  for (const item of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, item.name);
    if (item.name === "node_modules" || (item.name.startsWith(".") && item.name !== ".beads")) continue;
    if (item.isDirectory()) filesUnder(path, found);
    else if (statSync(path, { throwIfNoEntry: false })?.isFile()) found.push(path);
    if (found.length > MAX_FILES)
      throw new InputError(`The folder is over the limit of ${MAX_FILES} files.`, {
        next: "Import a folder inside it.",
      });
  }
  return found;
}

async function formatOf(file: string): Promise<LineFormat | undefined> {
  let seen = 0;
  for await (const { text } of readLines(file)) {
    const fields = new Map(Object.entries(parseObject(text) ?? {}).map(([name, value]) => [name.toLowerCase(), value]));
    const format = [ARCHIVE, ...projectLineFormats].find(({ recognises }) => recognises(fields));
    if (format || ++seen >= LINES_TO_RECOGNISE) return format;
  }
  return undefined;
}

/** Imports a file, or the files of known kinds in a folder. */
export async function importPath(
  context: Context,
  path: string,
  projectId: string | undefined,
  observer: ImportObserver,
): Promise<Tally> {
  if (!existsSync(path)) throw new InputError(`${path} does not exist.`);
  const isFolder = statSync(path).isDirectory();
  const files = isFolder ? filesUnder(path) : [path];
  const formats = new Map<string, LineFormat | undefined>();
  for (const file of files.filter((name) => (isFolder ? JSON_LINES.test(name) : !MARKDOWN.test(name))))
    formats.set(file, await formatOf(file));

  const archives = [...formats].flatMap(([file, format]) => (format === ARCHIVE ? [file.replace(JSON_LINES, "")] : []));
  if (archives.length > 0 && projectId) {
    throw new InputError("An export names its own projects.", { next: "Import it without --project." });
  }
  // The Markdown beside an exported stream is only its readable copy.
  const copies = new Set(archives.map((stem) => `${stem}.md`));
  const markdown = files.filter((file) => MARKDOWN.test(file) && !copies.has(file));
  const tally = new Tally(
    observer,
    [...formats.keys(), ...markdown].reduce((sum, file) => sum + statSync(file).size, 0),
  );
  const job: ImportJob = { projects: context.projects, projectId, tally };

  for (const [file, format] of formats) {
    if (format) await format.run(file, job);
    else if (isFolder) tally.skip({ file, line: 1 }, "It is of no known kind.");
  }
  await importDecisionRecords(isFolder ? path : dirname(path), markdown, job);
  // A merged `forget` may have erased something.
  await context.journal.scrub();
  if (tally.imported + tally.unchanged > 0) return tally;
  const isKnown = [...formats.values()].some(Boolean);
  throw new InputError(isKnown ? `Nothing in ${path} could be imported.` : `${path} is of no known kind.`, {
    next: KNOWN_KINDS,
  });
}
