import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { Review } from "../folder/formats.ts";
import type { Next, NextArguments, Stage, Standing } from "../results/shared.ts";
import { isDismissed, listFindings, type ReviewerFinding } from "../revision/dismissals.ts";
import { agentName, EDITOR } from "../templates.ts";

const MAX_ROUNDS = 3;

/** A rename leaves a text what it was for its reviewers. */
export function listReviewsOf({ record }: Chapter, version: string): Review[] {
  const same = new Set([version]);
  for (const each of same) same.add(record.renamed_from?.[each] ?? each);
  return record.reviews.filter((review) => same.has(review.version));
}

/**
 * Each reviewer's verdict on one version. An objection stands until the author has dismissed all its findings: asking
 * again until the answer is yes must not pass for approval. A report that could not be read takes back an approval.
 */
export function verdictsOn(chapter: Chapter, version: string): Map<string, Review["verdict"]> {
  const verdicts = new Map<string, Review["verdict"]>();
  for (const review of listReviewsOf(chapter, version)) {
    const findings = review.verdict === "revise" ? listFindings(chapter, review) : [];
    const isOverruled = findings.length > 0 && findings.every((finding) => isDismissed(chapter, finding));
    if (verdicts.get(review.reviewer) !== "revise")
      verdicts.set(review.reviewer, isOverruled ? "approve" : review.verdict);
  }
  return verdicts;
}

/** Those that must still approve a version, in order. */
export function missingReviewers(book: Book, chapter: Chapter, version: string): string[] {
  const verdicts = verdictsOn(chapter, version);
  return [EDITOR, ...book.manifest.third_agents.map(agentName)].filter(
    (reviewer) => verdicts.get(reviewer) !== "approve",
  );
}

/** What each reviewer said of the last text that they read, since the last approval. */
export function openReviews({ record, approval }: Chapter): Review[] {
  const readable = record.reviews.slice(approval?.reviews).filter(({ verdict }) => verdict !== "unreadable");
  return readable.filter(
    ({ reviewer, version }) => readable.findLast((review) => review.reviewer === reviewer)?.version === version,
  );
}

export const isOpen = (chapter: Chapter, finding: ReviewerFinding): boolean =>
  !isDismissed(chapter, finding) && !chapter.record.answered?.includes(finding.id);

export const openFindings = (chapter: Chapter): ReviewerFinding[] =>
  openReviews(chapter)
    .flatMap((review) => listFindings(chapter, review))
    .filter((finding) => isOpen(chapter, finding));

export const listLiked = (chapter: Chapter): string[] => [
  ...new Set(openReviews(chapter).flatMap(({ liked = [] }) => liked)),
];

export const isAuthors = ({ hasProse, origin }: Chapter): boolean =>
  hasProse && (origin.by === "author" || origin.by === "import");

/** Derived from the files alone, so it cannot disagree with them. */
export function assessChapter(book: Book, chapter: Chapter): Standing {
  const { record, draft, origin } = chapter;
  const call = (stage: Stage, tool: string, more?: Pick<NextArguments, "agent">): Standing => ({
    stage,
    next_tool: tool,
    next_arguments: { book: book.name, chapter: chapter.label, ...more },
  });
  const halt = (stage: Stage, note: string): Standing => ({ stage, next_tool: null, note });
  const write = (stage: Stage): Standing => {
    if (chapter.plan.locked) return halt(stage, "It is locked against the writer. Unlock it with edit_chapter.");
    const isStartedAnew = !chapter.hasText && !record.versions.at(-1)?.beside;
    if (record.rounds < MAX_ROUNDS || isStartedAnew) return call(stage, "run_writer_agent");
    return halt(
      stage,
      "Three rounds have not brought approval. The author should decide: edit it, request_revision, or approve_chapter with force.",
    );
  };

  if (!chapter.hasText && chapter.approval)
    return halt("edited", 'Its file is empty or gone. edit_chapter with restore="approved" brings it back.');
  if (!chapter.hasProse && !chapter.isApproved)
    return record.started ? write("started") : call("planned", "start_chapter");
  const isRequested = book.openNotes(chapter).length > 0;
  if (chapter.isApproved && !isRequested) return { stage: "approved", next_tool: null };
  if (origin.partial) return write("partial");
  if (isRequested) return write("needs_revision");
  const verdicts = verdictsOn(chapter, draft.version);
  if ([...verdicts.values()].includes("revise")) {
    if (!isAuthors(chapter)) return write("needs_revision");
    return halt(
      "needs_revision",
      "This text is the author's, so the findings are theirs to answer: edit it, or hand it to the writer with request_revision.",
    );
  }

  const [reviewer] = missingReviewers(book, chapter, draft.version);
  if (!reviewer) return call("ready", "approve_chapter");
  const stage = reviewer !== EDITOR ? "in_review" : chapter.approval && isAuthors(chapter) ? "edited" : "drafted";
  const lastReviews = record.reviews
    .filter((review) => review.reviewer === reviewer && review.version === draft.version)
    .slice(-MAX_ROUNDS);
  if (lastReviews.filter(({ verdict }) => verdict === "unreadable").length === MAX_ROUNDS) {
    return halt(
      stage,
      `Three reports by ${reviewer} were unreadable. The author should decide: try another model, or approve_chapter with force.`,
    );
  }
  return reviewer === EDITOR ? call(stage, "run_editor_review") : call(stage, "run_third_agent", { agent: reviewer });
}

/** The call to make, for an error. */
export function formatAdvice({ next_tool, next_arguments, note }: Next): string | undefined {
  if (!next_tool) return note;
  const { book: _, ...rest } = next_arguments ?? {};
  return `Call ${next_tool} with ${Object.entries(rest)
    .map(([name, value]) => `${name} ${value}`)
    .join(" and ")}.`;
}
