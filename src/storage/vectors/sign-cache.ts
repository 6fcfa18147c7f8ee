import { extractSigns } from "./encoding.ts";
import type { VectorTable } from "./vector-table.ts";

const PAGE_ROWS = 5000;

/** The signs of one stream's vectors, end to end. */
interface StreamSigns {
  nums: number[];
  signs: Int32Array<ArrayBuffer>;
}

function measureDistances({ nums, signs }: StreamSigns, query: Int32Array, histogram: Int32Array): Uint16Array {
  const distances = new Uint16Array(nums.length);
  const words = query.length;
  for (let row = 0, at = 0; row < distances.length; row++) {
    let distance = 0;
    for (let word = 0; word < words; word++, at++) {
      let bits = (signs[at] ?? 0) ^ (query[word] ?? 0);
      bits -= (bits >>> 1) & 0x55555555;
      bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
      distance += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
    }
    distances[row] = distance;
    histogram[distance] = (histogram[distance] ?? 0) + 1;
  }
  return distances;
}

/** The sign bits of every vector, for a first pass that reads nothing from the store but what has been added since. */
export class SignCache {
  readonly revision: string;
  readonly #streams = new Map<number, StreamSigns>();
  #last = 0;

  constructor(revision: string) {
    this.revision = revision;
  }

  /** Answers whether there may be more. */
  async loadPage(table: VectorTable): Promise<boolean> {
    const rows = await table.readSigns(this.#last, PAGE_ROWS);
    for (const { num, stream, signs } of rows) {
      // Another search may have loaded it meanwhile.
      if (num <= this.#last) continue;
      this.#last = num;
      const own = this.#streams.get(stream) ?? { nums: [], signs: new Int32Array(0) };
      this.#streams.set(stream, own);
      const bytes = Buffer.from(signs, "base64");
      const end = own.nums.push(num) * bytes.length;
      if (end > own.signs.byteLength) {
        const grown = new Int32Array(end / 2);
        grown.set(own.signs);
        own.signs = grown;
      }
      new Uint8Array(own.signs.buffer).set(bytes, end - bytes.length);
    }
    return rows.length === PAGE_ROWS;
  }

  /** The vectors of some streams whose signs differ least from those of `vector`. */
  findCandidates(streams: number[], vector: Float32Array, limit: number): number[] {
    const query = extractSigns(vector);
    const histogram = new Int32Array(32 * query.length + 1);
    const measured = streams
      .flatMap((stream) => this.#streams.get(stream) ?? [])
      .map((own) => ({ nums: own.nums, distances: measureDistances(own, query, histogram) }));
    let [cutoff, room] = [0, limit];
    while (cutoff < histogram.length && (histogram[cutoff] ?? 0) <= room) room -= histogram[cutoff++] ?? 0;
    const candidates: number[] = [];
    for (const { nums, distances } of measured) {
      for (let row = 0; row < distances.length; row++) {
        const distance = distances[row] ?? 0;
        if (distance < cutoff || (distance === cutoff && room-- > 0)) candidates.push(nums[row] ?? 0);
      }
    }
    return candidates;
  }
}
