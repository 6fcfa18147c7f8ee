import { InputError } from "../../../lib/errors.ts";
import { listUnquoted, recordStatedFacts } from "../bible/stated-facts.ts";
import { changedWords, differences } from "../chapters/differences.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { ApprovalRow, ApprovedChapter, RequestedRevision } from "../results/pipeline.ts";
import type { Standing } from "../results/shared.ts";
import { EDITOR } from "../templates.ts";
import { assessChapter, formatAdvice, listReviewsOf, missingReviewers, openReviews, verdictsOn } from "./stage.ts";

const MAX_MINOR_WORDS = 50;

export interface Approving {
  force: boolean;
  minor_edit: boolean;
}

export function requestRevision(book: Book, chapter: Chapter, notes: string): RequestedRevision {
  chapter.keepDraft();
  chapter.record.rounds = 0;
  if (!book.openNotes(chapter).some((note) => note.notes === notes)) {
    const { label, plan, draft } = chapter;
    book.notes.push({
      chapter: label,
      chapter_id: plan.id,
      notes,
      status: "open",
      at: new Date().toISOString(),
      version: draft.version,
    });
  }
  return { chapter: chapter.label, ...assessChapter(book, chapter) };
}

/** The version whose reviews a minor edit carries. Edits are measured from it together, so small ones cannot add up. */
function minorEditBase(book: Book, chapter: Chapter, standing: Standing): string {
  const refuse = (cause: string): InputError =>
    new InputError(`${chapter.name} ${cause}`, { next: formatAdvice(standing) });
  const objection = openReviews(chapter).find(
    ({ reviewer, version }) => verdictsOn(chapter, version).get(reviewer) === "revise",
  );
  if (objection || standing.stage === "needs_revision")
    throw refuse("has been sent back for revision, which minor_edit never clears.");
  const { approval, record } = chapter;
  const reviewed = record.reviews
    .slice(approval?.reviews)
    .findLast(({ version }) => missingReviewers(book, chapter, version).length === 0);
  const base = reviewed?.version ?? approval?.from ?? approval?.version;
  if (!base || standing.stage === "partial")
    throw refuse("has no approved or fully reviewed text that this is an edit of.");
  const words = changedWords(differences(chapter.prose(base).text, chapter.draft.text));
  if (words > MAX_MINOR_WORDS)
    throw refuse(`differs by ${words} words from the reviewed text, and minor_edit allows ${MAX_MINOR_WORDS}.`);
  return base;
}

function refusal(book: Book, chapter: Chapter, standing: Standing): InputError {
  const missing = missingReviewers(book, chapter, chapter.draft.version).join(", ");
  const causes: Partial<Record<Standing["stage"], string>> = {
    partial: "is unfinished, so only force can approve it",
    needs_revision: "needs revision",
  };
  return new InputError(
    `${chapter.name} ${causes[standing.stage] ?? `still needs approval of its present text by: ${missing}`}.`,
    { next: formatAdvice(standing) },
  );
}

export function approveChapter(book: Book, chapter: Chapter, { force, minor_edit }: Approving): ApprovedChapter {
  const standing = assessChapter(book, chapter);
  if (!chapter.hasProse && standing.stage !== "approved")
    throw new InputError(
      `${chapter.name} has ${chapter.hasText ? "only a heading, and no prose" : "no text"} to approve.`,
      { next: formatAdvice(standing) },
    );
  if (standing.stage === "approved") return { chapter: chapter.label, stage: "approved", unchanged: true };
  const how = standing.stage === "ready" ? "reviewed" : force ? "forced" : minor_edit ? "minor_edit" : undefined;
  if (!how) throw refusal(book, chapter, standing);
  const base = how === "minor_edit" ? minorEditBase(book, chapter, standing) : undefined;
  chapter.approve(how, base);
  for (const note of book.openNotes(chapter)) note.status = "done";
  const editors = listReviewsOf(chapter, base ?? chapter.draft.version).findLast(
    ({ reviewer, verdict }) => reviewer === EDITOR && verdict !== "unreadable",
  );
  return {
    chapter: chapter.label,
    stage: "approved",
    forced: how === "forced" || undefined,
    minor_edit: how === "minor_edit" || undefined,
    facts_recorded: recordStatedFacts(book, chapter, editors?.facts ?? []) || undefined,
    facts_left_out: listUnquoted(chapter, editors?.facts ?? []),
  };
}

/** One chapter's refusal does not stop the others. */
export function approveAll(book: Book, approving: Approving): ApprovalRow[] {
  return book.chapters
    .filter(({ hasText }) => hasText)
    .map((chapter): ApprovalRow => {
      try {
        return approveChapter(book, chapter, approving);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        return {
          chapter: chapter.label,
          stage: assessChapter(book, chapter).stage,
          refused: `${error.message} ${error.next ?? ""}`.trim(),
        };
      }
    });
}
