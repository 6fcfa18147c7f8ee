import type { StoredEntry } from "../storage/log/entry.ts";
import type { Stream } from "../storage/log/stream.ts";
import type { Ranked } from "./accumulator.ts";
import type { Source } from "./matches.ts";
import { tokenize } from "./terms.ts";

/** Past this, a text is read for pairs no further. */
const CLOSE_READ_CHARS = 4000;

export interface Hit {
  stream: Stream;
  entry: StoredEntry;
  score: number;
  /** It holds no word of the query, and was found by its meaning. */
  isByMeaning?: boolean | undefined;
  /** The replaced note whose words led to this one. */
  predecessor?: StoredEntry | undefined;
}

export interface SourcedHit extends Hit {
  source: Source;
}

export function groupPositions(ranked: Ranked<Source>[]): Map<Stream, number[]> {
  const groups = new Map<Stream, number[]>();
  for (const { source, position } of ranked)
    groups.get(source.stream)?.push(position) ?? groups.set(source.stream, [position]);
  return groups;
}

/** Loads entries and splits their text, each once. */
export class HitReader {
  readonly #entries = new Map<Stream, Map<number, StoredEntry>>();
  readonly #terms = new Map<StoredEntry, string[]>();

  async load(ranked: Ranked<Source>[]): Promise<SourcedHit[]> {
    const missing = ranked.filter(({ source, position }) => !this.#entries.get(source.stream)?.has(position));
    for (const [stream, positions] of groupPositions(missing)) {
      const known = this.#entries.get(stream) ?? new Map<number, StoredEntry>();
      for (const entry of await stream.at(positions)) known.set(entry.position, entry);
      this.#entries.set(stream, known);
    }
    return ranked.flatMap(({ source, position, score }) => {
      const entry = this.#entries.get(source.stream)?.get(position);
      return entry ? { source, stream: source.stream, entry, score } : [];
    });
  }

  tokenize({ stream, entry }: Hit): string[] {
    const terms = this.#terms.get(entry) ?? tokenize(stream.extractText(entry).slice(0, CLOSE_READ_CHARS));
    this.#terms.set(entry, terms);
    return terms;
  }
}
