import { findQuotation, lineAt, sentenceAt } from "../../../lib/text/quotation.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import { listQueryTerms, tokenize } from "../../../search/terms.ts";
import { markersIn } from "../chapters/markers.ts";
import { buildIndex } from "../chapters/passages.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { Fact } from "../folder/formats.ts";
import { type ContinuityFinding, FINDING_KINDS } from "../results/bible.ts";
import { findCharacter, listNames, mentionFinder } from "./characters.ts";
import { type EstablishedFact, listFacts } from "./facts.ts";
import { misspelledNames } from "./names.ts";

const QUOTE_TOKENS = 60;
const DISTINCTIVE_TERMS = 2;

type Citation = Pick<ContinuityFinding, "chapter" | "line" | "quote">;

/** Where a chapter first touches on something, or -1. */
type Finder = (chapter: Chapter) => number;

const stated = ({ fact }: Fact): string => `"${shorten(fact, QUOTE_TOKENS)}"`;
const ofFact = (fact: Fact, { label }: Chapter): Pick<ContinuityFinding, "chapter" | "fact_id" | "quote"> => ({
  chapter: label,
  fact_id: fact.id,
  quote: fact.quote && shorten(fact.quote, QUOTE_TOKENS),
});
const cite = ({ draft: { text }, label }: Chapter, index: number): Citation => ({
  chapter: label,
  line: lineAt(text, index),
  quote: sentenceAt(text, index),
});

/** One passage must hold the fact's rarest terms together. Either alone is too weak a sign. */
function termFinder(book: Book, fact: Fact, from: number): Finder {
  const indexes = book.chapters.map(({ draft }) => buildIndex(draft));
  const uses = (term: string): number =>
    indexes.reduce((sum, { occurrences }) => sum + (occurrences.get(term)?.length ?? 0), 0);
  const isLater = (term: string): boolean => indexes.slice(from).some(({ occurrences }) => occurrences.has(term));
  const passages = indexes.reduce((sum, index) => sum + index.passages.length, 0);
  const terms = listQueryTerms(fact.fact)
    .filter(isLater)
    .sort((a, b) => uses(a) - uses(b))
    .slice(0, DISTINCTIVE_TERMS);
  const [rarest] = terms;
  if (!rarest || (terms.length < DISTINCTIVE_TERMS && uses(rarest) > Math.max(3, passages / 100))) return () => -1;
  return ({ numbering }) => {
    const index = indexes[numbering.index];
    const position = index?.occurrences
      .get(rarest)
      ?.find((at) => terms.every((term) => index.occurrences.get(term)?.includes(at)));
    const passage = index?.passages[position ?? -1];
    const sentence = [...(passage?.text.matchAll(/[^.!?。！？\n]+/g) ?? [])].find(([text]) =>
      tokenize(text).includes(rarest),
    );
    return passage ? passage.start + (sentence ? sentence.index + sentence[0].search(/\S/) : 0) : -1;
  };
}

function rippleFinder(book: Book): (fact: Fact, from: number, cause: string) => ContinuityFinding[] {
  const mentions = new Map<string, Citation[][]>();
  const citeEach = (find: Finder) =>
    book.chapters.map((chapter) => [find(chapter)].filter((index) => index >= 0).map((index) => cite(chapter, index)));
  // Many facts are about the same few people.
  const findMentions = (subject: string) => {
    const character = findCharacter(book, subject);
    if (!mentions.has(subject)) {
      const find = mentionFinder(character ? listNames(book, character) : [subject.replace(/^(?:the|an?) /i, "")]);
      mentions.set(
        subject,
        citeEach(({ draft }) => find(draft.text)),
      );
    }
    return mentions.get(subject) ?? [];
  };
  return (fact, from, cause) => {
    const subjects = fact.about.length > 0 ? fact.about.map(findMentions) : [citeEach(termFinder(book, fact, from))];
    const message = `This touches on ${stated(fact)}, ${cause}.`;
    return book.chapters.slice(from).flatMap(({ numbering }) =>
      subjects
        .flatMap((positions) => positions[numbering.index] ?? [])
        .slice(0, 1)
        .map((at): ContinuityFinding => ({ kind: "ripple", ...at, fact_id: fact.id, message })),
    );
  };
}

