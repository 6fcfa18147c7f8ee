import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { errorMessage } from "../lib/errors.ts";
import { ServiceError } from "../lib/http-client.ts";
import type { Entry, StreamRef, StreamType } from "../storage/log/entry.ts";
import type { Journal } from "../storage/log/journal.ts";
import type { Reader, Writer } from "../storage/log/transaction.ts";
import { readBatch } from "./batch.ts";
import {
  type Backlog,
  CONTAINER,
  countPending,
  findBacklogs,
  type Ledger,
  type PartContents,
  readLedger,
  type Seen,
  toRuns,
} from "./ledger.ts";
import {
  type Container,
  type Delivery,
  isOfOneItem,
  LostRace,
  type Part,
  type Remote,
  type SyncAdapter,
} from "./remote.ts";

const PARALLEL_READS = 6;
const PAGE_ENTRIES = 500;
/** What one delivery may hold in memory. */
const DELIVERY_CHARS = 32_000_000;
const MAX_RACES = 8;
const MAX_UNREAD = 12;

/** Which containers to read. Those that have never been read, and whose stream the listing does not tell, always are. */
export interface Wanted {
  types?: readonly StreamType[] | undefined;
  streams?: readonly string[] | undefined;
  /** Also every container whose marker has changed. */
  changed?: boolean;
  isThorough?: boolean;
}

/** Moves entries between the store and one remote. Delivery is at least once, and ids make it exactly once. */
export class Exchange {
  readonly remote: Remote;
  readonly #journal: Journal;
  readonly #adapter: SyncAdapter;

  constructor(remote: Remote, journal: Journal, adapter: SyncAdapter) {
    this.remote = remote;
    this.#journal = journal;
    this.#adapter = adapter;
  }

