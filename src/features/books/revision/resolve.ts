import { InputError } from "../../../lib/errors.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { checkContinuity } from "../bible/continuity.ts";
import { applyEdits, type Edit, isIntact, shiftSpan } from "../chapters/alignment.ts";
import { holdsProse } from "../chapters/prose.ts";
import { applyTidily } from "../chapters/spacing.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import { assessChapter, openFindings } from "../pipeline/stage.ts";
import type { Resolution } from "../results/revision.ts";
import { locateMarks, type Mark, moveMark, readPlace } from "./anchors.ts";
import { dismiss, listDismissals, listFindings, type Remark, reopen } from "./dismissals.ts";
import { honourKept } from "./kept.ts";
import { collides, type Narrowing, narrow, type PlacedSuggestion, placeSuggestions } from "./suggestions.ts";

export const ACTIONS = ["accept", "reject", "dismiss", "reopen"] as const;
const MAX_LISTED = 200;

export interface Resolving extends Narrowing {
  id: string[];
  action: (typeof ACTIONS)[number];
}

export interface PlacedFinding extends Remark {
  chapter: Chapter;
}

interface Outcome {
  done: { id: string; chapter: Chapter | undefined }[];
  skipped: { id: string; reason: string }[];
}

/** The reviewers' and those of `check_continuity`. */
export function listOpenFindings(book: Book, wanted?: string[]): PlacedFinding[] {
  const reviewers = book.chapters.flatMap((chapter) =>
    openFindings(chapter).map((finding) => ({ ...finding, chapter })),
  );
  if (wanted?.every((id) => reviewers.some((finding) => finding.id === id))) return reviewers;
  const continuity = checkContinuity(book, undefined).map(({ id, chapter, quote, message }) => ({
    id,
    quote,
    problem: message,
    chapter: book.chapter(String(chapter)),
  }));
  return [...reviewers, ...continuity];
}

function findObstacle(placed: PlacedSuggestion, taken: PlacedSuggestion[], kept: Mark[]): string | undefined {
  const { suggestion, place } = placed;
  if (suggestion.after === undefined) return undefined;
  if (!place) return "Its passage is gone, or has been changed.";
  const rival = taken.find((other) => collides(placed, other));
  if (rival) return `It overlaps ${rival.suggestion.id}, which was accepted.`;
  const { text } = applyEdits(place.chapter.draft.text, [{ ...place, text: suggestion.after }]);
  const words = kept.filter((mark) => mark.place.chapter === place.chapter).map((mark) => readPlace(mark.place));
  const [broken] = honourKept(text, words).broken;
  return broken && `It changes the kept passage ${broken}. Release that with keep_passage first.`;
}

/** An insertion beside a deletion needs the space that went with that. */
function restoreSpace({ anchor, place: { start, end } }: Mark, edits: Edit[], spaces: Edit[]): void {
  if (typeof anchor.after !== "string" || start !== end) return;
  const deletion = edits.find((edit) => !edit.text && (edit.start === start || edit.end === start));
  if (spaces.some((space) => space.start === deletion?.end)) anchor.after = `${anchor.after.trimEnd()} `;
  if (spaces.some((space) => space.end === deletion?.start)) anchor.after = ` ${String(anchor.after).trimStart()}`;
}

function applyAccepted(book: Book, chapter: Chapter, accepted: PlacedSuggestion[], marks: Mark[]): void {
  const edits = accepted.flatMap(({ suggestion: { after }, place }) =>
    place?.chapter === chapter && after !== undefined ? { ...place, text: after } : [],
  );
  if (edits.length === 0) return;
  const { text, hunks, spaces } = applyTidily(chapter.draft.text, edits);
  if (!holdsProse(text))
    throw new InputError(`That would leave ${chapter.name} empty.`, {
      next: "To take it out of the book, call edit_chapter with remove.",
    });
  chapter.amend(text, "suggestion");
  for (const mark of marks.filter(({ place }) => place.chapter === chapter)) {
    // A comment stays on what its words have become. A change that rested on them is gone.
    const isChange = mark.anchor.after !== undefined;
    if (mark.anchor.status === "open") restoreSpace(mark, edits, spaces);
    if (mark.anchor.status !== "accepted" && (!isChange || isIntact(hunks, mark.place)))
      moveMark(book, mark, { chapter, ...shiftSpan(hunks, mark.place) });
  }
}

