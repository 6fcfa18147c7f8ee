import type { IndexReader } from "../../storage/index/index-reader.ts";
import { speakerTerm } from "../analyse.ts";
import { rarity } from "../bm25.ts";
import type { Source } from "../matches.ts";
import type { Ranking } from "../rank.ts";

const FEEDBACK_TERMS = 8;

/** The best turns open with the conversation's own words for what was asked. Other turns that use them gain a little. */
export async function feedback(
  index: IndexReader,
  openings: Map<Source, string[]>,
  ranking: Ranking<Source>,
  weight: number,
): Promise<void> {
  for (const [source, terms] of openings) {
    const [partition] = source.partitions;
    if (!partition) continue;
    const frequencies = await index.countDocuments([partition], [...terms, ...terms.map(speakerTerm)]);
    const worth = new Map<string, number>();
    for (const term of terms) {
      const withTerm = frequencies.get(term) ?? 0;
      if (withTerm > 1 && !frequencies.has(speakerTerm(term)))
        worth.set(term, (worth.get(term) ?? 0) + rarity(partition.documents, withTerm));
    }
    const telling = [...worth]
      .sort((a, b) => b[1] - a[1])
      .slice(0, FEEDBACK_TERMS)
      .map(([term]) => term);
    const [found] = await index.readPostings([source], telling);
    for (const list of found?.values() ?? []) ranking.suggest(source, list, weight);
  }
}
