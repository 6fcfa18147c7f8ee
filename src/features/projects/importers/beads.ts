import * as z from "zod";
import { readDate } from "../../../lib/dates.ts";
import { readRecords } from "../../../lib/importing.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { limitedList, Name, readArguments } from "../../../tool/arguments.ts";
import { refuseLongText } from "../../../tool/limits.ts";
import { readPriority } from "../tasks/fields.ts";
import { type ImportJob, importSourced, type SourcedNote } from "./sourced.ts";

const text = z.string().optional();
const Issue = z.object({
  id: Name,
  title: z.string(),
  status: Name.optional(),
  priority: z.number().optional(),
  issue_type: text,
  assignee: text,
  labels: limitedList(z.string()).optional(),
  external_ref: text,
  description: text,
  design: text,
  acceptance_criteria: text,
  notes: text,
  close_reason: text,
  created_at: text,
  updated_at: text,
  dependencies: z.array(z.object({ depends_on_id: z.string(), type: text })).optional(),
  comments: z.array(z.object({ text: z.string() })).optional(),
});

const STATUSES = new Map([
  ["open", undefined],
  ["blocked", "blocked"],
  ["closed", "done"],
  ["tombstone", "dropped"],
]);

const toSourceId = (id: string): string => `beads:${id}`;

function parseTask(record: Record<string, unknown>): SourcedNote {
  const issue = readArguments(Issue, record, { isForeign: true });
  const { id, title, status = "open", priority, dependencies = [], comments = [] } = issue;
  const facts = [
    id,
    issue.issue_type,
    priority !== undefined && `P${priority}`,
    issue.external_ref,
    issue.assignee,
    ...(issue.labels ?? []),
    ...dependencies.map(
      ({ depends_on_id, type }) =>
        `${type === "parent-child" ? "part of" : type === "blocks" ? "needs" : "see"} ${depends_on_id}`,
    ),
  ];
  const labelled = (label: string, value: string | undefined): string | undefined => value && `${label}: ${value}`;
  const parts = [
    `${title} (${facts.filter(Boolean).join(", ")})`,
    issue.description,
    labelled("Design", issue.design),
    labelled("Acceptance criteria", issue.acceptance_criteria),
    labelled("Notes", issue.notes),
    ...comments.map((comment) => labelled("Comment", comment.text)),
    issue.close_reason !== "Closed" && labelled("Closed", issue.close_reason),
  ];
  const createdAt = readDate(issue.created_at ?? "");
  const blockers = dependencies.filter(({ type = "blocks" }) => type === "blocks");
  return {
    sourceId: toSourceId(id),
    kind: "task",
    at: readDate(issue.updated_at ?? "") ?? createdAt,
    task: {
      priority: readPriority(priority),
      blockedBy: blockers.map(({ depends_on_id }) => ({ task: toSourceId(depends_on_id) })),
      created: createdAt ? { at: createdAt, clock: 0 } : undefined,
    },
    body: {
      note: refuseLongText(parts.filter(Boolean).join("\n\n")),
      status: STATUSES.has(foldName(status)) ? STATUSES.get(foldName(status)) : foldName(status),
    },
  };
}

export function importBeads(file: string, job: ImportJob): Promise<void> {
  return importSourced(readRecords(file, job.tally, parseTask), job);
}
