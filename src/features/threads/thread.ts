import { InputError } from "../../lib/errors.ts";
import { firstLine, shorten } from "../../lib/text/tokens.ts";
import { compareText, type Draft, type StoredEntry } from "../../storage/log/entry.ts";
import type { Journal } from "../../storage/log/journal.ts";
import type { Stream } from "../../storage/log/stream.ts";
import type { Partition } from "../../storage/log/stream-state.ts";
import type { Reader, StreamPartitions, Writer } from "../../storage/log/transaction.ts";
import { CATALOGUE, TURNS } from "../../storage/projections/projection.ts";
import {
  INHERITED_RECAP_KEY,
  type Message,
  parseBodies,
  parseMessages,
  RECAP_KEY,
  type Recap,
  RecapBody,
  SETTING_NAMES,
  SETTINGS_PARTITION,
  SettingBody,
  type SettingName,
  settingDraft,
  threadStreamId,
} from "./entries.ts";

const TITLE_TOKENS = 20;
const RECENT_THREADS = 5;

export type ThreadSettings = Partial<Record<SettingName, string | undefined>>;

/** One thread, inside one transaction. */
export class Thread implements StreamPartitions {
  readonly id: string;
  readonly stream: Stream;
  readonly partitions: Partition[];
  readonly settings: ThreadSettings;
  readonly turns: number;

  private constructor({ stream, partitions }: StreamPartitions, id: string, settings: ThreadSettings) {
    this.id = id;
    this.stream = stream;
    this.partitions = partitions;
    this.settings = settings;
    this.turns = partitions.find(({ name }) => name === TURNS)?.entries ?? 0;
  }

  /** Undefined for a thread that has been forgotten, or that is still being forked. */
  static async of(stream: Stream, known?: Partition[]): Promise<Thread | undefined> {
    const partitions = known ?? stream.partitions();
    const stored = parseBodies(SettingBody, await settingHeads({ stream, partitions }));
    const settings: ThreadSettings = Object.fromEntries(stored.map(({ name, value }) => [name, value]));
    if (settings.id === undefined) return undefined;
    const id = (stream.scope.isRestricted && settings.alias) || settings.id;
    return new Thread({ stream, partitions }, id, settings);
  }

  /** What results say of a captured conversation. */
  get origin(): { host: string | undefined; private: true | undefined } {
    return { host: this.settings.host, private: this.stream.visibility === "private" || undefined };
  }

  /** Both ends are included, and may lie outside the thread. */
  between(first: number, last: number): Promise<Message[]> {
    const start = Math.max(1, first);
    return this.messages(Array.from({ length: Math.min(last, this.turns) - start + 1 }, (_, index) => start + index));
  }

  async messages(turns: number[]): Promise<Message[]> {
    return parseMessages(await this.stream.turns(turns));
  }

  async title(): Promise<string> {
    const opening = async (): Promise<string> => {
      const messages = await this.between(1, 3);
      return firstLine((messages.find(({ role }) => role === "user") ?? messages[0])?.content ?? "");
    };
    return this.settings.title ?? (shorten(await opening(), TITLE_TOKENS) || this.id);
  }

  /** Earliest first. */
  async recaps(): Promise<Recap[]> {
    const entries = await this.stream.current(INHERITED_RECAP_KEY, RECAP_KEY);
    const winners = entries.filter((entry, index) => entries.findIndex(({ key }) => key === entry.key) === index);
    return parseBodies(RecapBody, winners).sort((a, b) => a.to - b.to);
  }
}

/** All that is in one partition, latest first. */
export async function readPartition({ stream, partitions }: StreamPartitions, name: string): Promise<StoredEntry[]> {
  const partition = partitions.find((known) => known.name === name);
  return partition ? stream.latest([partition], { limit: partition.entries }) : [];
}

export async function settingHeads(thread: StreamPartitions): Promise<StoredEntry[]> {
  return [...(await readPartition(thread, SETTINGS_PARTITION)), ...(await readPartition(thread, CATALOGUE))];
}

