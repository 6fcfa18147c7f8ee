import { html } from "hono/html";
import * as z from "zod";
import { decideFinding, readFindings } from "../../../app/people/projects.ts";
import type { ShownNote } from "../../../features/projects/results.ts";
import { FINDING_HEADINGS, type Finding } from "../../../features/projects/review/findings.ts";
import { isPair, mayClose, type Verdict } from "../../../features/projects/review/verdicts.ts";
import { InputError } from "../../../lib/errors.ts";
import { readArguments } from "../../../tool/arguments.ts";
import type { Page } from "../ui/document.ts";
import { action, actions } from "../ui/forms.ts";
import { type Content, cards, count, link, more, quiet, section, sideBySide, takePage } from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { frameProject, noteUrl, openProject } from "./frame.ts";
import { readWholeNote } from "./note.ts";
import { noteCard } from "./note-card.ts";

const PAGE_FINDINGS = 15;

/** Two versions may differ only in what a shortened text leaves out. */
async function widen(visit: Visit, note: ShownNote): Promise<ShownNote> {
  if (!note.shortened) return note;
  const whole = await readWholeNote(visit, note.from ?? visit.query.project_id, note.id);
  return { ...note, note: whole.note, shortened: undefined };
}

async function renderFinding(visit: Visit, finding: Finding): Promise<Content> {
  const { project_id } = visit.query;
  const { reason, note, other } = finding;
  const button = (verdict: Verdict["action"], label: string): Content =>
    action(visit, "/decide", { project_id, id: note.id, other: other?.id, action: verdict }, label);
  if (isPair(finding) && other) {
    const later = noteCard(visit, await widen(visit, note), button("replace", "This one holds"));
    const earlier = noteCard(visit, await widen(visit, other), button("drop", "This one holds"));
    return section(FINDING_HEADINGS[reason], [sideBySide([later, earlier]), actions(button("keep", "Both hold"))]);
  }
  const buttons = [
    button("keep", note.kind === "task" ? "It is still to do" : "It still holds"),
    mayClose(finding) && button("close", "It is done"),
    button("drop", "Withdraw"),
    visit.canWrite && link(noteUrl(project_id, note.id), "Correct it"),
  ];
  const displaced = other && html`${quiet("It would have replaced:")}${cards([noteCard(visit, other, false)])}`;
  return section(FINDING_HEADINGS[reason], [cards([noteCard(visit, note, buttons)]), displaced]);
}

export async function reviewPage(given: Visit): Promise<Page> {
  const project = await openProject(given, given.query.project_id);
  const { project_id } = project;
  const visit = { ...given, query: { project_id } };
  const { findings } = (await readFindings(visit.context, { project_id })).result;
  const page = takePage(findings, given.query.cursor, PAGE_FINDINGS);
  return frameProject(project, "Review", [
    quiet(
      findings.length > 0
        ? `${count(findings.length, "note")} to look at, the most harmful first.`
        : "Nothing needs a review.",
    ),
    await Promise.all(page.items.map((finding) => renderFinding(visit, finding))),
    more("/review", { project_id }, page),
  ]);
}

export async function decide({ context, query: { project_id, id, other, action } }: Visit): Promise<void> {
  const verdict = readArguments(z.object({ action: z.enum(["keep", "replace", "drop", "close"]) }), { action });
  const { findings } = (await readFindings(context, { project_id })).result;
  const finding = findings.find((each) => each.note.id === id && each.other?.id === other);
  if (!finding) throw new InputError("That has been settled or changed since the page was shown.");
  if (verdict.action === "replace" && !isPair(finding)) throw new InputError("Correct that note on its own page.");
  await decideFinding(context, { project_id }, finding, verdict);
}
