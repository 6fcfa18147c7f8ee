import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../../lib/errors.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { type Draft, type StoredEntry, shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { WritableStream } from "../../../storage/log/writable-stream.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import type { WorkingTree } from "../code/working-tree.ts";
import { getPriority, inheritTaskFields, readClosingWord } from "../tasks/fields.ts";
import {
  exactTextKey,
  foldText,
  isLive,
  MAX_KEYWORDS,
  type Note,
  type NoteBody,
  type NoteKind,
  parseNotes,
  RECEIPT,
  SUMMARY,
  storedStatus,
  textKey,
  topicKey,
  toState,
} from "./notes.ts";
import { referTo } from "./reversals.ts";

export interface NoteInput extends Pick<NoteBody, "digests" | "branch" | "keywords" | "priority" | "blockedBy"> {
  kind: NoteKind;
  note: string;
  status?: string | undefined;
  replaces?: string | undefined;
  topic?: string | undefined;
  pinned?: boolean | undefined;
  files?: string[] | undefined;
  at?: string | undefined;
  source?: NoteBody["source"];
  /** The current decisions that it may reverse. */
  reverses?: Note[];
}

export interface Saved {
  entry: StoredEntry;
  isDuplicate: boolean;
  /** The one that the call named comes first. */
  replaced: string[];
}

/** The current notes that have this text. Under another topic, the same words say something else. */
export async function findDuplicates(stream: Stream, { kind, note, topic }: NoteInput): Promise<Note[]> {
  // Until a rebuild reaches it, a note from an older release is known only by its exact text.
  const olderKeys = stream.isOutdated ? [note, note.trim()].map((text) => exactTextKey(kind, text)) : [];
  const versions = [...(await stream.findBySecondaryKeys([textKey(kind, note), ...olderKeys])).values()].flat();
  const successors = await stream.successors(versions);
  const duplicates = parseNotes(versions.filter(({ id }) => !successors.has(id))).sort(
    (a, b) => Number(b.note === note) - Number(a.note === note),
  );
  if (topic) return duplicates.filter((duplicate) => !duplicate.topic || topicKey(duplicate.topic) === topicKey(topic));
  const first = duplicates.find((duplicate) => duplicate.topic);
  return duplicates.filter((duplicate) => !duplicate.topic || duplicate.entry.key === first?.entry.key);
}

/** The note that `replaces` names. Undefined if `duplicate` has replaced it already, as when a call is sent twice. */
async function findTarget(
  stream: Stream,
  typedId: string,
  target: Note | undefined,
  duplicate: Note | undefined,
  tree: WorkingTree | undefined,
): Promise<Note | undefined> {
  if (!target || target.entry.kind === SUMMARY) {
    throw new InputError(`This project has no note "${typedId}" to replace.`, {
      next: "Call list_project_notes for the ids. To change an inherited note, pass its hub's project_id.",
    });
  }
  if (duplicate?.entry.replaces.includes(target.entry.id)) return undefined;
  const successor = (await stream.successors([target.entry])).get(target.entry.id);
  if (!successor) return target;
  const [latest = target.entry] = await stream.lineage([target.entry], "later");
  const [head] = parseNotes([latest]);
  // A task gets a new id with each comment, and a note that another branch has replaced is still the one in view.
  if (head && latest.kind === "task" && head.note === target.note) return head;
  if (head && (await tree?.displacedBy(stream, head))?.some(({ entry }) => entry.id === target.entry.id)) return head;
  throw new InputError(`Note ${shortId(target.entry.id)} was already replaced by ${shortId(successor)}.`, {
    next: latest.body
      ? `Read ${shortId(latest.id)}, the current version, with list_project_notes, and replace that if it is wrong.`
      : "That has been forgotten since. Save the note without replaces.",
  });
}

/** The entry for a note that takes the place of `predecessors`, among which `duplicate` has the same text. */
export function draftNote(input: NoteInput, predecessors: Note[] = [], duplicate?: Note): Draft & { body: NoteBody } {
  const topic = input.topic ?? predecessors.find((note) => note.topic)?.topic;
  const files = [...new Set([...(duplicate?.files ?? []), ...(input.files ?? [])])];
  // Saving a closed note's text again reopens it.
  const keptStatus = duplicate && isLive(toState(duplicate.status)) ? duplicate.status : undefined;
  // Citing a file again vouches for it as it is now, but only from someone who can see it.
  const kept = predecessors
    .flatMap((note) => Object.entries(note.digests ?? {}))
    .filter(([file]) => files.includes(file) && !(input.digests && input.files?.includes(file)));
  const digests = { ...Object.fromEntries(kept), ...input.digests };
  const rivals = input.reverses?.filter(({ entry }) => !predecessors.some((note) => note.entry.id === entry.id));
  const isTask = input.kind === "task";
  const status = storedStatus((isTask ? readClosingWord(input.status) : undefined) ?? input.status ?? keptStatus);
  return {
    kind: input.kind,
    at: input.at,
    key: topic ? topicKey(topic) : predecessors[0]?.entry.key,
    replaces: predecessors.map(({ entry }) => entry.id),
    body: {
      note: input.note,
      status,
      topic,
      pinned: (input.pinned ?? predecessors.some((note) => note.pinned)) || undefined,
      files: files.length > 0 ? files : undefined,
      keywords:
        omitEmpty(input.keywords?.slice(0, MAX_KEYWORDS) ?? []) ??
        [duplicate, ...predecessors].find((note) => note?.keywords)?.keywords,
      rivals: omitEmpty(rivals?.map(referTo) ?? []) ?? duplicate?.rivals,
      digests: Object.keys(digests).length > 0 ? digests : undefined,
      // Saying the same again does not move a note to the branch that it is said on.
      branch: duplicate && duplicate.status === status && input.branch ? duplicate.branch : input.branch,
      gist: duplicate?.gist,
      source: input.source,
      ...(isTask && inheritTaskFields(input, predecessors)),
    },
  };
}

/** The next version of a note, which differs only by `changes`. */
export function draftRevision(note: Note, changes: Partial<NoteBody>): Draft & { body: NoteBody } {
  const { entry, ...body } = note;
  const ofTask = entry.kind === "task" && inheritTaskFields({}, [note]);
  return { kind: entry.kind, key: entry.key, replaces: [entry.id], body: { ...body, ...ofTask, ...changes } };
}

function bringsNothingNew(body: NoteBody, duplicate: Note): boolean {
  const isSame = (a = "", b = ""): boolean => foldName(a) === foldName(b);
  return (
    isSame(body.status, duplicate.status) &&
    isSame(body.topic, duplicate.topic) &&
    Boolean(body.pinned) === Boolean(duplicate.pinned) &&
    // An agent finds other keywords each time, which alone are no reason for a new version.
    Boolean(body.keywords) === Boolean(duplicate.keywords) &&
    body.files?.length === duplicate.files?.length &&
    getPriority(body) === getPriority(duplicate) &&
    isDeepStrictEqual(body.blockedBy, duplicate.blockedBy) &&
    isDeepStrictEqual(body.digests, duplicate.digests)
  );
}

function isSameNote(a: Note, b: Note): boolean {
  // Two spellings under one key are a conflict, which a write must settle.
  const isSameText = a.entry.key === b.entry.key ? a.note === b.note : foldText(a.note) === foldText(b.note);
  return a.entry.kind === b.entry.kind && isSameText && bringsNothingNew(a, b);
}

/** Retires a note whose next version is in another stream. If it was imported, the next import passes over it. */
export function draftRetirement({ entry: { id, key }, source }: Note): Draft {
  return { kind: RECEIPT, key, body: { source: source ?? { id } } };
}

/** Saves a note, and retires the one that it names, the one on its topic, and the one with its text. */
export async function saveNote(stream: WritableStream, input: NoteInput, tree?: WorkingTree): Promise<Saved> {
  const entryNamed = input.replaces ? await stream.find(input.replaces) : undefined;
  const [noteNamed] = parseNotes(entryNamed ? [entryNamed] : []);
  const topic = input.topic ?? noteNamed?.topic;
  const duplicates = await findDuplicates(stream, { ...input, topic });
  const duplicate =
    duplicates.find(({ topic }) => topic && input.topic && topicKey(topic) === topicKey(input.topic)) ?? duplicates[0];
  const target = input.replaces ? await findTarget(stream, input.replaces, noteNamed, duplicate, tree) : undefined;
  const named = [target, duplicate].flatMap((note) => note ?? []);
  const keys = [...(input.topic ? [topicKey(input.topic)] : []), ...named.map(({ entry }) => entry.key)];
  // With every rival of their keys, so that this write settles a conflict.
  const candidates = [...(target ? [target] : []), ...parseNotes(await stream.current(...keys)), ...duplicates];
  const predecessors = [...new Map(candidates.map((note) => [note.entry.id, note])).values()];

  const draft = draftNote(input, predecessors, duplicate);
  // It revives a note whose branch is gone, or closes for all what only a branch had closed.
  const isClosedForAll = !input.branch && !isLive(toState(draft.body.status));
  const isNewsHere = duplicate && (isClosedForAll ? tree?.isElsewhere(duplicate) : tree?.isAbandoned(duplicate));
  if (isNewsHere) draft.body.branch = input.branch;
  const isCorrection =
    target !== undefined && (target.note !== input.note || !isDeepStrictEqual(target.keywords, draft.body.keywords));
  if (
    duplicate &&
    !isCorrection &&
    !isNewsHere &&
    predecessors.every((note) => isSameNote(note, duplicate)) &&
    bringsNothingNew(draft.body, duplicate)
  ) {
    return { entry: duplicate.entry, isDuplicate: true, replaced: [] };
  }
  if (target?.gist && !draft.body.gist) {
    const { readGist } = await import("../importers/records/record.ts");
    draft.body.gist = readGist(input.note, target.source?.file);
  }
  const entry = await stream.append(draft);
  return { entry, isDuplicate: false, replaced: entry.replaces };
}