export const identifyOwner = ({ caller }: Reader): string | undefined => (caller.isLocal ? undefined : caller.account);

/**
 * The id under which a caller's thread is stored, or would be. A token that is kept to some projects must not learn that
 * an id is taken. So its thread gets the first free one of `id~2`, `id~3` and so on, and it goes on seeing its own.
 */
async function resolveId(reader: Reader, threadId: string): Promise<string> {
  if (!reader.caller.restriction) return threadId;
  let shared: string | undefined;
  for (let count = 1; ; count++) {
    const id = count === 1 ? threadId : `${threadId}~${count}`;
    const stream = await reader.open(threadStreamId(id));
    if (!stream && !(await reader.isBarred(threadStreamId(id)))) return shared ?? id;
    if (!stream) continue;
    const thread = await Thread.of(stream);
    if (!thread) return id;
    if (thread.id.normalize("NFC") !== threadId.normalize("NFC")) continue;
    if (thread.settings.owner === reader.caller.account) return id;
    shared ??= id;
  }
}

/** The stream that holds a caller's thread, or would. */
export const locateThread = async (reader: Reader, threadId: string): Promise<string> =>
  threadStreamId(await resolveId(reader, threadId));

/** The same before a transaction, for a write to lock. */
export const locateThreadAhead = async (journal: Journal, threadId: string): Promise<string> =>
  journal.caller.restriction ? journal.read((reader) => locateThread(reader, threadId)) : threadStreamId(threadId);

export async function findThread(reader: Reader, threadId: string): Promise<Thread | undefined> {
  const stream = await reader.open(await locateThread(reader, threadId));
  return stream && Thread.of(stream);
}

/** The streams of all threads, the last changed first. */
export async function recentStreams(reader: Reader): Promise<StreamPartitions[]> {
  return (await reader.streams("thread"))
    .filter(({ partitions }) => partitions.some(({ name }) => name === SETTINGS_PARTITION))
    .sort((a, b) => compareText(b.stream.updatedAt, a.stream.updatedAt));
}

export async function loadThreads(streams: StreamPartitions[]): Promise<Thread[]> {
  const threads: (Thread | undefined)[] = [];
  for (const { stream, partitions } of streams) threads.push(await Thread.of(stream, partitions));
  return threads.flatMap((thread) => thread ?? []);
}

export async function openThread(reader: Reader, threadId: string): Promise<Thread> {
  const thread = await findThread(reader, threadId);
  if (thread) return thread;
  const recent = (await loadThreads((await recentStreams(reader)).slice(0, RECENT_THREADS))).map(({ id }) => id);
  throw new InputError(`There is no thread "${threadId}".`, {
    next: `Find it with list_threads and a query${recent.length > 0 ? ` (recent: ${recent.join(", ")})` : ""}.`,
  });
}

export interface Change {
  /** Only those that differ are written. One that is present but undefined is cleared. */
  settings?: ThreadSettings;
  drafts?: Draft[];
  /** When the settings were made, if not now. */
  at?: string | undefined;
}

/** Writes to a thread, and creates it if it is new. */
export async function changeThread(
  writer: Writer,
  threadId: string,
  { settings = {}, drafts = [], at }: Change,
): Promise<{ created: boolean; stored: StoredEntry[] }> {
  const id = await resolveId(writer, threadId);
  const stream = await writer.edit({ id: threadStreamId(id), type: "thread" });
  const before = await Thread.of(stream);
  const identity = { id, alias: id === threadId ? undefined : threadId, owner: identifyOwner(writer) };
  const wanted: ThreadSettings = { ...(!before && identity), ...settings };
  const changed = SETTING_NAMES.filter((name) => name in wanted && wanted[name] !== before?.settings[name]).map(
    (name) => settingDraft(name, wanted[name], at),
  );
  return { created: !before, stored: (await stream.appendAll([...changed, ...drafts])).slice(changed.length) };
}
