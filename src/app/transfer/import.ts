import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import {
  findMemoryHost,
  type ImportJob,
  importDecisionRecords,
  importInstructions,
  isBeadsWorkingFile,
  isInstructionFile,
  type LineFormat,
  projectLineFormats,
  RECORD_EXTENSION,
} from "../../features/projects/importers/index.ts";
import type { Transcript } from "../../features/threads/capture/transcript.ts";
import {
  MovedThreads,
  type ThreadSource,
  threadsInFile,
  threadsInFolder,
} from "../../features/threads/importers/index.ts";
import { InputError } from "../../lib/errors.ts";
import { readLines } from "../../lib/files.ts";
import { type ImportObserver, parseObject, Tally } from "../../lib/importing.ts";
import { Masker } from "../../tool/masking/masker.ts";
import { importConversations } from "../capture/conversations.ts";
import type { BaseContext } from "../context.ts";
import { importArchive, readHeader } from "./archive.ts";

export const PULL_BEFORE_IMPORT_MS = 10_000;
const MAX_FILES = 100_000;
const LINES_TO_RECOGNISE = 50;
const JSON_LINES = /\.(?:jsonl|ndjson)$/i;
const KNOWN_KINDS =
  "Throughline reads decision records, CLAUDE.md, AGENTS.md, GEMINI.md, Cursor's rules, Cline's memory bank, " +
  "Claude Code's and Gemini CLI's memory, beads' issues.jsonl, server-memory's memory.jsonl, " +
  "JSON Lines of append_project_note arguments, agent hosts' conversations, transcripts, ThreadForge folders, ChatGPT and Claude exports, and its own export.";

const ARCHIVE: LineFormat = {
  recognises: (fields) => fields.has("throughline"),
  namesProjects: true,
  check: readHeader,
  run: (file, { projects, tally }) => importArchive(file, projects.journal, tally),
};

const holdsPoints = (file: string): boolean =>
  isInstructionFile(resolve(file)) || findMemoryHost(resolve(file)) !== undefined;

/** Of what is hidden, only the places where tools keep something that can be imported. */
function isPassedOver(folder: string, name: string): boolean {
  const parent = basename(folder).toLowerCase();
  if (parent === ".claude") return !/^claude\.md$/i.test(name);
  if (parent === ".cursor") return !/^rules$/i.test(name);
  return name === "node_modules" || (name.startsWith(".") && !/^\.(?:beads|claude|cursor|cursorrules)$/i.test(name));
}

function listFiles(folder: string, found: string[] = [], isTop = true): string[] {
  for (const item of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, item.name);
    if (isPassedOver(isTop ? "" : folder, item.name)) continue;
    if (item.isDirectory()) listFiles(path, found, false);
    else if (statSync(path, { throwIfNoEntry: false })?.isFile()) found.push(path);
    if (found.length > MAX_FILES)
      throw new InputError(`The folder is over the limit of ${MAX_FILES} files.`, {
        next: "Import a folder inside it.",
      });
  }
  return found;
}

/** A file of a known kind is read to its end, so that a bad byte or an endless line refuses it before any write. */
async function detectFormat(file: string): Promise<LineFormat | undefined> {
  let [format, first, seen]: [LineFormat | undefined, string | undefined, number] = [undefined, undefined, 0];
  for await (const { text } of readLines(file)) {
    first ??= text;
    if (format) continue;
    const fields = new Map(Object.entries(parseObject(text) ?? {}).map(([name, value]) => [name.toLowerCase(), value]));
    format = [ARCHIVE, ...projectLineFormats].find(({ recognises }) => recognises(fields));
    if (!format && ++seen >= LINES_TO_RECOGNISE) break;
  }
  format?.check?.(file, parseObject(first ?? "") ?? {});
  return format;
}

export interface Destination {
  project?: string | undefined;
  thread?: string | undefined;
  /** Asked before chats are imported into a store that sends its threads elsewhere. */
  mayUpload?(destination: string): Promise<boolean>;
  /** The conversations in an agent host's file, or undefined for any other file. */
  openTranscripts?(file: string): Promise<Transcript[] | undefined>;
}

/** What a path holds. */
interface Survey {
  lines: Map<string, LineFormat>;
  threads: ThreadSource[];
  records: string[];
  /** What agents are told, and what hosts remember. */
  instructions: string[];
  /** Files that cannot be read, with the cause. */
  broken: Map<string, string>;
}

async function surveyFile(path: string): Promise<Survey> {
  const survey: Survey = { lines: new Map(), threads: [], records: [], instructions: [], broken: new Map() };
  if (holdsPoints(path)) return { ...survey, instructions: [path] };
  if (RECORD_EXTENSION.test(path)) return { ...survey, records: [path] };
  if (!JSON_LINES.test(path)) survey.threads = await threadsInFile(path);
  const format = survey.threads.length === 0 && !/\.zip$/i.test(path) && (await detectFormat(path));
  if (format) survey.lines.set(path, format);
  return survey;
}

