import { findLineStart, findQuotation, type Span } from "../../../lib/text/quotation.ts";
import { checkContinuity } from "../bible/continuity.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, type Prose, wordsIn } from "../folder/chapter.ts";
import type { Dismissal, RevisionNote, Version } from "../folder/formats.ts";
import { assessChapter, listReviewsOf, openFindings } from "../pipeline/stage.ts";
import type { ContinuityFinding } from "../results/bible.ts";
import type { ShownSuggestion } from "../results/revision.ts";
import type { Stage } from "../results/shared.ts";
import { listDismissals, listFindings, type ReviewerFinding } from "../revision/dismissals.ts";
import { listKept } from "../revision/kept.ts";
import { placeSuggestions, showSuggestion } from "../revision/suggestions.ts";
import { findVersion } from "./editing.ts";

/** A reviewer's finding or one of continuity. It has no span if its words are not in the text. */
export interface ProofFinding {
  id: string;
  by: string;
  problem: string;
  fix?: string | undefined;
  quote: string | undefined;
  fromChapter?: number | string | undefined;
  span: Span | undefined;
}

export type ProofSuggestion = ShownSuggestion & { span: Span | undefined };

export interface ChapterName {
  chapter: number | string;
  title: string;
}

/** A chapter whole, with all that waits for its author marked at its place. */
export interface Proof extends ChapterName, Prose {
  /** Unlike its number, this names it still when a form is sent. */
  id: string;
  words: number;
  stage: Stage;
  isDraft: boolean;
  previous: ChapterName | undefined;
  next: ChapterName | undefined;
  notes: RevisionNote[];
  findings: ProofFinding[];
  /** What this chapter's changes have set off in others. */
  ripples: ContinuityFinding[];
  dismissed: Dismissal[];
  suggestions: ProofSuggestion[];
  kept: Span[];
  versions: (Version & { number: number; isApproved: boolean })[];
}

const nameChapter = ({ label, plan }: Chapter): ChapterName => ({ chapter: label, title: plan.title });

/** Looks from the line that is given, since the same words may also stand earlier. */
export function findPlace(text: string, quote: string | undefined, line = 1): Span | undefined {
  if (!quote) return undefined;
  const skipped = findLineStart(text, line);
  const found = findQuotation(text.slice(skipped), quote);
  return found ? { start: found.start + skipped, end: found.end + skipped } : findQuotation(text, quote);
}

function placeReviewed(text: string, { id, reviewer, problem, fix, quote, line }: ReviewerFinding): ProofFinding {
  return { id, by: reviewer, problem, fix, quote, span: findPlace(text, quote, line) };
}

type Marks = Pick<Proof, "notes" | "findings" | "ripples" | "dismissed" | "suggestions" | "kept">;

function markDraft(book: Book, chapter: Chapter): Marks {
  const { text } = chapter.draft;
  const continuity = checkContinuity(book, chapter).filter(({ kind }) => kind !== "unreviewed_edit");
  const own = continuity
    .filter((finding) => finding.chapter === chapter.label)
    .map(({ id, kind, message, quote, line, from_chapter }): ProofFinding => {
      return { id, by: kind, problem: message, quote, fromChapter: from_chapter, span: findPlace(text, quote, line) };
    });
  const placed = placeSuggestions(book);
  return {
    notes: book.openNotes(chapter),
    findings: [...openFindings(chapter).map((finding) => placeReviewed(text, finding)), ...own],
    ripples: continuity.filter((finding) => finding.chapter !== chapter.label),
    dismissed: listDismissals(chapter),
    suggestions: placed
      .filter((each) => each.chapter === chapter)
      .map((each) => ({ ...showSuggestion(each, placed), after: each.suggestion.after, span: each.place })),
    kept: listKept(book, chapter).map(({ place }) => place),
  };
}

function markVersion(chapter: Chapter, { text, version }: Prose): Marks {
  const findings = listReviewsOf(chapter, version)
    .flatMap((review) => listFindings(chapter, review))
    .map((finding) => placeReviewed(text, finding));
  return { findings, notes: [], ripples: [], dismissed: [], suggestions: [], kept: [] };
}

/** Of the draft, or of the version that is named, with what its reviewers found. */
export function readProof(book: Book, chapter: Chapter, typed: string | undefined): Proof {
  chapter.keepDraft();
  const prose = typed ? chapter.prose(findVersion(chapter, typed).version) : chapter.draft;
  const [previous, next] = [-1, 1].map((step) => book.chapters[chapter.numbering.index + step]);
  const isDraft = prose.version === chapter.draft.version;
  return {
    ...nameChapter(chapter),
    ...prose,
    id: chapter.plan.id,
    words: wordsIn(prose),
    stage: assessChapter(book, chapter).stage,
    isDraft,
    previous: previous && nameChapter(previous),
    next: next && nameChapter(next),
    ...(isDraft ? markDraft(book, chapter) : markVersion(chapter, prose)),
    versions: chapter.record.versions.map((version, index) => ({
      ...version,
      number: index + 1,
      isApproved: version.version === chapter.approval?.version,
    })),
  };
}
