import * as v from "valibot";
import { toBarePath } from "../../../lib/paths.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { readBody } from "../../../storage/log/body.ts";
import { derivedId, type Entry, type StoredEntry } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Partition } from "../../../storage/log/stream-state.ts";
import type { Projection, Projectors } from "../../../storage/projections/projection.ts";

export const NOTE_KINDS = ["decision", "task", "risk", "memo"] as const;
export type NoteKind = (typeof NOTE_KINDS)[number];

export const STATES = ["open", "blocked", "done", "dropped"] as const;
export type State = (typeof STATES)[number];

export const MAX_KEYWORDS = 8;

/** The most urgent first. */
export const PRIORITIES = [0, 1, 2, 3, 4];
export const USUAL_PRIORITY = 2;

export const SUMMARY = "summary";
export const SUMMARY_KEY = derivedId(SUMMARY);

/** Records that an imported line needed no note of its own, so that the next import passes over it too. */
export const RECEIPT = "receipt";

const Source = v.object({
  id: v.string(),
  digest: v.optional(v.string()),
  file: v.optional(v.string()),
  /** That file was gone at the last import of its folder. */
  missing: v.optional(v.boolean()),
  /** The agent hosts that load that file by themselves. */
  hosts: v.optional(v.array(v.string())),
  /** The file is one person's, so other people's hosts do not have it. */
  personal: v.optional(v.boolean()),
});
export type Source = v.InferOutput<typeof Source>;

/** `fresh` says that it had no commit of its own yet. */
const Branch = v.object({ name: v.string(), commit: v.string(), fresh: v.optional(v.boolean()) });
export type Branch = v.InferOutput<typeof Branch>;

/** Any version's id, or the source id of an imported task. `stream` is left out where it is the link's own. */
const TaskLink = v.object({ task: v.string(), stream: v.optional(v.string()) });
export type TaskLink = v.InferOutput<typeof TaskLink>;

export const NoteBody = v.object({
  note: v.string(),
  /** Absent when open. */
  status: v.optional(v.string()),
  topic: v.optional(v.string()),
  pinned: v.optional(v.boolean()),
  files: v.optional(v.array(v.string())),
  /** Other words by which search finds it. */
  keywords: v.optional(v.array(v.string())),
  /** The decisions that it may reverse: the key of each, and the hash of its text. */
  rivals: v.optional(v.array(v.object({ key: v.string(), text: v.string() }))),
  /** Of each cited file that was there when the note was saved. */
  digests: v.optional(v.record(v.string(), v.string())),
  /** Where it was written, if not on the default branch. */
  branch: v.optional(Branch),
  /** What to show when the note must be shortened and its opening would say little. */
  gist: v.optional(v.string()),
  /** Where an import read it. */
  source: v.optional(Source),
  /** The source id of the record that superseded this one. */
  successor: v.optional(v.string()),
  priority: v.optional(v.picklist(PRIORITIES)),
  blockedBy: v.optional(v.array(TaskLink)),
  /** A task's latest. Older ones are in its earlier versions. */
  comments: v.optional(v.array(v.object({ at: v.string(), by: v.optional(v.string()), text: v.string() }))),
  /** Of a task's first version, in its later ones. */
  created: v.optional(v.object({ at: v.string(), clock: v.number() })),
});
export type NoteBody = v.InferOutput<typeof NoteBody>;

/** The fields that hold what someone wrote, and so may hold a credential. */
export const NOTE_TEXT_FIELDS = ["note", "gist", "topic", "status", "files", "keywords"] as const;

/** A note or a summary: the two have one shape. */
export interface Note extends NoteBody {
  entry: StoredEntry;
}

function parseBody(entry: Entry): NoteBody | undefined {
  const isNote = entry.kind === SUMMARY || NOTE_KINDS.some((kind) => kind === entry.kind);
  return isNote ? readBody(NoteBody, entry.body) : undefined;
}

/** The store hands out the same object for an entry that is read often. */
const parsed = new WeakMap<StoredEntry, Note | undefined>();

function parseNote(entry: StoredEntry): Note | undefined {
  if (!parsed.has(entry)) {
    const body = parseBody(entry);
    parsed.set(entry, body && { ...body, entry });
  }
  return parsed.get(entry);
}

/** The notes among some entries, in the same order. */
export function parseNotes(entries: readonly StoredEntry[]): Note[] {
  return entries.map(parseNote).filter((note) => note !== undefined);
}

/** Any word but the four states is a label, and counts as open. */
export function toState(status: string | undefined): State {
  const name = status && foldName(status);
  return STATES.find((state) => state === name) ?? "open";
}

export function isLabel(status: string): boolean {
  return foldName(status) !== toState(status);
}

export function isLive(state: State): boolean {
  return state === "open" || state === "blocked";
}

export const isOpenTask = ({ entry, status }: Note): boolean => entry.kind === "task" && isLive(toState(status));

/** The name of the record's file, if an import found it gone. */
export const listMissing = ({ source }: NoteBody): string[] | undefined =>
  source?.missing ? [source.file?.replace(/^.*[/\\]/, "") ?? source.id] : undefined;

export const readCreation = ({ created, entry: { at, clock } }: Note): { at: string; clock: number } =>
  created ?? { at, clock };

/** Models write these words where they mean no topic. */
export const readTopic = (topic: string | undefined): string | undefined =>
  /^(?:null|none|undefined)$/i.test(topic ?? "") ? undefined : topic;

