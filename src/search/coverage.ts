import { projectEntry } from "../storage/projections/projection.ts";
import type { Hit } from "./hit-reader.ts";
import { normaliseTerm, tokenize } from "./terms.ts";

/** About two sentences. */
const PASSAGE_TERMS = 20;
const MAX_READ_CHARS = 20_000;

type TermWeights = ReadonlyMap<string, number>;

const sumWeights = (terms: Iterable<string>, weights: TermWeights): number =>
  [...new Set(terms)].reduce((sum, term) => sum + (weights.get(term) ?? 0), 0);

function readTerms({ stream, entry }: Hit): { inText: string[]; throughout: string[] } {
  const { projection } = projectEntry(entry, stream.scope.rules.projectors);
  const { text = "", files = [], labels = [], identifiers = [] } = projection;
  return {
    inText: tokenize(text.slice(0, MAX_READ_CHARS)),
    throughout: [...tokenize([...labels, ...files].join("\n")), ...identifiers.map(normaliseTerm)],
  };
}

/** The summed weight of the query's terms that an entry holds. */
export function measureCoverage(hit: Hit, weights: TermWeights): number {
  const { inText, throughout } = readTerms(hit);
  return sumWeights([...inText, ...throughout], weights);
}

/**
 * The same for its best passage, with its topic and its paths. A long text holds many of any query's terms by chance,
 * but seldom close together.
 */
export function measurePassageCoverage(hit: Hit, weights: TermWeights): number {
  const { inText, throughout } = readTerms(hit);
  const everywhere = [...new Set(throughout)].filter((term) => weights.has(term));
  let best = sumWeights(everywhere, weights);
  for (const [start, term] of inText.entries()) {
    if (!weights.has(term)) continue;
    best = Math.max(best, sumWeights([...everywhere, ...inText.slice(start, start + PASSAGE_TERMS)], weights));
  }
  return best;
}
