import * as z from "zod";
import { STREAM_TYPES, type StreamRef } from "../journal/entry.ts";
import type { Reader } from "../journal/transaction.ts";
import type { Remote } from "./remote.ts";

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
export async function debtsOf(reader: Reader, remote: Remote, ledger: Ledger): Promise<Debt[]> {
  const holdings = new Map<string, (Holding & { container: string })[]>();
  for (const [container, { parts }] of ledger) {
    for (const part of parts)
      holdings.get(part.stream?.id ?? "")?.push({ ...part, container }) ??
        holdings.set(part.stream?.id ?? "", [{ ...part, container }]);
  }
  const erased = await reader.erasedPositions();
  return (await reader.extents(remote.types)).flatMap(({ position, ...stream }): Debt | [] => {
    const [parts = [], gone = []] = [holdings.get(stream.id), erased.get(stream.id)];
    const holdsErased = ({ texts }: Holding): boolean =>
      texts.some(([from, to]) => gone.some((at) => at >= from && at <= to));
    const erase = [...new Set(parts.filter(holdsErased).map(({ container }) => container))];
    const kept = parts.filter(({ container }) => !erase.includes(container));
    const missing = gapsIn(
      kept.flatMap(({ texts, blanks }) => [...texts, ...blanks]),
      position,
    );
    return missing.length + erase.length > 0 ? { stream, container: kept.at(-1)?.container, missing, erase } : [];
  });
}
