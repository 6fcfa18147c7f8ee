import { basename, extname, relative } from "node:path";
import { InputError } from "../../errors.ts";
import type { Tally } from "../../importing.ts";
import { readText } from "../../text/files.ts";
import { slugOf } from "../../text/fold.ts";
import { readChatGpt } from "./chatgpt.ts";
import { readClaude } from "./claude.ts";
import type { Conversation } from "./conversation.ts";
import { type ImportedItem, importItems, Label, type ThreadImportJob, turnItem } from "./imported.ts";
import { elementsOf, fileSource, type Source, zipSources } from "./json-arrays.ts";
import { isThreadForgeFile, readThreadForge, THREAD_FILE, type ThreadFolder } from "./threadforge.ts";
import { isTurn, Transcript } from "./transcript.ts";

const ELEMENTS_TO_RECOGNISE = 20;
const MAX_THREADFORGE_FILE_BYTES = 100 * 1024 * 1024;

/** Threads that were found among some files, and are ready to be read. */
export interface ThreadSource {
  kind: "transcript" | "export" | "threadforge";
  bytes: number;
  run(job: ThreadImportJob): Promise<void>;
}

type ReadElement = (element: unknown, where: { file: string; item: string }) => ImportedItem[];

const fieldOf = (element: unknown, name: string): unknown =>
  element instanceof Object ? Reflect.get(element, name) : undefined;

/** What came before a break in the file's syntax is kept. */
async function* itemsOf(source: Source, noun: string, tally: Tally, read: ReadElement): AsyncGenerator<ImportedItem> {
  let count = 0;
  try {
    for await (const element of elementsOf(source, tally.advance)) {
      const title = ["title", "name", "id", "uuid"].map((name) => Label.parse(fieldOf(element, name))).find(Boolean);
      const where = { file: source.name, item: `${noun} ${++count}${title ? ` ("${title}")` : ""}` };
      yield* tally.attempt(where, () => read(element, where)) ?? [];
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    tally.skip({ file: source.name, item: `${noun} ${count + 1} and all after it` }, error.message);
  }
}

function importConversations(
  source: Source,
  job: ThreadImportJob,
  parse: (element: unknown) => Conversation,
): Promise<void> {
  const read: ReadElement = (element, where) => {
    const { id, title, at, turns } = parse(element);
    if (turns.length === 0) throw new InputError("It holds no messages.");
    const thread = { id, settings: { title }, at: at ?? turns[0]?.at };
    let lastAt = thread.at;
    return turns.flatMap((turn, index) => {
      lastAt = turn.at ?? lastAt;
      const item = `${where.item}, turn ${index + 1}`;
      // With its text: a reply that was still being written when it was first exported has more to say.
      return (
        job.tally.attempt({ ...where, item }, () =>
          turnItem(thread, [turn.id, turn.body.content], turn.body, lastAt),
        ) ?? []
      );
    });
  };
  return importItems(itemsOf(source, "conversation", job.tally, read), job);
}

async function importTranscript(source: Source, job: ThreadImportJob): Promise<void> {
  const stem = slugOf(basename(source.name, extname(source.name))) || "transcript";
  // Many files are called chat.json. Their first turns tell them apart.
  const transcript = new Transcript((fingerprint, at) => ({
    id: job.threadId ?? `${stem}-${fingerprint.slice(0, 6)}`,
    settings: {},
    at,
  }));
  await importItems(
    itemsOf(source, "element", job.tally, (element) => [transcript.read(element)]),
    job,
  );
  if (transcript.unreadableTimes > 0) {
    job.tally.warn(
      `${source.name}: the ts of ${transcript.unreadableTimes} turns is no clear time. Write it as 2026-01-31T09:00:00Z.`,
    );
  }
}

async function recognise(source: Source): Promise<ThreadSource[]> {
  const { bytes } = source;
  let seen = 0;
  for await (const element of elementsOf(source)) {
    const parse =
      fieldOf(element, "mapping") !== undefined
        ? readChatGpt
        : fieldOf(element, "chat_messages") !== undefined && readClaude;
    if (parse) return [{ kind: "export", bytes, run: (job) => importConversations(source, job, parse) }];
    if (isTurn(element)) return [{ kind: "transcript", bytes, run: (job) => importTranscript(source, job) }];
    if (++seen >= ELEMENTS_TO_RECOGNISE) break;
  }
  return [];
}

/** A transcript, or a ChatGPT or Claude export as JSON or ZIP. */
export async function threadsInFile(path: string): Promise<ThreadSource[]> {
  const found: ThreadSource[] = [];
  for (const source of /\.zip$/i.test(path) ? await zipSources(path) : [fileSource(path)]) {
    try {
      found.push(...(await recognise(source)));
    } catch (error) {
      throw error instanceof InputError && !error.message.includes(path)
        ? new InputError(`${source.name}: ${error.message}`)
        : error;
    }
  }
  return found;
}

function threadForgeFolders(files: string[]): Map<string, ThreadFolder> {
  const folders = new Map<string, ThreadFolder>();
  for (const file of files) {
    const location = file.match(THREAD_FILE)?.[1];
    if (!location) continue;
    const read = (path: string): string => readText(`${location}/${path}`, MAX_THREADFORGE_FILE_BYTES);
    const folder = folders.get(location) ?? { name: basename(location), location, paths: [], read };
    folder.paths.push(relative(location, file).replaceAll("\\", "/"));
    folders.set(location, folder);
  }
  const isEvident = ({ paths, read }: ThreadFolder): boolean =>
    paths.some((path) => {
      try {
        return isThreadForgeFile(path, read(path));
      } catch {
        return false;
      }
    });
  // Beside one thread, the others are threads too, however broken.
  const roots = new Set(
    [...folders.values()].filter(isEvident).map(({ location, name }) => location.slice(0, -name.length)),
  );
  return new Map([...folders].filter(([location, { name }]) => roots.has(location.slice(0, -name.length))));
}

/** All the threads among a folder's files. Other JSON files and archives are none of our business. */
export async function threadsInFolder(
  files: string[],
  onBroken: (file: string, cause: string) => void,
): Promise<ThreadSource[]> {
  const folders = threadForgeFolders(files);
  function* forged(tally: Tally): Generator<ImportedItem> {
    for (const folder of folders.values()) yield* readThreadForge(folder, tally);
  }
  const found: ThreadSource[] =
    folders.size > 0 ? [{ kind: "threadforge", bytes: 0, run: (job) => importItems(forged(job.tally), job) }] : [];
  for (const file of files.filter(
    (name) => /\.(?:json|zip)$/i.test(name) && !folders.has(name.match(THREAD_FILE)?.[1] ?? ""),
  )) {
    try {
      found.push(...(await threadsInFile(file)));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      onBroken(file, error.message);
    }
  }
  return found;
}
