import { listPage, parseOffset } from "../../../context/pages.ts";
import { bestPassage } from "../../../context/passage.ts";
import { InputError } from "../../../lib/errors.ts";
import { lineAt } from "../../../lib/text/quotation.ts";
import { tokenize } from "../../../search/terms.ts";
import type { Book } from "../folder/book.ts";
import { PAGE_TOKENS, warnOfFaults } from "../pipeline/status.ts";
import type { ManuscriptHit, ManuscriptHits } from "../results/chapters.ts";
import { listDrafts } from "./meaning.ts";
import { citeEach, findPhrases } from "./occurrences.ts";
import { type Similarities, type Source, searchPassages } from "./passages.ts";

const HIT_TOKENS = 120;
const USUAL_HITS = 10;
const MAX_HITS = 100;
const MAX_PHRASE_CHARS = 2000;

export interface Searching {
  query: string;
  before_chapter?: string | undefined;
  limit?: number | undefined;
  cursor?: string | undefined;
}

function listSources(book: Book, before: string | undefined): Source[] {
  const isPastEnd = before !== undefined && Number(before) > book.chapters.filter(({ plan }) => plan.numbered).length;
  return listDrafts(book, before && !isPastEnd ? book.chapter(before).numbering.index : undefined);
}

/** Every occurrence, in the order of the series. Letter case does not count. */
export function searchExactly(
  book: Book,
  { query, before_chapter, limit = Number.POSITIVE_INFINITY, cursor }: Searching,
): ManuscriptHits {
  if (!query.trim() || query.length > MAX_PHRASE_CHARS)
    throw new InputError(`An exact search takes a phrase of 1 to ${MAX_PHRASE_CHARS} characters.`);
  const find = findPhrases([query], "i");
  const all = listSources(book, before_chapter).flatMap(({ from, chapter, prose }) =>
    citeEach(
      chapter,
      find(prose.text).map(({ index }) => index),
    ).map((hit): ManuscriptHit => ({ ...hit, book: from?.name })),
  );
  const start = parseOffset(cursor);
  const { hits } = listPage(all.slice(0, start + limit), { cursor, maxTokens: PAGE_TOKENS }, (hits) => ({ hits }));
  const omitted = Math.max(0, all.length - start - hits.length);
  return {
    hits,
    total: all.length,
    omitted,
    next_cursor: omitted > 0 ? String(start + hits.length) : undefined,
    warning: warnOfFaults(book),
  };
}

export function searchManuscript(
  book: Book,
  { query, before_chapter, limit = USUAL_HITS }: Searching,
  similarities?: Similarities,
): ManuscriptHits {
  const { found, total, weights } = searchPassages(
    listSources(book, before_chapter),
    query,
    Math.min(limit, MAX_HITS),
    similarities,
  );
  const hits = found.map(
    ({ from, chapter, prose, start, text, isByMeaning }): ManuscriptHit => ({
      book: from?.name,
      chapter: chapter.label,
      line: lineAt(prose.text, start + bestLineStart(text, weights)),
      text: bestPassage(text, weights, HIT_TOKENS),
      by_meaning: isByMeaning || undefined,
    }),
  );
  return { hits, omitted: total - hits.length, warning: warnOfFaults(book) };
}

/** Where the line begins that says most about a query. */
function bestLineStart(text: string, weights: ReadonlyMap<string, number>): number {
  const lines = Array.from(text.matchAll(/.+/g), ({ 0: line, index }) => ({
    index,
    score: [...new Set(tokenize(line))].reduce((sum, term) => sum + (weights.get(term) ?? 0), 0),
  }));
  return lines.sort((a, b) => b.score - a.score)[0]?.index ?? 0;
}
