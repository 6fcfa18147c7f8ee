import type { Filter } from "../storage/index/dates.ts";
import type { Meaning } from "./signals/closeness.ts";
import { listFileTerms } from "./signals/notes.ts";
import { datesIn, type NamedDate } from "./signals/periods.ts";
import { TRAITS } from "./signals/traits.ts";
import { tokenizeQuery } from "./terms.ts";

/** Postings are fetched whole, so a long query is bounded by its terms. */
const MAX_TERMS = 64;
const MAX_FILES = 30;
/** A longer query brings its own context. */
const MAX_TERMS_TO_WIDEN = 8;

const ANSWER_KINDS: [RegExp, number][] = [
  [/\b(?:when|how long|(?:what|which) (?:date|day|year|month|time))\b/i, TRAITS.time],
  [/\bhow (?:many|much|old|often)\b/i, TRAITS.number],
  [/\b(?:who|where|which|names?)\b/i, TRAITS.name],
];

/** What is asked. Nothing in a query is an operator. */
export interface Query {
  terms: string[];
  /** For each term, those that begin the next word. */
  followers: Map<string, Set<string>>;
  dates: NamedDate[];
  isAboutSelf: boolean;
  /** The trait that an answer is likely to have, or 0. */
  wantedTrait: number;
  /** How many files are at hand, and the terms by which notes cite them. */
  fileCount: number;
  fileTerms: string[];
  /** Whether terms that it only suggests are searched too: near words, and those of the best turns. */
  isWidened: boolean;
  filter: Filter;
  /** Where embeddings are on. Hooks never have it. */
  meaning?: Meaning | undefined;
}

export interface QueryOptions {
  /** The files at hand, from the top of the repository, the most telling first. */
  files?: string[] | undefined;
  filter?: Filter | undefined;
}

export function createTermQuery(terms: string[]): Query {
  return { ...readQuery(""), terms, isWidened: false };
}

export function readQuery(text: string, { files = [], filter = {} }: QueryOptions = {}): Query {
  const words = tokenizeQuery(text);
  const followers: Query["followers"] = new Map();
  // The parts of one identifier are no phrase: the whole is a term already.
  for (const [index, word] of words.entries()) {
    const [last, next] = [word.at(-1), words[index + 1]?.[0]];
    if (last && next) followers.set(last, (followers.get(last) ?? new Set()).add(next));
  }
  const terms = [...new Set(words.flat())];
  const atHand = [...new Set(files)].slice(0, MAX_FILES);
  return {
    // Of a long query's terms, the longer are rarer, and so say more.
    terms: terms.sort((a, b) => b.length - a.length).slice(0, MAX_TERMS),
    followers,
    dates: datesIn(text, new Date()),
    isAboutSelf: /\b(?:I|[Mm]y)\b|(?<!\b(?:[Tt]ell|[Gg]ive|[Ss]how) )\bme\b/.test(text),
    wantedTrait: ANSWER_KINDS.find(([pattern]) => pattern.test(text))?.[1] ?? 0,
    fileCount: atHand.length,
    fileTerms: listFileTerms(atHand),
    isWidened: terms.length <= MAX_TERMS_TO_WIDEN,
    filter,
  };
}
