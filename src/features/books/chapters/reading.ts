import { pack } from "../../../context/pack.ts";
import { listPage, textPage } from "../../../context/pages.ts";
import { bestPassage } from "../../../context/passage.ts";
import { lineAt } from "../../../lib/text/quotation.ts";
import { countJsonTokens, shorten } from "../../../lib/text/tokens.ts";
import { tokenize } from "../../../search/terms.ts";
import type { Answer } from "../../../tool/define.ts";
import { factsInForce } from "../bible/facts.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, NO_TEXT, wordsIn } from "../folder/chapter.ts";
import { PHASES } from "../folder/formats.ts";
import { splitParagraphs } from "../pipeline/briefing.ts";
import { assessChapter } from "../pipeline/stage.ts";
import { PAGE_TOKENS } from "../pipeline/status.ts";
import { changedWords, differences, differencesText } from "./differences.ts";
import { findVersion } from "./editing.ts";
import { searchPassages } from "./passages.ts";

export const BIBLE_SECTIONS = [...PHASES, "facts"] as const;
export type BibleSection = (typeof BIBLE_SECTIONS)[number];

const HIT_TOKENS = 120;
const MAX_HITS = 100;
const FIELD_TOKENS = 2000;
const HISTORY_TOKENS = 2500;

const bounded = (text: string | undefined): string | undefined => text && shorten(text, FIELD_TOKENS);

function bibleItems(book: Book, section: BibleSection): [string, unknown][] {
  if (section === "facts") {
    return factsInForce(book).map(({ fact: { chapter_id: _, ...fact }, chapter }) => [
      "facts",
      { ...fact, fact: bounded(fact.fact), quote: bounded(fact.quote), chapter: chapter.label },
    ]);
  }
  const pieces = splitParagraphs(book.bible(section)).flatMap((paragraph) => paragraph.match(/.{1,4000}/gsu) ?? []);
  const items = pieces.map((text): [string, unknown] => [section, text]);
  for (const { name, aliases, description, voice } of section === "characters" ? book.characters : []) {
    items.push(["characters", { name, aliases, description: bounded(description), voice: bounded(voice) }]);
  }
  for (const { label, plan } of section === "outline" ? book.chapters : []) {
    items.push([
      "chapters",
      {
        chapter: label,
        title: plan.title,
        synopsis: bounded(plan.synopsis),
        pov: plan.pov,
        target_words: plan.target_words,
      },
    ]);
  }
  return items;
}

export function readBible(book: Book, section: BibleSection | undefined, cursor: string | undefined): Answer {
  const { title, author, language } = book.manifest;
  const items = (section ? [section] : BIBLE_SECTIONS).flatMap((name) => bibleItems(book, name));
  return listPage(items, { cursor, maxTokens: PAGE_TOKENS / 2 }, (shown) => {
    const of = (name: string, isText: boolean): unknown[] =>
      shown.flatMap(([key, item]) => (key === name && (typeof item === "string") === isText ? item : []));
    const plan = Object.fromEntries(PHASES.map((phase) => [phase, of(phase, true).join("\n\n") || undefined]));
    return {
      title,
      author,
      language,
      plan,
      characters: of("characters", false),
      chapters: of("chapters", false),
      facts: of("facts", false),
    };
  });
}

/** The latest that fit, oldest first. */
function takeLatest<Item>(items: Item[], maxTokens: number): Item[] {
  return pack(items.toReversed(), maxTokens, countJsonTokens).kept.reverse();
}

export function readChapter(
  book: Book,
  chapter: Chapter,
  typed: string | undefined,
  cursor: string | undefined,
): Answer {
  chapter.keepDraft();
  const { record, plan, approval } = chapter;
  const prose = typed ? chapter.prose(findVersion(chapter, typed).version) : chapter.draft;
  const versions = record.versions.map((version, index) => ({
    number: index + 1,
    ...version,
    approved: version.version === approval?.version || undefined,
  }));
  const reviews = record.reviews.map(({ facts: _, report, findings, ...review }) => ({
    ...review,
    findings: pack(findings, HISTORY_TOKENS - 200, countJsonTokens).kept,
    report: `history/reports/${report}.md`,
  }));
  const history = cursor
    ? {}
    : { versions: takeLatest(versions, HISTORY_TOKENS), reviews: takeLatest(reviews, HISTORY_TOKENS), approval };
  const head = {
    chapter: chapter.label,
    title: plan.title,
    stage: assessChapter(book, chapter).stage,
    version: prose.version,
    words: wordsIn(prose),
    path: book.folder.absolute(chapter.draftPath),
  };
  const omitted = {
    versions: versions.length - (history.versions ?? versions).length,
    reviews: reviews.length - (history.reviews ?? reviews).length,
  };
  return textPage(prose.text, cursor, PAGE_TOKENS, (text, next_cursor) => ({
    ...head,
    text,
    ...history,
    ...(omitted.versions + omitted.reviews > 0 && { omitted }),
    next_cursor,
  }));
}

export function diffChapter(
  chapter: Chapter,
  { from, to, cursor }: { from?: string | undefined; to?: string | undefined; cursor?: string | undefined },
): Answer {
  chapter.keepDraft();
  const after = to ? findVersion(chapter, to) : undefined;
  const version = after?.version ?? chapter.draft.version;
  const { versions } = chapter.record;
  const earlier = (after ? versions.slice(0, versions.indexOf(after)) : versions).findLast(
    (other) => !other.beside && other.version !== version,
  );
  const before = from ? findVersion(chapter, from) : earlier;
  if (!before)
    return {
      chapter: chapter.label,
      diff: "",
      note: version === NO_TEXT ? "It has no text yet." : "It has no earlier version.",
    };
  const parts = differences(chapter.prose(before.version).text, chapter.prose(version).text);
  const head = { chapter: chapter.label, from: before.version, to: version, changed_words: changedWords(parts) };
  return textPage(differencesText(parts), cursor, PAGE_TOKENS, (diff, next_cursor) => ({ ...head, diff, next_cursor }));
}

export function searchManuscript(book: Book, query: string, before: string | undefined, limit: number): Answer {
  const isPastEnd = before !== undefined && Number(before) > book.chapters.filter(({ plan }) => plan.numbered).length;
  const chapters = book.chapters.slice(0, before && !isPastEnd ? book.chapter(before).numbering.index : undefined);
  const { found, total, weights } = searchPassages(
    chapters.map((chapter) => ({ chapter, prose: chapter.draft })),
    query,
    Math.min(limit, MAX_HITS),
  );
  const hits = found.map(({ chapter, prose, start, text }) => ({
    chapter: chapter.label,
    line: lineAt(prose.text, start + bestLineStart(text, weights)),
    text: bestPassage(text, weights, HIT_TOKENS),
  }));
  return { hits, omitted: total - hits.length };
}

/** Where the line begins that says most about a query. */
function bestLineStart(text: string, weights: ReadonlyMap<string, number>): number {
  const lines = Array.from(text.matchAll(/.+/g), ({ 0: line, index }) => ({
    index,
    score: [...new Set(tokenize(line))].reduce((sum, term) => sum + (weights.get(term) ?? 0), 0),
  }));
  return lines.sort((a, b) => b.score - a.score)[0]?.index ?? 0;
}