/** Sets the hosts' transcripts apart from the other files. */
async function sortOutTranscripts(files: string[], into: Destination): Promise<[Transcript[], string[]]> {
  const [transcripts, others]: [Transcript[], string[]] = [[], []];
  for (const file of files) {
    const found = RECORD_EXTENSION.test(file) ? undefined : await into.openTranscripts?.(file);
    if (found) transcripts.push(...found);
    else others.push(file);
  }
  return [transcripts, others];
}

async function surveyFolder(files: string[]): Promise<Survey> {
  const lines = new Map<string, LineFormat>();
  const broken = new Map<string, string>();
  for (const file of files.filter((name) => JSON_LINES.test(name))) {
    try {
      const format = await detectFormat(file);
      if (format) lines.set(file, format);
      else broken.set(file, "It is of no known kind.");
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      broken.set(file, error.message);
    }
  }
  const threads = await threadsInFolder(files, (file, cause) => broken.set(file, cause));
  // The Markdown beside an exported stream is only its readable copy, and that among chats is theirs.
  const copies = new Set(
    [...lines].flatMap(([file, format]) => (format === ARCHIVE ? file.replace(JSON_LINES, ".md") : [])),
  );
  const chatFolders = threads.flatMap(({ kind, name }) =>
    kind === "transcript" ? [] : `${kind === "export" ? dirname(name) : name}${sep}`,
  );
  const own = files.filter((file) => !copies.has(file) && !chatFolders.some((folder) => file.startsWith(folder)));
  const records = own.filter((file) => RECORD_EXTENSION.test(file) && !holdsPoints(file));
  return { lines, threads, broken, records, instructions: own.filter(holdsPoints) };
}

/** Imports a file, or the files of known kinds in a folder. */
export async function importPath(
  context: BaseContext,
  path: string,
  into: Destination,
  observer: ImportObserver,
): Promise<Tally> {
  if (!existsSync(path)) throw new InputError(`${path} does not exist.`);
  const { journal, projects } = context;
  const isFolder = statSync(path).isDirectory();
  const files = isFolder ? listFiles(path).filter((file) => !isBeadsWorkingFile(file)) : [path];
  const [transcripts, others] = await sortOutTranscripts(files, into);
  const { lines, threads, records, instructions, broken } = await (!isFolder && others[0]
    ? surveyFile(path)
    : surveyFolder(others));
  if (into.thread && transcripts.length > 0)
    throw new InputError("A host's conversation gets a thread of its own.", { next: "Import it without --thread." });
  if (into.project && [...lines.values()].includes(ARCHIVE)) {
    throw new InputError("An export names its own projects.", { next: "Import it without --project." });
  }
  const isKnown = lines.size + threads.length + instructions.length > 0 || others.length < files.length;
  if (
    into.thread &&
    isKnown &&
    (lines.size + instructions.length > 0 || threads.some(({ kind }) => kind !== "transcript"))
  ) {
    throw new InputError("Only a transcript can be given a thread.", { next: "Import this without --thread." });
  }

  for (const destination of (threads.length > 0 && context.remotes?.listDestinations("thread")) || []) {
    if ((await into.mayUpload?.(destination)) === false) throw new InputError("Nothing was imported.");
  }
  // What another machine has imported already must not be imported again.
  await context.remotes?.catchUp({}, PULL_BEFORE_IMPORT_MS);
  const needsProject = instructions.length > 0 || [...lines.values()].some(({ namesProjects }) => !namesProjects);
  if (needsProject && !into.project) await projects.requireOwnProject();

  const sizes = [
    ...[...lines.keys(), ...records, ...instructions].map((file) => statSync(file).size),
    ...[...threads, ...transcripts].map(({ bytes }) => bytes),
  ];
  const tally = new Tally(
    observer,
    sizes.reduce((sum, size) => sum + size, 0),
  );
  const masker = await Masker.create(context.config.settings.redact);
  const job: ImportJob = { projects, projectId: into.project, tally, masker };
  for (const [file, cause] of broken) tally.skip({ file, item: "the whole file" }, cause);
  // First, since only reading them tells whether they are records, and so need a project that may not be there.
  await importDecisionRecords(isFolder ? path : dirname(path), records, job, isFolder);
  for (const [file, format] of lines) await format.run(file, job);
  await importInstructions(instructions, job);
  const isLinked = into.project && threads.length > 0;
  const project = isLinked
    ? await projects.write({ project_id: into.project }, async ({ stream }) => stream.id, true)
    : undefined;
  const moved = new MovedThreads(journal);
  for (const source of threads) await source.run({ journal, tally, masker, threadId: into.thread, project, moved });
  await importConversations(context, transcripts, job);
  if (masker.kinds.size > 0) tally.warn(`Credentials were masked: ${[...masker.kinds].join(", ")}.`);
  // A merged `forget` may have erased something.
  await journal.scrub();
  if (tally.imported + tally.unchanged > 0 || (threads.length > 0 && tally.targets.size > 0)) return tally;
  throw new InputError(isKnown ? `Nothing in ${path} could be imported.` : `${path} is of no known kind.`, {
    next: KNOWN_KINDS,
  });
}
