/** Where one term occurs in one source. The three lists run in step. */
export interface Postings<Source> {
  source: Source;
  positions: ArrayLike<number>;
  /** How often the term occurs in each document. */
  counts: ArrayLike<number>;
  /** How many terms each document has. */
  lengths: ArrayLike<number>;
}

/** All that ranking needs to know of a collection for one query. */
export interface Matches<Source> {
  documents: number;
  averageLength: number;
  terms: Map<string, Postings<Source>[]>;
}

export interface Ranked<Source> {
  source: Source;
  position: number;
  score: number;
}

export interface Ranking<Source> {
  best: Ranked<Source>[];
  /** How many documents matched at all. */
  total: number;
  /** How telling each term of the query is. */
  weights: Map<string, number>;
}

const K1 = 1.2;
const B = 0.75;

export function rarity(documents: number, withTerm: number): number {
  return Math.log(1 + (documents - withTerm + 0.5) / (withTerm + 0.5));
}

/** Scores are kept in one dense array for each source: common terms have too many postings for a Map. */
function scoreboards<Source>(terms: Matches<Source>["terms"]): Map<Source, Float64Array> {
  const sizes = new Map<Source, number>();
  for (const { source, positions } of [...terms.values()].flat()) {
    let size = sizes.get(source) ?? 0;
    for (let index = 0; index < positions.length; index++) size = Math.max(size, (positions[index] ?? 0) + 1);
    sizes.set(source, size);
  }
  return new Map([...sizes].map(([source, size]) => [source, new Float64Array(size)]));
}

function selectBest<Source>(boards: Map<Source, Float64Array>, limit: number): Omit<Ranking<Source>, "weights"> {
  const best: Ranked<Source>[] = [];
  let floor = 0;
  let total = 0;
  const trim = (): void => {
    best.sort((a, b) => b.score - a.score).splice(limit);
    if (best.length === limit) floor = best.at(-1)?.score ?? 0;
  };
  for (const [source, scores] of boards) {
    // Backwards, so that among equals the latest to arrive is kept.
    for (let position = scores.length - 1; position >= 0; position--) {
      const score = scores[position] ?? 0;
      if (score > 0) total++;
      if (score > floor && best.push({ source, position, score }) >= limit * 2) trim();
    }
  }
  trim();
  return { best, total };
}

/** The best `limit` documents by BM25. */
export function rank<Source>({ documents, averageLength, terms }: Matches<Source>, limit: number): Ranking<Source> {
  const boards = scoreboards(terms);
  const weights = new Map<string, number>();
  for (const [term, lists] of terms) {
    const withTerm = lists.reduce((sum, list) => sum + list.positions.length, 0);
    const weight = rarity(documents, withTerm);
    weights.set(term, weight);
    for (const { source, positions, counts, lengths } of lists) {
      const scores = boards.get(source) ?? new Float64Array();
      for (let index = 0; index < positions.length; index++) {
        const position = positions[index] ?? 0;
        const count = counts[index] ?? 0;
        const damping = K1 * (1 - B + (B * (lengths[index] ?? 0)) / averageLength);
        scores[position] = (scores[position] ?? 0) + (weight * count * (K1 + 1)) / (count + damping);
      }
    }
  }
  return { ...selectBest(boards, limit), weights };
}
