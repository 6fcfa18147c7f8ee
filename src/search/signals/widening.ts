import { distance } from "fastest-levenshtein";
import type { IndexReader } from "../../storage/index/index-reader.ts";
import { compareText } from "../../storage/log/entry.ts";
import type { Partition } from "../../storage/log/stream-state.ts";

/** A word that more entries hold is the store's own word for the thing. */
const FEW_MATCHES = 3;
/** In a longer query the other words make up for a scarce one, so only those that match nothing are widened. */
const SHORT_QUERY_TERMS = 4;
const MAX_WIDENED_WORDS = 4;
const MAX_VARIANTS = 5;
/** Past this, too many terms share a first letter, and a near spelling must keep the second or third as well. */
const LARGE_STORE_ENTRIES = 20_000;
/** A shorter word is the beginning of too many others, or one letter away from them. */
const MIN_LETTERS = { absent: 3, prefix: 4, oneSlip: 5, twoSlips: 8 };

/** A number, a version or a hash means only itself. */
const isWord = (term: string): boolean => /^\p{L}+$/u.test(term);

/** Two neighbours that have changed places are one slip of the keys. */
function countSlips(typed: string, known: string): number {
  const at = [...typed].findIndex((letter, index) => letter !== known[index]);
  const swapped = typed.slice(0, at) + typed.charAt(at + 1) + typed.charAt(at) + typed.slice(at + 2);
  return Math.min(distance(typed, known), 1 + distance(swapped, known));
}

/** "auth" for "authenticate". The shortest are the likeliest to be the same word. */
async function findCompletions(index: IndexReader, partitions: Partition[], word: string): Promise<string[]> {
  const longer = (await index.listTerms(partitions, word)).filter((term) => term !== word && isWord(term));
  return longer.sort((a, b) => a.length - b.length || compareText(a, b));
}

/** "linter" for "lint". */
async function findBeginning(index: IndexReader, partitions: Partition[], word: string): Promise<string[]> {
  const beginnings = Array.from({ length: word.length - MIN_LETTERS.prefix }, (_, cut) => word.slice(0, -1 - cut));
  const known = await index.countDocuments(partitions, beginnings);
  return beginnings.filter((beginning) => known.has(beginning)).slice(0, 1);
}

/** "sqllite" for "sqlite". People seldom get the first letter wrong, and trusting it saves reading every term. */
async function findSpellings(index: IndexReader, partitions: Partition[], word: string): Promise<string[]> {
  if (word.length < MIN_LETTERS.oneSlip) return [];
  const allowed = word.length < MIN_LETTERS.twoSlips ? 1 : 2;
  const [first = "", second = "", third = ""] = word;
  const isLarge = partitions.reduce((sum, { documents }) => sum + documents, 0) > LARGE_STORE_ENTRIES;
  let known: string[] = [];
  for (const start of new Set(isLarge ? [first + second, first + third] : [first]))
    known = known.concat(
      await index.listTermsOfLength(partitions, start, word.length - allowed, word.length + allowed),
    );
  const near = known.filter((term) => countSlips(word, term) <= allowed && isWord(term));
  const nearest = near.filter((term) => countSlips(word, term) === 1);
  return (nearest.length > 0 ? nearest : near).sort(compareText);
}

/** For each of a query's terms that matches little or nothing, the stored terms that it may stand for. */
export async function widening(
  index: IndexReader,
  partitions: Partition[],
  matchCounts: Map<string, number>,
): Promise<Map<string, string[]>> {
  const few = matchCounts.size <= SHORT_QUERY_TERMS ? FEW_MATCHES : 0;
  const scarce = [...matchCounts].filter(
    ([term, count]) => count <= few && term.length >= MIN_LETTERS[count ? "prefix" : "absent"] && isWord(term),
  );
  const variants = new Map<string, string[]>();
  for (const [word, count] of scarce.sort((a, b) => a[1] - b[1]).slice(0, MAX_WIDENED_WORDS)) {
    const found = [
      ...(count === 0 ? await findSpellings(index, partitions, word) : []),
      ...(count === 0 ? await findBeginning(index, partitions, word) : []),
      ...(await findCompletions(index, partitions, word)),
    ];
    const others = [...new Set(found)].filter((term) => !matchCounts.has(term));
    if (others.length > 0) variants.set(word, others.slice(0, MAX_VARIANTS));
  }
  return variants;
}
