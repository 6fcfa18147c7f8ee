import { datesIn, type NamedDate } from "./signals/periods.ts";
import { TRAITS } from "./signals/traits.ts";
import { tokenizeQuery } from "./terms.ts";

/** Postings are fetched whole, so a long query is bounded by its terms. */
const MAX_TERMS = 64;

const ANSWER_KINDS: [RegExp, number][] = [
  [/\b(?:when|how long|(?:what|which) (?:date|day|year|month|time))\b/i, TRAITS.time],
  [/\bhow (?:many|much|old|often)\b/i, TRAITS.number],
  [/\b(?:who|where|which|names?)\b/i, TRAITS.name],
];

/** What is asked. Nothing in a query is an operator. */
export interface Query {
  terms: string[];
  /** For each term, those that follow it directly. */
  followers: Map<string, Set<string>>;
  dates: NamedDate[];
  isAboutSelf: boolean;
  /** The trait that an answer is likely to have, or 0. */
  wantedTrait: number;
  /** The files at hand, from the top of the repository. */
  files: string[];
}

export function createTermQuery(terms: string[]): Query {
  return { terms, followers: new Map(), dates: [], isAboutSelf: false, wantedTrait: 0, files: [] };
}

export function readQuery(text: string, { files = [] }: { files?: string[] | undefined } = {}): Query {
  const sequence = tokenizeQuery(text);
  const followers: Query["followers"] = new Map();
  for (const [index, term] of sequence.entries()) {
    const next = sequence[index + 1];
    if (next) followers.set(term, (followers.get(term) ?? new Set()).add(next));
  }
  return {
    // Of a long query's terms, the longer are rarer, and so say more.
    terms: [...new Set(sequence)].sort((a, b) => b.length - a.length).slice(0, MAX_TERMS),
    followers,
    dates: datesIn(text, new Date()),
    isAboutSelf: /\b(?:I|[Mm]y)\b|(?<!\b(?:[Tt]ell|[Gg]ive|[Ss]how) )\bme\b/.test(text),
    wantedTrait: ANSWER_KINDS.find(([pattern]) => pattern.test(text))?.[1] ?? 0,
    files,
  };
}
