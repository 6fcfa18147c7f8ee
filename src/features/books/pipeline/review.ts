import * as z from "zod";
import { pack } from "../../../context/pack.ts";
import { InputError } from "../../../lib/errors.ts";
import { findQuotation, lineAt } from "../../../lib/text/quotation.ts";
import { countJsonTokens, countTokens, shorten } from "../../../lib/text/tokens.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { listUnquoted, recordStatedFacts } from "../bible/stated-facts.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter, Prose } from "../folder/chapter.ts";
import { hashContent } from "../folder/commit.ts";
import type { Finding, Review } from "../folder/formats.ts";
import type { Library } from "../library.ts";
import type { FinishedReview } from "../results/pipeline.ts";
import { listFindings } from "../revision/dismissals.ts";
import { EDITOR, findAgent, template } from "../templates.ts";
import { bookLine, describeRulings, gatherBackground, readBrief, splitParagraphs } from "./briefing.ts";
import { type Dossier, tagged } from "./dossier.ts";
import { ReviewMeta, splitMeta } from "./meta.ts";
import { assessChapter, formatAdvice, isOpen, openFindings, verdictsOn } from "./stage.ts";
import type { Begun, Outcome, Step } from "./step.ts";
import { chapterStill, findingLine } from "./writer.ts";

const OUTPUT_TOKENS = 8192;
const FINDINGS_TOKENS = 8000;
const FIELD_TOKENS = 300;
const MAX_LIKED = 8;
const MAX_FINDINGS = 200;

const reportPath = ({ stem }: Chapter, reviewer: string): string => `reports/${stem}-${reviewer}`;

function locate({ text }: Prose, { quote, problem, fix }: Finding): Finding {
  const span = quote ? findQuotation(text, quote) : undefined;
  return {
    quote: quote && shorten(quote, FIELD_TOKENS),
    problem: shorten(problem, FIELD_TOKENS),
    fix: fix && shorten(fix, FIELD_TOKENS),
    line: span && lineAt(text, span.start),
    quote_not_found: quote && !span ? true : undefined,
  };
}