function accept(book: Book, chosen: PlacedSuggestion[], outcome: Outcome): void {
  const marks = locateMarks(book);
  const kept = marks.filter(({ anchor }) => book.keptPassages.includes(anchor));
  const taken: PlacedSuggestion[] = [];
  for (const placed of chosen) {
    if (placed.suggestion.status !== "open") continue;
    const { move } = placed.suggestion;
    const halves = move ? chosen.filter(({ suggestion }) => suggestion.move === move) : [placed];
    const reason = halves.map((half) => findObstacle(half, taken, kept)).find(Boolean);
    if (reason) outcome.skipped.push({ id: placed.suggestion.id, reason });
    for (const half of reason ? [] : halves) {
      const { suggestion, chapter } = half;
      suggestion.status = "accepted";
      taken.push(half);
      outcome.done.push({ id: suggestion.id, chapter });
      if (suggestion.finding && chapter)
        chapter.record.answered = [...(chapter.record.answered ?? []), suggestion.finding];
    }
  }
  for (const chapter of book.chapters) applyAccepted(book, chapter, taken, marks);
}

/** Rejecting the answer to a finding dismisses the finding, or the writer would answer it again. */
function turnOver(chosen: PlacedSuggestion[], status: "open" | "rejected", outcome: Outcome): void {
  for (const { suggestion, chapter } of chosen) {
    suggestion.status = status;
    outcome.done.push({ id: suggestion.id, chapter });
    if (!chapter || !suggestion.finding) continue;
    const all = chapter.record.reviews.flatMap((review) => listFindings(chapter, review));
    const finding = all.find(({ id }) => id === suggestion.finding);
    if (status === "open") reopen(chapter, suggestion.finding);
    else if (finding) dismiss(chapter, finding);
  }
}

function resolveFindings(book: Book, input: Resolving, wanted: string[] | undefined, outcome: Outcome): void {
  const isReopening = input.action === "reopen";
  const findings: PlacedFinding[] = isReopening
    ? book.chapters.flatMap((chapter) => listDismissals(chapter).map((dismissal) => ({ ...dismissal, chapter })))
    : listOpenFindings(book, wanted);
  const only = input.chapter ? book.chapter(input.chapter) : undefined;
  for (const finding of findings) {
    const { id, chapter, reviewer } = finding;
    if (wanted?.includes(id) === false || (only && chapter !== only) || (input.author && reviewer !== input.author))
      continue;
    if (input.action === "accept")
      outcome.skipped.push({ id, reason: "It is a finding. revise_passage makes a suggestion of it." });
    else {
      if (isReopening) reopen(chapter, id);
      else dismiss(chapter, finding);
      outcome.done.push({ id, chapter });
    }
  }
}

function explainMiss(book: Book, id: string, { action }: Resolving): string {
  const status = book.suggestions.find((suggestion) => suggestion.id === id)?.status;
  if (status === undefined)
    return `No ${action === "reopen" ? "dismissed" : "open"} suggestion or finding has this id.`;
  const isResolvable = status === (action === "reopen" ? "rejected" : "open");
  return isResolvable ? "It is of another chapter or author." : `It is ${status} already.`;
}

export function resolveSuggestions(book: Book, input: Resolving): Resolution {
  const { action } = input;
  const ids = [...new Set(input.id.map((id) => id.toLowerCase()))];
  const isAll = ids.includes("all");
  const candidates = placeSuggestions(book, action === "reopen" ? "rejected" : "open");
  // "all" means suggestions to `accept` and `reject`, and findings to `dismiss`.
  const named = narrow(book, candidates, input).filter(({ suggestion }) =>
    isAll ? action !== "dismiss" : ids.includes(suggestion.id),
  );
  const moves = new Set(named.flatMap(({ suggestion }) => suggestion.move ?? []));
  const isNamed = new Set(named);
  const chosen = candidates.filter((placed) => isNamed.has(placed) || moves.has(placed.suggestion.move ?? ""));

  const outcome: Outcome = { done: [], skipped: [] };
  const others = ids.filter((id) => !book.suggestions.some((suggestion) => suggestion.id === id));
  if (isAll ? action === "dismiss" || action === "reopen" : others.length > 0)
    resolveFindings(book, input, isAll ? undefined : others, outcome);
  if (action === "accept") accept(book, chosen, outcome);
  else turnOver(chosen, action === "reopen" ? "open" : "rejected", outcome);

  const { done, skipped } = outcome;
  for (const id of isAll ? [] : ids)
    if (![...done, ...skipped].some((each) => each.id === id))
      skipped.push({ id, reason: explainMiss(book, id, input) });
  if (!isAll && done.length === 0)
    throw new InputError(
      `Nothing was changed. ${skipped
        .slice(0, 5)
        .map(({ id, reason }) => `${id}: ${reason}`)
        .join(" ")}`,
      {
        next: "See list_suggestions.",
      },
    );
  const chapters = book.chapters.filter((chapter) => done.some((each) => each.chapter === chapter));
  return {
    action,
    count: done.length,
    resolved: done.slice(0, MAX_LISTED).map(({ id }) => id),
    skipped: omitEmpty(skipped.slice(0, MAX_LISTED)),
    chapters: chapters
      .slice(0, MAX_LISTED)
      .map((chapter) => ({ chapter: chapter.label, stage: assessChapter(book, chapter).stage })),
    open: book.suggestions.filter(({ status }) => status === "open").length,
  };
}
