import * as z from "zod";
import { InputError } from "../../../lib/errors.ts";
import { readLines } from "../../../lib/files.ts";
import { type Origin, parseObject, readRecords, type Sized, type Tally } from "../../../lib/importing.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { readDate } from "../../../lib/written-dates.ts";
import { limitedList, Name, readArguments } from "../../../tool/arguments.ts";
import { refuseLongText } from "../../../tool/limits.ts";
import { readClosingWord, readPriority } from "../tasks/fields.ts";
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
  deleted_at: text,
  dependencies: z.array(z.object({ depends_on_id: z.string(), type: text })).optional(),
  comments: z.array(z.object({ text: z.string() })).optional(),
});

const Memory = z.object({ key: z.string(), value: z.string() });

export const isBeadsMemory = (type: unknown): boolean => foldName(String(type)) === "memory";

function readStatus({ status = "open", deleted_at }: z.output<typeof Issue>): string | undefined {
  const name = foldName(status);
  if (deleted_at || name === "deleted" || name === "tombstone") return "dropped";
  return name === "open" ? undefined : (readClosingWord(name) ?? name);
}

const toSourceId = (id: string): string => `beads:${id}`;

function parseTask(record: Record<string, unknown>): SourcedNote {
  const issue = readArguments(Issue, record, { isForeign: true });
  const { id, title, priority, dependencies = [], comments = [] } = issue;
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
      status: readStatus(issue),
    },
  };
}

function parseMemory(record: Record<string, unknown>): SourcedNote {
  const { key, value } = readArguments(Memory, record, { isForeign: true });
  return {
    sourceId: `beads-memory:${key}`,
    kind: "memo",
    at: undefined,
    body: { note: refuseLongText(`${key}: ${value}`) },
  };
}

function parseItem(record: Record<string, unknown>): SourcedNote {
  return isBeadsMemory(record._type) ? parseMemory(record) : parseTask(record);
}

/** For each item, the line of its latest version. A merge can leave several. */
async function findLatestLines(file: string): Promise<Map<string, { line: number; at: string }>> {
  const latest = new Map<string, { line: number; at: string }>();
  for await (const { number, text } of readLines(file)) {
    try {
      const { sourceId, at = "" } = parseItem(parseObject(text) ?? {});
      const known = latest.get(sourceId);
      if (!known || at > known.at) latest.set(sourceId, { line: number, at });
    } catch (error) {
      // The second reading names it.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return latest;
}

async function* readLatest(file: string, tally: Tally): AsyncGenerator<SourcedNote & Origin & Sized> {
  const latest = await findLatestLines(file);
  for await (const item of readRecords(file, tally, parseItem)) {
    const line = latest.get(item.sourceId)?.line ?? item.line;
    if (line === item.line) yield item;
    else tally.skip(item, `The version on line ${line} is used, since this one is no later.`);
  }
}

export const importBeads = (file: string, job: ImportJob): Promise<void> =>
  importSourced(readLatest(file, job.tally), job);