  async status(): Promise<{ pending: number; problems: string[] }> {
    return this.#journal.read(async (reader) => {
      const ledger = await readLedger(reader, this.remote);
      const problems = [...ledger].flatMap(([id, { parts }]) =>
        parts.flatMap((part) => (part.problem ? `${id}, ${part.id}: ${part.problem}` : [])),
      );
      return {
        pending: (await findBacklogs(reader, this.remote, this.#adapter, ledger)).reduce(
          (sum, backlog) => sum + countPending(backlog),
          0,
        ),
        problems,
      };
    });
  }

  async pull(wanted: Wanted, signal: AbortSignal): Promise<void> {
    const [failure] = (await this.#look(wanted, signal)).unread.values();
    if (failure) throw failure;
  }

  /** Answers the ledger as this pull has seen it, since a slower process may overwrite the stored one. */
  async #look(wanted: Wanted, signal: AbortSignal): Promise<{ ledger: Ledger; unread: Map<string, unknown> }> {
    const unread = new Map<string, unknown>();
    const ledger = await this.#journal.read((reader) => readLedger(reader, this.remote));
    const containers = await this.remote.list(signal);
    const listed = new Set(containers.map(({ id }) => id));
    for (const id of [...ledger.keys()].filter((known) => !listed.has(known))) {
      await this.#journal.bookkeep((reader) => reader.remote(this.remote.destination).set(CONTAINER, id, undefined));
      ledger.delete(id);
    }
    const due = containers.filter((container) => this.#isDue(container, ledger.get(container.id), wanted));
    // Ours come first: they say whether a source's thread has been forgotten.
    for (const queue of [due.filter(({ isSource }) => !isSource), due.filter(({ isSource }) => isSource)]) {
      const work = async (): Promise<void> => {
        for (let next = queue.shift(); next; next = queue.shift()) {
          try {
            ledger.set(next.id, await this.#read(next, ledger.get(next.id), wanted.isThorough ?? false, signal));
          } catch (error) {
            if (!isOfOneItem(error) || unread.size >= MAX_UNREAD) throw error;
            unread.set(
              next.id,
              new ServiceError(`${next.id} cannot be read: ${errorMessage(error)}`, {
                next: "It will be tried again.",
              }),
            );
          }
        }
      };
      const results = await Promise.allSettled(Array.from({ length: PARALLEL_READS }, work));
      for (const result of results) if (result.status === "rejected") throw result.reason;
    }
    await this.#journal.scrub();
    return { ledger, unread };
  }

  /** Reads before it writes, so what a lost answer had stored is not sent again; and after, to see that it is there. */
  async push(signal: AbortSignal): Promise<boolean> {
    const owed = (ledger?: Ledger): Promise<Backlog[]> =>
      this.#journal.read(async (reader) =>
        findBacklogs(reader, this.remote, this.#adapter, ledger ?? (await readLedger(reader, this.remote))),
      );
    let sent: Backlog[] = [];
    let races = 0;
    for (let backlogs = await owed(), hasSent = false; ; hasSent = true) {
      if (backlogs.length === 0) return hasSent;
      const { ledger, unread } = await this.#look(
        { streams: backlogs.map(({ stream }) => stream.id), changed: true },
        signal,
      );
      const all = await owed(ledger);
      // What an unread container holds may have changed, so its stream waits.
      backlogs = all.filter(({ container = "", erase }) => ![container, ...erase].some((id) => unread.has(id)));
      if (backlogs.length === 0 && all.length > 0) throw [...unread.values()][0];
      // Only what was pending at the start: later writes wait for the next push, and share it.
      if (sent.length > 0 && !backlogs.some((backlog) => sent.some((before) => overlaps(before, backlog)))) return true;
      if (
        sent.length > 0 &&
        sent.every((before) => backlogs.some((backlog) => isSame(before, backlog))) &&
        ++races > 1
      ) {
        throw new ServiceError(`${this.remote.name} took the entries, but does not give them back as they were.`, {
          next: "Nothing is lost here. It will be tried again.",
        });
      }
      if (backlogs.length === 0) return hasSent;
      const taken = [...ledger].filter(([, { parts, source }]) => !source && parts.length > 0);
      const labels = new Map(
        [...new Set([...taken.map(([id]) => id), ...unread.keys()])].map((id) => [id, ledger.get(id)?.label]),
      );
      try {
        await this.remote.deliver(await this.#deliveries(backlogs), labels, signal);
        sent = backlogs;
      } catch (error) {
        if (!(error instanceof LostRace)) throw error;
        if (++races > MAX_RACES)
          throw new ServiceError(`Others keep writing to ${this.remote.name} first.`, {
            next: "It will be tried again.",
          });
        sent = [];
        await sleep(Math.random() * 100 * races, undefined, { signal });
      }
    }
  }

  #isDue(container: Container, seen: Seen | undefined, { types, streams, changed }: Wanted): boolean {
    if (container.marker !== undefined && container.marker === seen?.marker) return false;
    const told = container.isSource ? this.#adapter.identifySource(container) : container.stream;
    const held = told ? [told] : (seen?.parts.flatMap(({ stream }) => stream ?? []) ?? []);
    const isWanted = ({ id, type }: StreamRef): boolean =>
      (!types || types.includes(type)) && (!streams || streams.includes(id));
    return held.length === 0 || (changed === true && container.marker !== undefined) || held.some(isWanted);
  }

  async #read(container: Container, seen: Seen | undefined, isThorough: boolean, signal: AbortSignal): Promise<Seen> {
    // A part that could not be read may be one that this release can.
    const known = new Map(seen?.parts.filter(({ problem }) => !(problem && isThorough)).map((part) => [part.id, part]));
    const parts = await this.remote.read(container, { known: new Set(known.keys()), isThorough, signal });
    if (
      seen &&
      seen.marker === container.marker &&
      parts.length === known.size &&
      parts.every(({ id }) => known.has(id))
    )
      return seen;

    const batches = parts.filter(({ id, batch }) => batch !== undefined && !known.has(id));
    for (const part of batches)
      known.set(part.id, await this.#journal.write((writer) => this.#takeBatch(writer, part)));
    return this.#journal.write(async (writer) => {
      let stream = container.stream ?? parts.map(({ id }) => known.get(id)?.stream).find(Boolean);
      for (const part of parts.filter(({ id }) => !known.has(id))) {
        const adopted = part.said?.length ? await this.#adapter.adoptSaid(writer, container, stream, part) : undefined;
        const problems = part.files ? await this.#adapter.importSource(writer, container, part.files) : [];
        stream ??= adopted?.stream;
        known.set(part.id, {
          ...(await this.#merge(writer, part.id, adopted?.stream, adopted?.entries ?? [])),
          problem: problems[0],
        });
      }
      const source = container.isSource ? this.#adapter.identifySource(container) : undefined;
      // A folder that comes after its namesake was forgotten is not that thread, and is left alone.
      const isImported = source && (seen?.source || (await this.#adapter.readLabel(writer, source)));
      const now: Seen = {
        stream: stream ?? seen?.stream,
        marker: container.marker,
        label: stream && (await this.#adapter.readLabel(writer, stream)),
        source: isImported ? source : undefined,
        parts: parts.flatMap(({ id }) => known.get(id) ?? []),
      };
      await writer.remote(this.remote.destination).set(CONTAINER, container.id, now);
      return now;
    });
  }

  async #takeBatch(writer: Writer, { id, batch = "" }: Part): Promise<PartContents> {
    const { stream, entries, problem } = readBatch(batch, this.#journal.isDamaged);
    const local = stream && (await writer.open(stream.id));
    const type = local?.type ?? stream?.type;
    if (entries.length === 0) return { id, stream: local && stream, texts: [], blanks: [], problem };
    if (type === stream?.type) {
      const bodies = new Map(entries.map((entry) => [entry.id, entry.body]));
      const known = (await local?.at(await local.findPositions([...bodies.keys()]))) ?? [];
      const altered = known.filter(
        ({ id, body }) => body && bodies.get(id) && !isDeepStrictEqual(body, bodies.get(id)),
      );
      const change = altered.length > 0 ? `${altered.length} of its entries differ from this machine's.` : undefined;
      return { ...(await this.#merge(writer, id, stream, entries)), problem: problem ?? change };
    }
    return { id, texts: [], blanks: [], problem: `It calls a ${type} a ${stream?.type}.` };
  }

  async #merge(writer: Writer, id: string, stream: StreamRef | undefined, entries: Entry[]): Promise<PartContents> {
    if (!stream) return { id, texts: [], blanks: [] };
    const writable = await writer.edit(stream);
    await writable.merge(entries);
    const runs = async (some: Entry[]) => toRuns(await writable.findPositions(some.map((entry) => entry.id)));
    return {
      id,
      stream,
      texts: await runs(entries.filter(({ body }) => body)),
      blanks: await runs(entries.filter(({ body }) => !body)),
    };
  }

  async #deliveries(backlogs: Backlog[]): Promise<Delivery[]> {
    const deliveries: Delivery[] = [];
    let chars = 0;
    for (const { stream, container, missing, erase } of backlogs) {
      const positions = missing.flatMap(([from, to]) =>
        Array.from({ length: to - from + 1 }, (_, index) => from + index),
      );
      const entries: Entry[] = [];
      for (let start = 0; start < positions.length && chars < DELIVERY_CHARS; start += PAGE_ENTRIES) {
        const page = await this.#journal.read(
          async (reader) =>
            (await (await reader.open(stream.id))?.at(positions.slice(start, start + PAGE_ENTRIES))) ?? [],
        );
        entries.push(...page.sort((a, b) => a.position - b.position));
        chars += JSON.stringify(page).length;
      }
      const describe = async (reader: Reader) => ({
        label: await this.#adapter.readLabel(reader, stream),
        attachments: await this.#adapter.readAttachments(reader, stream, entries),
      });
      const { label, attachments } = await this.#journal.read(describe);
      deliveries.push({ stream, label, container, entries, erase, attachments });
      if (chars >= DELIVERY_CHARS) break;
    }
    return deliveries;
  }
}

const findFirstMissing = ({ missing }: Backlog): number => missing[0]?.[0] ?? 0;

function overlaps(before: Backlog, now: Backlog): boolean {
  return (
    before.stream.id === now.stream.id &&
    (now.erase.length > 0 || findFirstMissing(now) <= (before.missing.at(-1)?.[1] ?? 0))
  );
}

const isSame = (before: Backlog, now: Backlog): boolean =>
  before.stream.id === now.stream.id && findFirstMissing(before) === findFirstMissing(now);
