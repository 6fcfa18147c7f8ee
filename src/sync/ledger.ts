import * as z from "zod";
import { STREAM_TYPES } from "../storage/log/entry.ts";
import type { Reader, SyncedStream } from "../storage/log/transaction.ts";
import { FROM_NEWER_RELEASE } from "./batch.ts";
import type { Remote, SyncAdapter } from "./remote.ts";

/** Runs of positions in this store, each from its first to its last. */
const Runs = z.array(z.tuple([z.number(), z.number()]));
export type Runs = z.infer<typeof Runs>;

const Ref = z.object({ id: z.string(), type: z.enum(STREAM_TYPES) });

/** What one part holds: entries with their text, and entries whose text is erased. */
const PartContents = z.object({
  id: z.string(),
  stream: Ref.optional(),
  texts: Runs,
  blanks: Runs,
  problem: z.string().optional(),
});
export type PartContents = z.infer<typeof PartContents>;

const Seen = z.object({
  marker: z.string().optional(),
  label: z.object({ name: z.string(), title: z.string() }).optional(),
  /** The stream that it is kept for, even while nothing in it can be read. */
  stream: Ref.optional(),
  /** The stream that it was imported into, if it is a source. */
  source: Ref.optional(),
  parts: z.array(PartContents),
});
export type Seen = z.infer<typeof Seen>;

/** Each container as it was last read, by id. */
export type Ledger = Map<string, Seen>;

export const CONTAINER = "container";

export async function readLedger(reader: Reader, remote: Remote): Promise<Ledger> {
  const rows = await reader.remote(remote.destination).all(CONTAINER);
  return new Map([...rows].map(([id, value]) => [id, Seen.parse(JSON.parse(value))]));
}

export function toRuns(positions: number[]): Runs {
  const runs: Runs = [];
  for (const position of positions.toSorted((a, b) => a - b)) {
    const last = runs.at(-1);
    if (last && position <= last[1] + 1) last[1] = position;
    else runs.push([position, position]);
  }
  return runs;
}

function gapsIn(runs: Runs, last: number): Runs {
  const gaps: Runs = [];
  let next = 1;
  for (const [from, to] of runs.toSorted(([a], [b]) => a - b)) {
    if (from > next) gaps.push([next, from - 1]);
    next = Math.max(next, to + 1);
  }
  return next <= last ? [...gaps, [next, last]] : gaps;
}

/** What is still to be sent of one stream. */
export interface Backlog {
  stream: SyncedStream;
  container: string | undefined;
  missing: Runs;
  erase: string[];
}

export const countPending = ({ missing, erase }: Backlog): number =>
  missing.reduce((sum, [from, to]) => sum + to - from + 1, 0) || erase.length;

/** Derived from what the remote was seen to hold and not from what was sent, so whatever it loses is sent again. */
export async function findBacklogs(
  reader: Reader,
  remote: Remote,
  adapter: SyncAdapter,
  ledger: Ledger,
): Promise<Backlog[]> {
  const containers = new Map<string, [string, Seen][]>();
  for (const [id, seen] of ledger) {
    const streams = [seen.stream, seen.source, ...seen.parts.map(({ stream }) => stream)];
    for (const stream of new Set(streams.flatMap((ref) => ref?.id ?? [])))
      containers.get(stream)?.push([id, seen]) ?? containers.set(stream, [[id, seen]]);
  }
  const erased = await reader.erasedPositions();
  const backlogs: Backlog[] = [];
  for (const { position, ...stream } of await reader.extents(remote.types)) {
    const [own = [], gone = []] = [containers.get(stream.id), erased.get(stream.id)];
    const listOwnParts = ({ parts }: Seen): PartContents[] =>
      parts.filter((part) => (part.stream ?? stream).id === stream.id);
    // What is damaged may hold anything.
    const mayHoldErased = ({ texts, problem }: PartContents): boolean =>
      (problem !== undefined && problem !== FROM_NEWER_RELEASE) ||
      texts.some(([from, to]) => gone.some((at) => at >= from && at <= to));
    const isForgotten = gone.length > 0 && !(await adapter.readLabel(reader, stream));
    const erase = own
      .filter(([, seen]) => (seen.source ? isForgotten : gone.length > 0 && listOwnParts(seen).some(mayHoldErased)))
      .map(([id]) => id);
    const kept = own.filter(([id, { source }]) => !source && !erase.includes(id));
    const held = kept.flatMap(([, seen]) => listOwnParts(seen).flatMap(({ texts, blanks }) => [...texts, ...blanks]));
    const missing = gapsIn(held, position);
    const [container] = kept.findLast(([, { parts }]) => parts.length > 0) ?? kept.at(-1) ?? [];
    if (missing.length + erase.length > 0) backlogs.push({ stream, container, missing, erase });
  }
  return backlogs;
}
