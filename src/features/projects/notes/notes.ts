import * as z from "zod";
import { foldName } from "../../../lib/text/fold.ts";
import { derivedId, type Entry, type StoredEntry } from "../../../storage/log/entry.ts";
import type { Partition } from "../../../storage/log/stream-state.ts";
import type { Projection, Projectors } from "../../../storage/projections/projection.ts";

export const NOTE_KINDS = ["decision", "task", "risk", "memo"] as const;
export type NoteKind = (typeof NOTE_KINDS)[number];

export const STATES = ["open", "blocked", "done", "dropped"] as const;
export type State = (typeof STATES)[number];

export const SUMMARY = "summary";
export const SUMMARY_KEY = derivedId(SUMMARY);

/** Records that an imported line needed no note of its own, so that the next import passes over it too. */
export const RECEIPT = "receipt";

const Source = z.object({ id: z.string(), digest: z.string().optional(), file: z.string().optional() });

/** `fresh` says that it had no commit of its own yet. */
const Branch = z.object({ name: z.string(), commit: z.string(), fresh: z.boolean().optional() });
export type Branch = z.infer<typeof Branch>;

const NoteBody = z.object({
  note: z.string(),
  /** Absent when open. */
  status: z.string().optional(),
  topic: z.string().optional(),
  pinned: z.boolean().optional(),
  files: z.array(z.string()).optional(),
  /** Of each cited file that was there when the note was saved. */
  digests: z.record(z.string(), z.string()).optional(),
  /** Where it was written, if not on the default branch. */
  branch: Branch.optional(),
  /** What to show when the note must be shortened and its opening would say little. */
  gist: z.string().optional(),
  /** Where an import read it. */
  source: Source.optional(),
  /** The source id of the record that superseded this one. */
  successor: z.string().optional(),
});
export type NoteBody = z.infer<typeof NoteBody>;

/** The fields that hold what someone wrote, and so may hold a credential. */
export const NOTE_TEXT_FIELDS = ["note", "gist", "topic", "status", "files"] as const;

/** A note or a summary: the two have one shape. */
export interface Note extends NoteBody {
  entry: StoredEntry;
}

function parseBody(entry: Entry): NoteBody | undefined {
  const isNote = entry.kind === SUMMARY || NOTE_KINDS.some((kind) => kind === entry.kind);
  return isNote ? NoteBody.safeParse(entry.body).data : undefined;
}

/** The notes among some entries, in the same order. */
export function parseNotes(entries: readonly StoredEntry[]): Note[] {
  return entries.flatMap((entry) => {
    const body = parseBody(entry);
    return body ? [{ ...body, entry }] : [];
  });
}

/** Any word but the four states is a label, and counts as open. */
export function toState(status: string | undefined): State {
  return STATES.find((state) => state === foldName(status ?? "")) ?? "open";
}

export function isLabel(status: string): boolean {
  return foldName(status) !== toState(status);
}

export function isLive(state: State): boolean {
  return state === "open" || state === "blocked";
}

/** A status as it is stored. */
export function storedStatus(status: string | undefined): string | undefined {
  if (status === undefined || isLabel(status)) return status;
  return toState(status) === "open" ? undefined : toState(status);
}

export const topicKey = (topic: string): string => derivedId("topic", foldName(topic));
export const textKey = (kind: string, text: string): string => derivedId("text", kind, text);
export const labelKey = (label: string): string => derivedId("label", foldName(label));
export const sourceKey = (sourceId: string): string => derivedId("source", sourceId);
export const successorKey = (sourceId: string): string => derivedId("successor", sourceId);

/** What a partition's name says of every note on it. */
export interface NotePartition {
  kind: NoteKind;
  state: State;
  isPinned: boolean;
  isConflict: boolean;
  /** Closed on a branch, and so perhaps still open on others. */
  isBranched: boolean;
}

export function selectNotePartitions(
  partitions: Partition[],
  isWanted: (partition: NotePartition) => boolean,
): Partition[] {
  return partitions.filter(({ name }) => {
    const [first, state, ...flags] = name.split(":");
    const kind = NOTE_KINDS.find((known) => known === first);
    const isPinned = flags.includes("pinned");
    return (
      kind &&
      isWanted({
        kind,
        state: toState(state),
        isPinned,
        isConflict: flags.includes("conflict"),
        isBranched: flags.includes("branch"),
      })
    );
  });
}

function projectNote(entry: Entry): Projection | undefined {
  const body = parseBody(entry);
  if (!body) return undefined;
  const { note, status, topic, pinned, files = [], source, successor } = body;
  const secondaryKeys = [textKey(entry.kind, note)];
  if (entry.kind === SUMMARY) return { partition: SUMMARY, text: note, secondaryKeys };
  if (status && isLabel(status)) secondaryKeys.push(labelKey(status));
  if (source) secondaryKeys.push(sourceKey(source.id));
  if (successor) secondaryKeys.push(successorKey(successor));
  const isBranched = body.branch && entry.replaces.length > 0 && !isLive(toState(status));
  const partition = `${entry.kind}:${toState(status)}${pinned ? ":pinned" : ""}${isBranched ? ":branch" : ""}`;
  return {
    partition,
    conflictPartition: `${partition}:conflict`,
    text: [note, topic, ...files].join("\n"),
    secondaryKeys,
  };
}

function projectReceipt(entry: Entry): Projection | undefined {
  const source = Source.safeParse(entry.body?.source).data;
  return source && { partition: RECEIPT, secondaryKeys: [sourceKey(source.id)] };
}

export const noteProjectors: Projectors = {
  ...Object.fromEntries([...NOTE_KINDS, SUMMARY].map((kind) => [kind, projectNote])),
  [RECEIPT]: projectReceipt,
};
