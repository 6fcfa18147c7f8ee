import { InputError } from "../../lib/errors.ts";
import { firstLine, shorten } from "../../lib/text/tokens.ts";
import { compareText, type Draft, type StoredEntry } from "../../storage/log/entry.ts";
import type { Stream } from "../../storage/log/stream.ts";
import type { Partition } from "../../storage/log/stream-state.ts";
import type { Catalogue, Reader, StreamPartitions, Writer } from "../../storage/log/transaction.ts";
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
  type Setting,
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
    return settings.id === undefined ? undefined : new Thread({ stream, partitions }, settings.id, settings);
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

/** The threads that a token began, and those that are linked to one of these projects, as stream ids. */
export function threadsOpenTo(catalogue: Catalogue, owner: string, projects: string[]): string[] {
  const isOpen = ({ name, value = "" }: Setting): boolean =>
    name === "owner" ? value === owner : projects.includes(value);
  return [...catalogue].filter(([, entries]) => parseBodies(SettingBody, entries).some(isOpen)).map(([id]) => id);
}

export const identifyOwner = ({ caller }: Reader): string | undefined => (caller.isLocal ? undefined : caller.account);

export async function findThread(reader: Reader, threadId: string): Promise<Thread | undefined> {
  const stream = await reader.open(threadStreamId(threadId));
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
  const stream = await writer.edit({ id: threadStreamId(threadId), type: "thread" });
  const before = await Thread.of(stream);
  const wanted: ThreadSettings = { ...(!before && { id: threadId, owner: identifyOwner(writer) }), ...settings };
  const changed = SETTING_NAMES.filter((name) => name in wanted && wanted[name] !== before?.settings[name]).map(
    (name) => settingDraft(name, wanted[name], at),
  );
  return { created: !before, stored: (await stream.appendAll([...changed, ...drafts])).slice(changed.length) };
}