function parseReview(reviewer: string, prose: Prose, { text, model, isTruncated }: Outcome): Review {
  // In a report that was cut off, the last whole block is not the last block.
  const report = splitMeta(text);
  const meta = isTruncated ? undefined : ReviewMeta.safeParse(report.meta).data;
  // The editor is asked to begin with what works.
  const opening =
    reviewer === EDITOR
      ? splitParagraphs(report.prose)
          .filter((paragraph) => !/^#.*$/.test(paragraph.trim()))
          .slice(0, 1)
      : [];
  const liked = (meta?.liked.length ? meta.liked : opening)
    .slice(0, MAX_LIKED)
    .map((praise) => shorten(praise.trim(), FIELD_TOKENS));
  return {
    reviewer,
    version: prose.version,
    at: new Date().toISOString(),
    model,
    verdict: meta?.verdict ?? "unreadable",
    findings: (meta?.findings ?? []).slice(0, MAX_FINDINGS).map((finding) => locate(prose, finding)),
    facts: reviewer === EDITOR ? (meta?.facts ?? []).slice(0, MAX_FINDINGS) : [],
    liked: omitEmpty(liked),
    report: hashContent(text),
  };
}

function buildDossier(book: Book, chapter: Chapter, library: Library, reviewer: string): Dossier {
  const { text } = chapter.draft;
  const role = reviewer === EDITOR ? template(book.folder, EDITOR) : findAgent(book.folder, reviewer).instructions;
  const earlier = openFindings(chapter)
    .filter((finding) => finding.reviewer === reviewer)
    .map((finding) => findingLine(finding, reviewer));
  const asked = book.notes
    .filter(({ chapter_id }) => chapter_id === chapter.plan.id)
    .slice(-3)
    .map(({ notes }) => `- ${notes}`);
  return {
    instructions: [
      role,
      template(book.folder, "report"),
      reviewer === EDITOR ? template(book.folder, "report-facts") : "",
    ]
      .filter(Boolean)
      .join("\n\n"),
    parts: gatherBackground(book, chapter, library, text, { hasIds: reviewer === EDITOR }),
    task: `${tagged("brief", readBrief(book, chapter))}${tagged("author_notes", asked.join("\n"))}${tagged("your_last_findings", earlier.join("\n"))}${describeRulings(book, chapter)}${tagged("chapter", text)}${bookLine(book)} Review the chapter, and end with the meta block.`,
    chapterTokens: countTokens(text),
  };
}

function refuseOutOfTurn(book: Book, chapter: Chapter, reviewer: string): void {
  const next = formatAdvice(assessChapter(book, chapter));
  if (!chapter.hasProse)
    throw new InputError(`${chapter.name} has no draft to review.`, {
      next: `Call run_writer_agent with chapter ${chapter.label}.`,
    });
  if (chapter.origin.partial && !chapter.isApproved)
    throw new InputError(`The draft of ${chapter.name} is unfinished.`, { next });
  const editors = verdictsOn(chapter, chapter.draft.version).get(EDITOR);
  if (reviewer !== EDITOR && (editors ?? "unreadable") === "unreadable") {
    throw new InputError(`The editor has not reviewed the present text of ${chapter.name}.`, {
      next: `Call run_editor_review with chapter ${chapter.label}.`,
    });
  }
}

function warnOfReview(chapter: Chapter, { reviewer, version, verdict }: Review): string | undefined {
  if (chapter.draft.version !== version)
    return "The chapter was edited meanwhile, so this review is of an earlier version.";
  if (verdict === "unreadable")
    return "The report does not end with a whole meta block that holds a verdict. It is kept.";
  if (verdict === "revise" || verdictsOn(chapter, version).get(reviewer) !== "revise") return undefined;
  return "An earlier review of this same text said revise, and that stands. Change the text, dismiss its findings with resolve_suggestion, or approve_chapter with force.";
}

/** The editor's review, or with an `agent` a third pass. */
export function reviewStep(library: Library, typed: string, agent?: string): Step<FinishedReview> {
  return {
    tool: agent ? "run_third_agent" : "run_editor_review",
    job: agent ? "third_pass" : EDITOR,
    begin(book): Begun<FinishedReview> {
      const begunOn = book.chapter(typed);
      const reviewer = agent ? findAgent(book.folder, agent).name : EDITOR;
      refuseOutOfTurn(book, begunOn, reviewer);
      // Found out before a model is paid.
      book.folder.readJson(`${reportPath(begunOn, reviewer)}-meta.json`, z.unknown());
      begunOn.keepDraft();
      const { draft } = begunOn;
      return {
        version: draft.version,
        arguments: { chapter: begunOn.label, agent: agent && reviewer },
        outputTokens: OUTPUT_TOKENS,
        dossier: () => buildDossier(book, begunOn, library, reviewer),
        finish(now, outcome): FinishedReview {
          const chapter = chapterStill(now, begunOn);
          const review = parseReview(reviewer, draft, outcome);
          const path = `${reportPath(chapter, reviewer)}.md`;
          const kept = `history/reports/${review.report}.md`;
          chapter.record.reviews.push(review);
          if (!now.folder.has(kept)) now.folder.write(kept, outcome.text);
          now.folder.generate(path, outcome.text);
          now.folder.generateJson(`${reportPath(chapter, reviewer)}-meta.json`, review);

          const isCurrent = chapter.draft.version === draft.version;
          const isAnswer =
            isCurrent && reviewer === EDITOR && verdictsOn(chapter, draft.version).get(EDITOR) === "approve";
          // The author may have answered their own request by hand.
          for (const note of isAnswer ? now.openNotes(chapter) : [])
            if (note.version && note.version !== draft.version) note.status = "done";
          const raised = listFindings(chapter, review).filter((finding) => isOpen(chapter, finding));
          const shown = raised.map(({ reviewer: _, ...finding }) => finding);
          const { kept: findings, omitted } = pack(shown, FINDINGS_TOKENS, countJsonTokens);
          return {
            status: "done",
            chapter: chapter.label,
            verdict: review.verdict,
            findings,
            omitted: omitted || undefined,
            path: now.folder.absolute(path),
            facts_recorded: isCurrent && chapter.isApproved ? recordStatedFacts(now, chapter, review.facts) : undefined,
            facts_left_out: isCurrent ? listUnquoted(chapter, review.facts) : undefined,
            dismissed: review.findings.length - raised.length || undefined,
            warning: warnOfReview(chapter, review),
            ...assessChapter(now, chapter),
          };
        },
      };
    },
  };
}
