import { findQuotation, lineAt, sentenceAt } from "../../../lib/text/quotation.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import { splitWords } from "../../../lib/text/words.ts";
import { markersIn } from "../chapters/markers.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { Fact } from "../folder/formats.ts";
import { type ContinuityFinding, FINDING_KINDS } from "../results/bible.ts";
import { identifyFinding, isDismissed } from "../revision/dismissals.ts";
import { findChangesTo, findSwaps } from "./changes.ts";
import { mentionFinder } from "./entries.ts";
import { citeChapter, type EstablishedFact, listFacts } from "./facts.ts";
import { misspelledNames } from "./names.ts";
import { type Cause, describeWhole, RippleFinder } from "./ripples.ts";

const QUOTE_TOKENS = 60;

/** A finding, with the chapter that it is in and the one that set it off. */
interface Found extends Omit<ContinuityFinding, "id" | "chapter" | "from_chapter"> {
  chapter: Chapter;
  source?: Chapter | undefined;
  /** Tells it from others of its kind with the same quotation. */
  about?: string;
  score?: number;
}

export const stated = ({ fact }: Fact): string => `"${shorten(fact, QUOTE_TOKENS)}"`;
const ofFact = (fact: Fact, chapter: Chapter): Pick<Found, "chapter" | "fact_id" | "quote"> => ({
  chapter,
  fact_id: fact.id,
  quote: fact.quote && shorten(fact.quote, QUOTE_TOKENS),
});
const cite = (chapter: Chapter, index: number): Pick<Found, "chapter" | "line" | "quote"> => ({
  chapter,
  line: lineAt(chapter.draft.text, index),
  quote: sentenceAt(chapter.draft.text, index),
});
const isAfter =
  ({ numbering }: Chapter): Cause["covers"] =>
  (other) =>
    other.numbering.index > numbering.index;

function findRipples(
  finder: RippleFinder,
  cause: Cause,
  about: Pick<Found, "source" | "fact_id" | "about" | "message">,
): Found[] {
  return finder
    .find(cause)
    .map(({ chapter, offset, score }) => ({ kind: "ripple", ...cite(chapter, offset), score, ...about }));
}

function ripplesOfFact(
  finder: RippleFinder,
  fact: Fact,
  { changes, covers }: Pick<Cause, "changes" | "covers">,
  { source, why }: { source?: Chapter; why: string },
): Found[] {
  const cause = {
    changes: changes.length > 0 ? changes : describeWhole(fact),
    related: `${fact.fact} ${fact.quote ?? ""}`,
    subjects: finder.listSubjects(fact),
    covers,
  };
  return findRipples(finder, cause, { source, fact_id: fact.id, message: `This touches on ${stated(fact)}, ${why}.` });
}

/** What a fact said that the one that replaces it does not. */
function listDroppedWords(fact: Fact, successor: Fact): Cause["changes"] {
  const kept = new Set(splitWords(successor.fact.toLowerCase()));
  const words = splitWords(fact.fact);
  const around = (start: number, end?: number): string => words.slice(start, end).join(" ");
  return words.flatMap((old, at) =>
    kept.has(old.toLowerCase()) ? [] : { old, lead: around(0, at), tail: around(at + 1) },
  );
}

function factFindings(established: EstablishedFact, finder: RippleFinder): Found[] {
  const { fact, chapter, successor, from, order } = established;
  const findings: Found[] = [];
  const isCorrected = successor?.chapter === chapter;
  if (
    fact.quote &&
    !isCorrected &&
    (chapter.hasText || chapter.approval) &&
    !findQuotation(chapter.draft.text, fact.quote)
  ) {
    const message = `The words that established ${stated(fact)} are no longer in the chapter.`;
    const changes = findChangesTo(chapter, fact.quote).filter(({ old }) => old.trim());
    const why = `which ${citeChapter(established)} no longer says`;
    if (from) return ripplesOfFact(finder, fact, { changes, covers: () => true }, { why });
    findings.push(
      { kind: "unsupported", ...ofFact(fact, chapter), message },
      ...ripplesOfFact(finder, fact, { changes, covers: isAfter(chapter) }, { source: chapter, why }),
    );
  } else if (successor && fact.status !== "open") {
    const cause = { changes: listDroppedWords(fact, successor.fact), covers: isAfter(successor.chapter) };
    const why = `which ${successor.chapter.name} replaces with ${stated(successor.fact)}`;
    findings.push(...ripplesOfFact(finder, fact, cause, { source: from ? undefined : chapter, why }));
  }
  if (successor && successor.order < order) {
    findings.push({
      kind: "out_of_order",
      ...ofFact(fact, chapter),
      message: `${stated(fact)} now comes after ${successor.chapter.name}, which replaces it.`,
    });
  }
  if (fact.status === "open" && !successor && !from)
    findings.push({ kind: "open_setup", ...ofFact(fact, chapter), message: `${stated(fact)} has not been paid off.` });
  return findings;
}

/** A changed name or number matters wherever the old one still stands, in earlier chapters too. */
function ripplesOfSwaps(source: Chapter, finder: RippleFinder): Found[] {
  return findSwaps(source, finder.isName).flatMap((swap) => {
    const subjects = finder.listSubjects({ about: [], fact: swap.setting.replaceAll(swap.old, "") });
    const message = `This has "${swap.old}", which ${source.name} has changed to "${swap.now}".`;
    return findRipples(
      finder,
      { changes: [swap], related: "", subjects, isEverywhere: finder.isNewIn(source, swap.now), covers: () => true },
      { source, about: swap.old, message },
    );
  });
}

function chapterFindings(chapter: Chapter, slips: Map<string, string>): Found[] {
  const { draft, approval } = chapter;
  const findings = markersIn(draft.text).map(
    ({ line, text }): Found => ({
      kind: "marker",
      chapter,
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
        about: word,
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
      chapter,
      about: draft.version,
      ...(changed && cite(chapter, index)),
      message: "It has changed since it was approved.",
    });
  }
  return findings;
}

/** Reads the present files, approved or not. For one chapter, also what its own changes set off in others. */
export function checkContinuity(book: Book, only: Chapter | undefined): ContinuityFinding[] {
  const finder = new RippleFinder(book);
  const slips = misspelledNames(book);
  const orphans = book.facts.filter(({ chapter_id, status }) => status !== "dropped" && !book.byId(chapter_id));
  const ofFacts = [
    ...listFacts(book).flatMap((established) => factFindings(established, finder)),
    ...orphans.flatMap((fact) =>
      ripplesOfFact(finder, fact, { changes: [], covers: () => true }, { why: "whose chapter has been removed" }),
    ),
  ];
  const namePlace = ({ source, chapter, line }: Found): string => `${source?.label} ${chapter.label} ${line}`;
  const told = new Set(ofFacts.map(namePlace));
  const found = [
    ...ofFacts,
    ...book.chapters
      .flatMap((chapter) => ripplesOfSwaps(chapter, finder))
      .filter((ripple) => !told.has(namePlace(ripple))),
    ...(only ? [only] : book.chapters).flatMap((chapter) => chapterFindings(chapter, slips)),
  ];
  return found
    .filter(({ chapter, source }) => !only || chapter === only || source === only)
    .sort((a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind) || (b.score ?? 0) - (a.score ?? 0))
    .flatMap(({ chapter, source, about, score: _, ...finding }) => {
      const id = identifyFinding(chapter, finding.kind, finding.fact_id, about, finding.quote);
      if (isDismissed(chapter, { id, problem: finding.message })) return [];
      return { id, ...finding, chapter: chapter.label, from_chapter: source?.label };
    });
}
