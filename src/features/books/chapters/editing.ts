import { InputError } from "../../../lib/errors.ts";
import { findQuotation, lineAt, type Span, widenToSentences } from "../../../lib/text/quotation.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import { wholePhrase } from "../../../lib/text/words.ts";
import { rewordEntry } from "../bible/entries.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, NO_TEXT, toProse } from "../folder/chapter.ts";
import type { Version } from "../folder/formats.ts";
import type { SentenceChange } from "../results/chapters.ts";
import { align, shiftSpan, sliceSpan } from "./alignment.ts";

const SENTENCE_TOKENS = 150;

/** By its number from 1, its hash, or a word. The present text is the last version. */
export function findVersion(chapter: Chapter, typed: string): Version {
  chapter.keepDraft();
  const { versions } = chapter.record;
  const word = typed.toLowerCase();
  const hashes: Record<string, string | undefined> = {
    approved: chapter.approval?.version,
    current: chapter.draft.version,
    previous: versions.findLast(({ version, beside }) => !beside && version !== chapter.draft.version)?.version,
  };
  const hash = hashes[word.replace(/^prev$/, "previous").replace(/^(?:draft|latest)$/, "current")] ?? word;
  const found = /^v?\d{1,5}$/.test(word)
    ? versions[Number(word.replace("v", "")) - 1]
    : versions.findLast(({ version }) => version === hash);
  if (found) return found;
  throw new InputError(`${chapter.name} has no version "${typed}".`, {
    next: versions.length > 0 ? `It has ${versions.length}; get_chapter lists them.` : "It has no text yet.",
  });
}

export function restore(chapter: Chapter, typed: string): void {
  const { version, by, model, partial } = findVersion(chapter, typed);
  chapter.replaceDraft(chapter.prose(version), { by, model, partial });
}

function rewrite(chapter: Chapter, text: string): void {
  const prose = toProse(text);
  if (prose.version === NO_TEXT)
    throw new InputError(`That would leave ${chapter.name} empty.`, {
      next: "To take it out of the book, pass remove.",
    });
  chapter.replaceDraft(prose, { by: "author", partial: chapter.origin.partial });
}

/** Whole words only, so that renaming Ann leaves Anna alone. Answers how many were replaced. */
function replaceWords(chapter: Chapter, find: string, replace: string): number {
  const parts = chapter.draft.text.split(wholePhrase(find.replaceAll("\r\n", "\n")));
  if (parts.length > 1) rewrite(chapter, parts.join(replace));
  return parts.length - 1;
}

/** A phrase that is not there to the letter may be there with other quotation marks, or wrapped. */
export function replaceInChapter(chapter: Chapter, find: string, replace: string): number {
  const count = replaceWords(chapter, find, replace);
  if (count > 0) return count;
  const { text } = chapter.draft;
  const loose = wholePhrase(find).source.replace(/['‘’]/g, "['‘’]").replace(/["“”]/g, '["“”]').replace(/\s+/g, "\\s+");
  const parts = text.split(new RegExp(loose, "u"));
  if (parts.length > 1) rewrite(chapter, parts.join(replace));
  if (parts.length > 1) return parts.length - 1;
  const span = findQuotation(text, find);
  throw new InputError(`${chapter.name} does not hold that text${span ? " to the letter, or as whole words" : ""}.`, {
    next: "Copy it from get_chapter.",
  });
}

/** The bible follows, or a renamed character would keep the old name in every prompt and lose every fact. */
export function replaceInBook(book: Book, find: string, replace: string): [Chapter, number][] {
  const rows = book.chapters
    .map((chapter): [Chapter, number] => [chapter, replaceWords(chapter, find, replace)])
    .filter(([, replaced]) => replaced > 0);
  if (rows.length === 0)
    throw new InputError("No chapter holds that text as whole words.", { next: "Look for it with search_manuscript." });
  const pattern = wholePhrase(find);
  const follow = (text: string): string => text.split(pattern).join(replace).trim() || text;
  for (const entry of book.entries) rewordEntry(entry, follow);
  for (const fact of book.facts)
    Object.assign(fact, {
      fact: follow(fact.fact),
      quote: fact.quote && follow(fact.quote),
      about: fact.about.map(follow),
    });
  for (const { plan } of book.chapters)
    Object.assign(plan, {
      title: follow(plan.title),
      synopsis: plan.synopsis && follow(plan.synopsis),
      pov: plan.pov && follow(plan.pov),
    });
  book.arrange([...book.chapters]);
  return rows;
}

/** Changes in one sentence are shown together. */
export function listSentenceChanges(before: string, after: string): Omit<SentenceChange, "chapter">[] {
  const hunks = align(before, after);
  const sentences: Span[] = [];
  for (const { from } of hunks) {
    const [sentence, last] = [widenToSentences(before, from), sentences.at(-1)];
    if (last && sentence.start < last.end) last.end = sentence.end;
    else sentences.push(sentence);
  }
  const show = (text: string, span: Span): string =>
    shorten(sliceSpan(text, span).trim().toWellFormed(), SENTENCE_TOKENS);
  return sentences.map((sentence) => ({
    line: lineAt(before, sentence.start),
    before: show(before, sentence),
    after: show(after, shiftSpan(hunks, sentence)),
  }));
}

/**
 * Replaces a paragraph of the version that was shown, wherever it is now. Answers where the new text stands. The same
 * change, sent twice, is made once.
 */
export function replaceParagraph(chapter: Chapter, version: string, shown: Span, after: string): Span {
  const [then, { text }] = [chapter.prose(version).text, chapter.draft];
  const replace = (whole: string, { start, end }: Span): string =>
    whole.slice(0, start) + (after.trim() ? after + whole.slice(end) : whole.slice(end).replace(/^\n+/, ""));
  if (toProse(replace(then, shown)).version === chapter.draft.version)
    return { start: shown.start, end: shown.start + after.length };
  const span = shiftSpan(align(then, text), shown);
  const isWholeLines = [text[span.start - 1], text[span.end]].every((edge = "\n") => edge === "\n");
  if (!isWholeLines || sliceSpan(text, span) !== sliceSpan(then, shown))
    throw new InputError("That paragraph has changed since the page was shown, so yours was not saved.");
  // Text that was added around the paragraph leaves it to be found again.
  const lead = after.indexOf(sliceSpan(then, shown));
  if (lead >= 0 && text.startsWith(after, span.start - lead) && !then.startsWith(after, shown.start - lead))
    return { start: span.start - lead, end: span.start - lead + after.length };
  rewrite(chapter, replace(text, span));
  return { start: span.start, end: span.start + after.length };
}
