import { listPage, parseOffset } from "../../../context/pages.ts";
import { InputError } from "../../../lib/errors.ts";
import { lineAt, sentenceAt } from "../../../lib/text/quotation.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import { PAGE_TOKENS, warnOfFaults } from "../pipeline/status.ts";
import { STYLE_KINDS, type StyleFigures, type StyleFinding, type StyleReport } from "../results/style.ts";
import { measureDrift, round } from "./drift.ts";
import { Norm, type Profiled, type Remark } from "./norm.ts";
import { findRepeatedPhrases } from "./phrases.ts";
import { findEchoes, findFillers, findPetWords } from "./words.ts";

const MAX_OF_A_KIND = 15;
const MAX_PLACES = 6;
const MAX_CHAPTER_ROWS = 200;
const MIN_LONG_WORDS = 45;
const LONG_TIMES_MEAN = 3;
const NEEDS_ENGLISH = ["filler words", "the adverbs and contractions in drift"];

function describeFigures(parts: Profiled[]): StyleFigures {
  const lengths = Uint32Array.from(parts.flatMap(({ profile }) => profile.sentences.map(({ words }) => words))).sort();
  const sum = (of: (part: Profiled) => number): number => parts.reduce((total, part) => total + of(part), 0);
  const words = sum(({ profile }) => profile.words.length);
  const at = (share: number): number => lengths[Math.floor(share * (lengths.length - 1))] ?? 0;
  return {
    words,
    sentences: {
      count: lengths.length,
      mean: round(words / Math.max(1, lengths.length)),
      median: at(0.5),
      shortest: at(0),
      longest: at(1),
    },
    dialogue_share: Math.round((100 * sum(({ profile }) => profile.spokenWords)) / Math.max(1, words)) / 100,
  };
}

function findLongSentences({ chapter, profile }: Profiled, mean: number): Remark[] {
  return profile.sentences
    .filter(({ words }) => words >= Math.max(MIN_LONG_WORDS, LONG_TIMES_MEAN * mean) || words >= 2 * MIN_LONG_WORDS)
    .map(({ start, words }) => ({
      kind: "long_sentence",
      count: words,
      message: `This sentence has ${words} words, and the book's mean is ${mean}.`,
      places: [{ chapter, offset: start }],
      weight: words,
    }));
}

function showFinding({ places, weight: _, ...remark }: Remark): StyleFinding[] {
  const [first, ...others] = places.slice(0, MAX_PLACES).map(({ chapter: { label, draft }, offset }) => ({
    chapter: label,
    line: lineAt(draft.text, offset),
    quote: sentenceAt(draft.text, offset),
  }));
  return first
    ? [{ ...remark, ...first, also_at: omitEmpty(others.map(({ chapter, line }) => ({ chapter, line }))) }]
    : [];
}

/** Of one chapter against the rest of its book, or of every chapter. */
export function checkStyle(book: Book, only: Chapter | undefined, cursor: string | undefined): StyleReport {
  const norm = new Norm(book);
  const parts = norm.chapters.filter(({ chapter }) => !only || chapter === only);
  if (parts.length === 0) throw new InputError(`${only?.name ?? "The book"} has no text yet.`);
  const whole = describeFigures(norm.chapters);
  const { drifts, remarks: drifting, hasNorm } = measureDrift(norm, parts);
  const remarks = [
    ...drifting,
    ...(norm.isUnspaced ? [] : parts.flatMap((part) => [...findPetWords(norm, part), ...findEchoes(norm, part)])),
    ...(norm.isEnglish ? findFillers(parts) : []),
    ...findRepeatedPhrases(norm, parts),
    ...parts.flatMap((part) => findLongSentences(part, whole.sentences.mean)),
  ].sort((a, b) => b.weight - a.weight);
  const byKind = STYLE_KINDS.map((kind) => ({ kind, own: remarks.filter((remark) => remark.kind === kind) }));
  // The worst of every kind come first, so that one page shows them all.
  const ordered = [
    ...byKind.flatMap(({ own }) => own.slice(0, MAX_OF_A_KIND)),
    ...byKind.flatMap(({ own }) => own.slice(MAX_OF_A_KIND)),
  ];
  const rows = parts.slice(0, MAX_CHAPTER_ROWS).map((part) => {
    const { words, sentences, dialogue_share } = describeFigures([part]);
    return { chapter: part.chapter.label, words, mean_sentence: sentences.mean, dialogue_share };
  });
  const head: Omit<StyleReport, "findings"> = {
    chapter: only?.label,
    ...(only ? describeFigures(parts) : whole),
    whole_book: only && whole,
    chapters: only || cursor ? undefined : rows,
    drift: drifts.slice(0, MAX_CHAPTER_ROWS),
    counts: Object.fromEntries(byKind.map(({ kind, own }) => [kind, own.length])),
    needs_english: NEEDS_ENGLISH,
    not_checked: omitEmpty([
      ...(norm.isEnglish ? [] : NEEDS_ENGLISH.map((check) => `${check}: the book is not in English`)),
      ...(norm.isUnspaced ? ["pet words and echoes: they need a script with spaces between words"] : []),
      ...(hasNorm ? [] : ["drift: the book has no chapter of the author's own to compare with"]),
    ]),
    warning: warnOfFaults(book),
  };
  const maxTokens = PAGE_TOKENS / 2 + 25 * (head.chapters?.length ?? 0);
  // Only those up to the end of this page need their lines.
  const reach = parseOffset(cursor) + 400;
  const { findings } = listPage(ordered.slice(0, reach).flatMap(showFinding), { cursor, maxTokens }, (findings) => ({
    ...head,
    findings,
  }));
  const end = parseOffset(cursor) + findings.length;
  return {
    ...head,
    findings,
    ...(end < ordered.length && { omitted: ordered.length - end, next_cursor: String(end) }),
  };
}
