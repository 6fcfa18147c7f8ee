import type { Reader, StreamPartitions } from "../../storage/log/transaction.ts";
import { HISTORY } from "../../storage/projections/projection.ts";
import { measureCosine } from "../../storage/vectors/encoding.ts";
import { SignCache } from "../../storage/vectors/sign-cache.ts";
import { type StoredVector, VectorTable } from "../../storage/vectors/vector-table.ts";
import type { Meaning, Similar } from "../signals/closeness.ts";

/** How many of the first pass are read whole. */
const CANDIDATES = 400;
/** The closest of many pieces is closer by chance, so a long text is handicapped by this times the log of their number. */
const CHANCE = 0.06;

export interface QueryVector {
  model: string;
  vector: Float32Array;
  /** The cosine that this model gives to texts that have nothing in common. */
  baseline: number;
}

/** 0 for unrelated texts and 1 for equal ones, whatever the model. A text is as close as its closest piece. */
export function measureSimilarity(
  { vector, baseline }: QueryVector,
  pieces: Int8Array[],
  count = pieces.length,
): number {
  return (
    (Math.max(...pieces.map((piece) => measureCosine(vector, piece))) - baseline) / (1 - baseline) -
    CHANCE * Math.log(count)
  );
}

/** Finds the entries that are nearest to a query. One for each process. */
export class NearestSearch {
  #cache: SignCache | undefined;

  /** Loads some of what the first search would have to. Answers whether there may be more. */
  warm(reader: Reader): Promise<boolean> {
    const table = reader.use(VectorTable);
    return this.#openCache(table).loadPage(table);
  }

  prepare(query: QueryVector): Meaning {
    // A context searches the same stream once for each kind of note.
    let last: { reader: Reader; streams: string; rows: Promise<StoredVector[]> } | undefined;
    return {
      findNearest: (reader, parts) =>
        assignToParts(parts, query, (streams) => {
          if (last?.reader !== reader || last.streams !== streams.join())
            last = { reader, streams: streams.join(), rows: this.#readCandidates(reader, streams, query) };
          return last.rows;
        }),
    };
  }

  async #readCandidates(reader: Reader, streams: number[], query: QueryVector): Promise<StoredVector[]> {
    const table = reader.use(VectorTable);
    if (table.model !== query.model) return [];
    const cache = this.#openCache(table);
    while (await cache.loadPage(table));
    return table.read(cache.findCandidates(streams, query.vector, CANDIDATES));
  }

  #openCache({ revision }: VectorTable): SignCache {
    if (this.#cache?.revision !== revision) this.#cache = new SignCache(revision);
    return this.#cache;
  }
}

async function assignToParts<Part extends StreamPartitions>(
  parts: Part[],
  query: QueryVector,
  readCandidates: (streams: number[]) => Promise<StoredVector[]>,
): Promise<Similar<Part>[]> {
  const byPartition = new Map<number | null, Part>();
  const historyByStream = new Map<number, Part>();
  const streams = new Set<number>();
  for (const part of parts) {
    const stream = part.stream.scope.stream.num;
    for (const { num, name } of part.partitions) {
      streams.add(stream);
      byPartition.set(num, part);
      if (name === HISTORY) historyByStream.set(stream, part);
    }
  }
  const found = new Map<string, Similar<Part>>();
  for (const row of await readCandidates([...streams])) {
    const source = row.partition === null ? historyByStream.get(row.stream) : byPartition.get(row.partition);
    const [key, similarity] = [`${row.stream} ${row.position}`, measureSimilarity(query, [row.vector], row.pieces)];
    const hasMoved = source?.stream.scope.overlay?.members.has(row.position);
    if (source && !hasMoved && similarity > (found.get(key)?.similarity ?? -Infinity))
      found.set(key, { source, position: row.position, similarity });
  }
  return [...found.values()];
}
