import { findQuotation, keepLetters, widenToSentences } from "../../../lib/text/quotation.ts";
import { derivedId, shortId } from "../../../storage/log/entry.ts";
import { sliceSpan } from "../chapters/alignment.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { Dismissal, Finding, Review } from "../folder/formats.ts";

export type Remark = Pick<Dismissal, "id" | "problem" | "quote" | "reviewer">;
export type ReviewerFinding = Finding & { id: string; reviewer: string };

/** Derived, so that the same finding has the same id each time that it is worked out. */
export const identifyFinding = (chapter: Chapter, ...parts: unknown[]): string =>
  shortId(derivedId("finding", chapter.plan.id, ...parts));

export const listFindings = (chapter: Chapter, { reviewer, findings, report }: Review): ReviewerFinding[] =>
  findings.map((finding, index) => ({ id: identifyFinding(chapter, reviewer, report, index), reviewer, ...finding }));

/** Those whose text has not changed since. */
export function listDismissals({ record, draft }: Chapter): Dismissal[] {
  return (record.dismissed ?? []).filter(({ sentence, version }) =>
    sentence ? draft.text.includes(sentence) : version === draft.version,
  );
}

function isSameRemark(dismissal: Dismissal, { id, quote, problem, reviewer }: Remark): boolean {
  if (dismissal.id === id) return true;
  if (!reviewer || !dismissal.reviewer) return false;
  const [known, raised] = [keepLetters(dismissal.quote ?? ""), keepLetters(quote ?? "")];
  if (!known || !raised) return known === raised && keepLetters(dismissal.problem) === keepLetters(problem);
  // A few words of a long quotation may have a fault of their own.
  const [shorter = "", longer = ""] = [known, raised].sort((a, b) => a.length - b.length);
  return longer.includes(shorter) && (2 * shorter.length >= longer.length || dismissal.problem === problem);
}

export const isDismissed = (chapter: Chapter, remark: Remark): boolean =>
  listDismissals(chapter).some((dismissal) => isSameRemark(dismissal, remark));

export function dismiss(chapter: Chapter, { id, problem, quote, reviewer }: Remark): void {
  const { text, version } = chapter.draft;
  const span = quote ? findQuotation(text, quote) : undefined;
  const whileSame = span ? { sentence: sliceSpan(text, widenToSentences(text, span)).trim() } : { version };
  reopen(chapter, id);
  chapter.record.dismissed = [...(chapter.record.dismissed ?? []), { id, problem, quote, reviewer, ...whileSame }];
}

export function reopen({ record }: Chapter, id: string): void {
  record.dismissed &&= record.dismissed.filter((dismissal) => dismissal.id !== id);
}