/** A status as it is stored. */
export function storedStatus(status: string | undefined): string | undefined {
  if (status === undefined || isLabel(status)) return status;
  return toState(status) === "open" ? undefined : toState(status);
}

/** The secondary key of every note that has `rivals`. */
export const HAS_RIVALS = derivedId("rivals");
/** The secondary key of every note and summary that was written on a branch. */
export const ON_BRANCH = derivedId("on a branch");
export const topicKey = (topic: string): string => derivedId("topic", foldName(topic));
/** The form in which two notes are compared: letter case, spacing and a last full stop do not count. */
export const foldText = (text: string): string => foldName(text).replace(/ ?[.。．]$/, "");
export const exactTextKey = (kind: string, text: string): string => derivedId("text", kind, text);
export const textKey = (kind: string, text: string): string =>
  exactTextKey(kind, kind === SUMMARY ? text : foldText(text));
export const labelKey = (label: string): string => derivedId("label", foldName(label));
export const fileKey = (path: string): string => derivedId("file", toBarePath(path));
export const CITING_DECISION_KEY = derivedId("citing decision");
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
  /** Of open tasks. */
  priority: number;
  hasBlockers: boolean;
  /** As their sources say. */
  hosts: string[];
  isPersonal: boolean;
}

/** Whether a host reads these notes by itself. A personal memo in a shared stream was published for those whose hosts do not. */
export const isLoadedBy = (host: string | undefined, stream: Stream, { hosts, isPersonal }: NotePartition): boolean =>
  hosts.some((name) => name === host) && (!isPersonal || stream.visibility === "private");

/** By name, of which there are few. Undefined for a partition that holds no notes. */
const described = new Map<string, NotePartition | undefined>();

function describePartition(name: string): NotePartition | undefined {
  const [first, state, ...flags] = name.split(":");
  const kind = NOTE_KINDS.find((known) => known === first);
  const [isPinned, isConflict, isBranched] = [
    flags.includes("pinned"),
    flags.includes("conflict"),
    flags.includes("branch"),
  ];
  const hosts = flags.flatMap((flag) => (flag.startsWith("@") ? flag.slice(1) : []));
  const isPersonal = flags.includes("personal");
  const priority = PRIORITIES.find((each) => flags.includes(`p${each}`)) ?? USUAL_PRIORITY;
  const ofTasks = { priority, hasBlockers: flags.includes("blockers") };
  return kind && { kind, state: toState(state), isPinned, isConflict, isBranched, hosts, isPersonal, ...ofTasks };
}

export function selectNotePartitions(
  partitions: Partition[],
  isWanted: (partition: NotePartition) => boolean,
): Partition[] {
  return partitions.filter(({ name }) => {
    if (!described.has(name)) described.set(name, describePartition(name));
    const partition = described.get(name);
    return partition && isWanted(partition);
  });
}

export function openTaskPartitions(partitions: Partition[]): Partition[] {
  return selectNotePartitions(partitions, ({ kind, state }) => kind === "task" && isLive(state));
}

function listSecondaryKeys(kind: string, body: NoteBody): string[] {
  const { note, status, source, successor, files, rivals } = body;
  const keys = [textKey(kind, note)];
  if (body.branch) keys.push(ON_BRANCH);
  if (kind === SUMMARY) return keys;
  if (status && isLabel(status)) keys.push(labelKey(status));
  if (kind === "decision" && files?.length) keys.push(CITING_DECISION_KEY);
  if (rivals) keys.push(HAS_RIVALS);
  if (source) keys.push(sourceKey(source.id));
  if (successor) keys.push(successorKey(successor));
  return [...keys, ...new Set(files?.map(fileKey))];
}

function listTaskFlags({ status, priority = USUAL_PRIORITY, blockedBy }: NoteBody): string[] {
  if (!isLive(toState(status))) return [];
  return [...(priority === USUAL_PRIORITY ? [] : [`p${priority}`]), ...(blockedBy ? ["blockers"] : [])];
}

function projectNote(entry: Entry): Projection | undefined {
  const body = parseBody(entry);
  if (!body) return undefined;
  const { note, status, topic, pinned, files = [], source, keywords = [], comments = [] } = body;
  const secondaryKeys = (): string[] => listSecondaryKeys(entry.kind, body);
  if (entry.kind === SUMMARY) return { partition: SUMMARY, text: note, secondaryKeys };
  const isBranched = body.branch && entry.replaces.length > 0 && !isLive(toState(status));
  const hosts = source?.hosts?.map((host) => `@${host}`) ?? [];
  const flags = [pinned && "pinned", isBranched && "branch", source?.personal && "personal", ...hosts];
  if (entry.kind === "task") flags.push(...listTaskFlags(body));
  const partition = [entry.kind, toState(status), ...flags].filter(Boolean).join(":");
  return {
    partition,
    conflictPartition: `${partition}:conflict`,
    text: [note, topic, ...keywords, ...comments.map(({ text }) => text), ...files].join("\n"),
    files,
    labels: [topic ?? "", ...keywords],
    secondaryKeys,
  };
}

function projectReceipt(entry: Entry): Projection | undefined {
  const source = readBody(Source, entry.body?.source);
  return source && { partition: RECEIPT, secondaryKeys: () => [sourceKey(source.id)] };
}

export const noteProjectors: Projectors = {
  ...Object.fromEntries([...NOTE_KINDS, SUMMARY].map((kind) => [kind, projectNote])),
  [RECEIPT]: projectReceipt,
};
