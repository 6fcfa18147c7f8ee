import { basename, extname, relative } from "node:path";
import { InputError } from "../../../lib/errors.ts";
import { decodeChunks, readText } from "../../../lib/files.ts";
import { parseObject, Tally } from "../../../lib/importing.ts";
import { slugify } from "../../../lib/text/fold.ts";
import { derivedId } from "../../../storage/log/entry.ts";
import { refuseLongText } from "../../../tool/limits.ts";
import { ARTIFACT, artifactKey } from "../entries.ts";
import { readChatGpt } from "./chatgpt.ts";
import { readClaude } from "./claude.ts";
import type { Conversation } from "./conversation.ts";
import {
  type ImportedItem,
  importItems,
  Label,
  listTurnKeys,
  parseJson,
  type ThreadImportJob,
  turnItem,
} from "./imported.ts";
import { streamElements } from "./json-arrays.ts";
import { MovedThreads, TURNS_TO_COMPARE } from "./moved.ts";
import { fileSource, type Source, zipSources } from "./sources.ts";
import { isThreadForgeFile, readThreadForge, THREAD_FILE, type ThreadFolder } from "./threadforge.ts";
import { Transcript, turnIn } from "./transcript.ts";

export { MovedThreads };

const ELEMENTS_TO_RECOGNISE = 20;
const MAX_THREADFORGE_FILE_BYTES = 100 * 1024 * 1024;

/** Threads that were found among some files, and are ready to be read. */
export interface ThreadSource {
  kind: "transcript" | "export" | "threadforge";
  /** The file, or the folder. */
  name: string;
  bytes: number;
  run(job: ThreadImportJob): Promise<void>;
}

type ReadElement = (element: unknown, where: { file: string; item: string }) => ImportedItem[];

/** What came before the place at which a file breaks off is kept. */
async function* readItems(source: Source, noun: string, tally: Tally, read: ReadElement): AsyncGenerator<ImportedItem> {
  let count = 0;
  try {
    for await (const text of streamElements(source, tally.advance)) {
      const element = parseObject(text);
      const title =
        ["title", "name", "id", "uuid"].map((name) => Label.parse(element?.[name])).find(Boolean) ??
        text.match(/"(?:title|name)":\s*"([^"\\]{1,100})/)?.[1];
      const where = { file: source.name, item: `${noun} ${++count}${title ? ` ("${title}")` : ""}` };
      yield* tally.attempt(where, () => read(element ?? parseJson(text), where)) ?? [];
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
    const { id, title, at, turns, canvas } = parse(element);
    if (turns.length === 0) throw new InputError("It holds no messages.");
    const thread = { id, settings: { title }, at: at ?? turns[0]?.at };
    let lastAt = thread.at;
    for (const problem of new Set(canvas.problems)) job.tally.warn(`${where.file}, ${where.item}: ${problem}.`);
    const artifacts = canvas.versions.flatMap(({ artifact, at = thread.at }) => {
      const draft = { kind: ARTIFACT, key: artifactKey(artifact.filename), body: artifact, at };
      return job.tally.attempt(where, () => ({ thread, draft, chars: refuseLongText(artifact.content).length })) ?? [];
    });
    const messages = turns.flatMap((turn, index) => {
      lastAt = turn.at ?? lastAt;
      const item = `${where.item}, turn ${index + 1}`;
      // With its text: a reply that was still being written when it was first exported has more to say.
      return (
        job.tally.attempt({ ...where, item }, () =>
          turnItem(thread, [turn.id, turn.known ?? turn.body.content], turn.body, lastAt),
        ) ?? []
      );
    });
    return [...messages, ...artifacts];
  };
  return importItems(readItems(source, "conversation", job.tally, read), job);
}

async function readFirstTurns(source: Source): Promise<ImportedItem[]> {
  const [transcript, items]: [Transcript, ImportedItem[]] = [
    new Transcript((at) => ({ id: "", settings: {}, at })),
    [],
  ];
  const silent = new Tally({ onWarning() {}, onProgress() {} }, 0);
  for await (const item of readItems(source, "element", silent, (element) => [transcript.read(element)]))
    if (items.push(item) >= TURNS_TO_COMPARE) break;
  return items;
}

/** Many files are called chat.json, and many open with one system prompt. Where they lie and how they go on differs. */
async function importTranscript(source: Source, opening: unknown, job: ThreadImportJob): Promise<void> {
  const stem = slugify(basename(source.name, extname(source.name))) || "transcript";
  const own = `${stem}-${derivedId(source.name, opening).slice(0, 6)}`;
  const keys = job.threadId ? [] : listTurnKeys(await readFirstTurns(source));
  // Under another name and with other turns, it is another chat that opens alike.
  const mayBeIt = (id: string, turns: number): boolean =>
    /-[a-z2-7]{6}$/.test(id) &&
    (id.slice(0, -7) === stem || Math.min(turns, TURNS_TO_COMPARE) === Math.min(keys.length, TURNS_TO_COMPARE));
  const id = job.threadId ?? (await job.moved.findId(own, keys, mayBeIt));
  const transcript = new Transcript((at) => ({ id, settings: {}, at }));
  await importItems(
    readItems(source, "element", job.tally, (element) => [transcript.read(element)]),
    job,
  );
  if (transcript.unreadableTimes > 0) {
    job.tally.warn(
      `${source.name}: the ts of ${transcript.unreadableTimes} turns is no clear time. Write it as 2026-01-31T09:00:00Z.`,
    );
  }
}

async function recognise(source: Source): Promise<ThreadSource[]> {
  const { bytes, name } = source;
  let found: ThreadSource[] = [];
  let seen = 0;
  for await (const text of streamElements(source)) {
    const element = parseObject(text) ?? {};
    const parse = "mapping" in element ? readChatGpt : "chat_messages" in element && readClaude;
    if (parse) return [{ kind: "export", name, bytes, run: (job) => importConversations(source, job, parse) }];
    const turn = turnIn(element);
    if (turn) found = [{ kind: "transcript", name, bytes, run: (job) => importTranscript(source, turn.content, job) }];
    if ((turn && turn.role !== "system") || ++seen >= ELEMENTS_TO_RECOGNISE) break;
  }
  return found;
}

/** A transcript, or a ChatGPT or Claude export as JSON or ZIP. */
export async function threadsInFile(path: string): Promise<ThreadSource[]> {
  const found: ThreadSource[] = [];
  for (const source of /\.zip$/i.test(path) ? await zipSources(path) : [fileSource(path)]) {
    try {
      const threads = await recognise(source);
      // To its end, so that a bad byte refuses the file before any write.
      if (threads.length > 0) for await (const _ of decodeChunks(source.name, source.open()));
      found.push(...threads);
    } catch (error) {
      throw error instanceof InputError && !error.message.includes(path)
        ? new InputError(`${source.name}: ${error.message}`)
        : error;
    }
  }
  return found;
}

async function importThreadForge(folder: ThreadFolder, job: ThreadImportJob): Promise<void> {
  const items = readThreadForge(folder, job.tally);
  const thread = items[0]?.thread;
  const isNamedByFolder = !folder.paths.some((path) => /^metadata\.json$/i.test(path));
  if (thread && isNamedByFolder) thread.id = await job.moved.findId(thread.id, listTurnKeys(items));
  await importItems(items, job);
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
  const found = [...folders.values()].map(
    (folder): ThreadSource => ({
      kind: "threadforge",
      name: folder.location,
      bytes: 0,
      run: (job) => importThreadForge(folder, job),
    }),
  );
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
