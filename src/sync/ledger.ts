import * as z from "zod";
import { STREAM_TYPES, type StreamRef } from "../storage/log/entry.ts";
import type { Reader } from "../storage/log/transaction.ts";
import { FROM_NEWER_RELEASE } from "./batch.ts";
import type { Keeper, Remote } from "./remote.ts";

/** Runs of positions in this store, each from its first to its last. */
const Runs = z.array(z.tuple([z.number(), z.number()]));
export type Runs = z.infer<typeof Runs>;

const Ref = z.object({ id: z.string(), type: z.enum(STREAM_TYPES) });

/** What one part holds: entries with their text, and entries whose text is erased. */
const Holding = z.object({
  id: z.string(),
  stream: Ref.optional(),
  texts: Runs,
  blanks: Runs,
  problem: z.string().optional(),
});
export type Holding = z.infer<typeof Holding>;

const Seen = z.object({
  marker: z.string().optional(),
  label: z.object({ name: z.string(), title: z.string() }).optional(),
  /** The stream that it is kept for, even while nothing in it can be read. */
  stream: Ref.optional(),
  /** The stream that it was imported into, if it is a source. */
  source: Ref.optional(),
  parts: z.array(Holding),
});
export type Seen = z.infer<typeof Seen>;

/** Each container as it was last read, by id. */
export type Ledger = Map<string, Seen>;

export const CONTAINER = "container";

export async function readLedger(reader: Reader, remote: Remote): Promise<Ledger> {
  const rows = await reader.remote(remote.destination).all(CONTAINER);
  return new Map([...rows].map(([id, value]) => [id, Seen.parse(JSON.parse(value))]));
}

export function runsOf(positions: number[]): Runs {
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

/** What a remote is owed of one stream. */
export interface Debt {
  stream: StreamRef;
  container: string | undefined;
  missing: Runs;
  erase: string[];
}

export const sizeOf = ({ missing, erase }: Debt): number =>
  missing.reduce((sum, [from, to]) => sum + to - from + 1, 0) || erase.length;

/** Derived from what the remote was seen to hold and not from what was sent, so whatever it loses is owed again. */
export async function debtsOf(reader: Reader, remote: Remote, keeper: Keeper, ledger: Ledger): Promise<Debt[]> {
  const containers = new Map<string, [string, Seen][]>();
  for (const [id, seen] of ledger) {
    const streams = [seen.stream, seen.source, ...seen.parts.map(({ stream }) => stream)];
    for (const stream of new Set(streams.flatMap((ref) => ref?.id ?? [])))
      containers.get(stream)?.push([id, seen]) ?? containers.set(stream, [[id, seen]]);
  }
  const erased = await reader.erasedPositions();
  const debts: Debt[] = [];
  for (const { position, ...stream } of await reader.extents(remote.types)) {
    const [own = [], gone = []] = [containers.get(stream.id), erased.get(stream.id)];
    const partsOf = ({ parts }: Seen): Holding[] => parts.filter((part) => (part.stream ?? stream).id === stream.id);
    // What is damaged may hold anything.
    const mayHoldErased = ({ texts, problem }: Holding): boolean =>
      (problem !== undefined && problem !== FROM_NEWER_RELEASE) ||
      texts.some(([from, to]) => gone.some((at) => at >= from && at <= to));
    const isForgotten = gone.length > 0 && !(await keeper.labelOf(reader, stream));
    const erase = own
      .filter(([, seen]) => (seen.source ? isForgotten : gone.length > 0 && partsOf(seen).some(mayHoldErased)))
      .map(([id]) => id);
    const kept = own.filter(([id, { source }]) => !source && !erase.includes(id));
    const held = kept.flatMap(([, seen]) => partsOf(seen).flatMap(({ texts, blanks }) => [...texts, ...blanks]));
    const missing = gapsIn(held, position);
    const [container] = kept.findLast(([, { parts }]) => parts.length > 0) ?? kept.at(-1) ?? [];
    if (missing.length + erase.length > 0) debts.push({ stream, container, missing, erase });
  }
  return debts;
}