function factFindings(
  { fact, chapter, successor }: EstablishedFact,
  ripples: ReturnType<typeof rippleFinder>,
): ContinuityFinding[] {
  const findings: ContinuityFinding[] = [];
  const after = ({ numbering }: Chapter): number => numbering.index + 1;
  const isCorrected = successor?.chapter === chapter;
  if (
    fact.quote &&
    !isCorrected &&
    (chapter.hasText || chapter.approval) &&
    !findQuotation(chapter.draft.text, fact.quote)
  ) {
    findings.push({
      kind: "unsupported",
      ...ofFact(fact, chapter),
      message: `The words that established ${stated(fact)} are no longer in the chapter.`,
    });
    findings.push(...ripples(fact, after(chapter), `which ${chapter.name} no longer says`));
  } else if (successor && fact.status !== "open") {
    findings.push(
      ...ripples(
        fact,
        after(successor.chapter),
        `which ${successor.chapter.name} replaces with ${stated(successor.fact)}`,
      ),
    );
  }
  if (successor && successor.chapter.numbering.index < chapter.numbering.index) {
    findings.push({
      kind: "out_of_order",
      ...ofFact(fact, chapter),
      message: `${stated(fact)} now comes after ${successor.chapter.name}, which replaces it.`,
    });
  }
  if (fact.status === "open" && !successor)
    findings.push({ kind: "open_setup", ...ofFact(fact, chapter), message: `${stated(fact)} has not been paid off.` });
  return findings;
}

function chapterFindings(chapter: Chapter, slips: Map<string, string>): ContinuityFinding[] {
  const { draft, label, approval } = chapter;
  const findings = markersIn(draft.text).map(
    ({ line, text }): ContinuityFinding => ({
      kind: "marker",
      chapter: label,
      line,
      quote: text,
      message: "A note is still in the text.",
    }),
  );
  for (const [word, meant] of slips) {
    const index = draft.text.includes(word) ? mentionFinder([word])(draft.text) : -1;
    if (index >= 0)
      findings.push({
        kind: "near_name",
        ...cite(chapter, index),
        message: `"${word}" may be a slip for ${meant}. If it is someone else, call add_character.`,
      });
  }
  if (approval && !chapter.isApproved) {
    const approved = chapter.approved?.text ?? "";
    const changed = [...draft.text.matchAll(/\S.*/g)].find(([line]) => !approved.includes(line));
    let index = changed?.index ?? 0;
    while (changed && approved.includes(draft.text.slice(changed.index, index + 40)) && index < draft.text.length)
      index += 40;
    findings.push({
      kind: "unreviewed_edit",
      chapter: label,
      ...(changed && cite(chapter, index)),
      message: "It has changed since it was approved.",
    });
  }
  return findings;
}

/** Reads the present files, approved or not. For one chapter, also what its own facts set off in later ones. */
export function checkContinuity(book: Book, only: Chapter | undefined): ContinuityFinding[] {
  const ripples = rippleFinder(book);
  const slips = misspelledNames(book);
  const orphans = book.facts.filter(({ chapter_id, status }) => status !== "dropped" && !book.byId(chapter_id));
  const own = new Set(book.facts.filter(({ chapter_id }) => chapter_id === only?.plan.id).map(({ id }) => id));
  return [
    ...listFacts(book).flatMap((established) => factFindings(established, ripples)),
    ...orphans.flatMap((fact) => ripples(fact, 0, "whose chapter has been removed")),
    ...(only ? [only] : book.chapters).flatMap((chapter) => chapterFindings(chapter, slips)),
  ]
    .filter(({ chapter, fact_id = "" }) => !only || chapter === only.label || own.has(fact_id))
    .sort((a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind));
}
