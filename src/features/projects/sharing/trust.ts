import { escapeRegExp } from "../../../lib/text/words.ts";
import { compareText, derivedId, type Entry, ID } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import { type Note, parseNotes, SUMMARY, SUMMARY_KEY, topicKey } from "../notes/notes.ts";
import { getPriority } from "../tasks/fields.ts";
import { normaliseText, type SharedNote, SUBFOLDERS } from "./format.ts";

/* What a repository's files may do to a project's memory: add notes, and replace the notes that were shared. */

const AUTHOR = "repository";
const ABSOLUTE_PATH = /(?<![\w.:/])(?:\/|[a-z]:[\\/])\S/i;
const WHOLE_ABSOLUTE_PATH = /(?<![\w.:/])(?:\/|[a-z]:[\\/])\S+/i;
const MAX_PATTERN_CHARS = 10_000;
const ANY_PATH = /\S*[\\/]\S*|(?<!\S)[.~]+(?!\S)/g;

/** The id of the version that someone has made by editing a file. */
export const identifyEdit = ({ id, body }: SharedNote): string => derivedId("edited", id, body);

/** Whether a file says what the note said when it was written there, which was without local paths. */
function isUnedited({ body }: SharedNote, own: Note): boolean {
  const isSame = (written = "", stored = ""): boolean => {
    const blank = (text: string): string =>
      ABSOLUTE_PATH.test(stored) ? text.replace(ANY_PATH, "").replace(/\s|\p{P}/gu, "") : text;
    // A file at the top of the repository is left with no slash to know it by.
    const pattern = normaliseText(stored).split(WHOLE_ABSOLUTE_PATH).map(escapeRegExp);
    const isRelative = (): boolean =>
      pattern.length > 1 && stored.length < MAX_PATTERN_CHARS && new RegExp(`^${pattern.join("\\S+")}$`).test(written);
    return blank(written) === blank(normaliseText(stored)) || isRelative();
  };
  // An imported link may name a task that never came, and then was not written.
  const links = own.blockedBy?.filter(({ stream }) => !stream) ?? [];
  return (
    isSame(body.note, own.note) &&
    isSame(body.topic, own.topic) &&
    isSame(body.status, own.status) &&
    getPriority(body) === getPriority(own) &&
    (links.length === (body.blockedBy?.length ?? 0) || links.some(({ task }) => !ID.test(task)))
  );
}

/** Each after those that it replaces, and otherwise by date. Of files that name each other, one loses its link. */
function sortByDescent(notes: SharedNote[]): SharedNote[] {
  const unseen = new Map(notes.map((note) => [note.id, note]));
  const sorted: SharedNote[] = [];
  for (const start of notes.toSorted((a, b) => compareText(a.at, b.at) || compareText(a.id, b.id))) {
    for (const path = unseen.delete(start.id) ? [start] : []; path.length > 0; ) {
      const earlier = unseen.get(path.at(-1)?.replaces.find((id) => unseen.has(id)) ?? "");
      if (earlier && unseen.delete(earlier.id)) path.push(earlier);
      else sorted.push(...path.splice(-1));
    }
  }
  return sorted;
}

/**
 * The entries that files add to a project. `sharedUpTo` is the position up to which this clone has written its notes
 * out, or 0. A file that names any other stored note takes its key but does not replace it, and so is in conflict.
 */
export async function toEntries(stream: Stream | undefined, files: SharedNote[], sharedUpTo: number): Promise<Entry[]> {
  const ids = files.flatMap(({ id, replaces }) => [id, ...replaces]);
  const stored = new Map((await stream?.findAll(ids))?.map((entry) => [entry.id, entry]));
  const forgotten = (await stream?.findForgotten(files.map(({ id }) => id))) ?? new Set();
  const own = new Map(parseNotes([...stored.values()]).map((note) => [note.entry.id, note]));
  const shared = new Set(
    [...own.values()].flatMap(({ entry }) =>
      SUBFOLDERS.has(entry.kind) && entry.position <= sharedUpTo ? entry.id : [],
    ),
  );
  const news: SharedNote[] = [];
  const edits = new Map<string, string>();
  for (const file of files.filter(({ id }) => !forgotten.has(id))) {
    const note = own.get(file.id);
    if (!stored.has(file.id)) news.push(file);
    if (note?.entry.kind !== file.kind) continue;
    if (isUnedited(file, note)) shared.add(file.id);
    else {
      edits.set(file.id, identifyEdit(file));
      news.push({ ...file, id: identifyEdit(file), replaces: [file.id], standsAlone: undefined });
    }
  }
  const replaced = (await stream?.successors([...own.values()].map(({ entry }) => entry))) ?? new Map();

  const entries = new Map<string, Entry>();
  const linked = news.map((file) => ({
    ...file,
    replaces: [...new Set(file.replaces.flatMap((id) => [edits.get(id) ?? id, id]))],
  }));
  for (const [rank, { id, kind, at, replaces, standsAlone, body }] of sortByDescent(linked).entries()) {
    const earlier = replaces
      .flatMap((each) => entries.get(each) ?? own.get(each)?.entry ?? [])
      .filter((entry) => (entry.kind === SUMMARY) === (kind === SUMMARY));
    const isRival = (entry: Entry): boolean => !entries.has(entry.id) && !shared.has(entry.id);
    const rival = earlier.find((entry) => isRival(entry) && !replaced.has(entry.id));
    const inherited = body.topic ? topicKey(body.topic) : standsAlone ? undefined : earlier[0]?.key;
    // Never a key of the file's choosing, which might be that of the project's hub.
    const key = kind === SUMMARY ? SUMMARY_KEY : (rival?.key ?? inherited ?? derivedId("shared", id));
    // After what it replaces, and before whatever is stored next.
    const clock = Math.max(0, ...earlier.map((entry) => Math.floor(entry.clock))) + (rank + 1) / (linked.length + 1);
    const allowed = earlier.filter((entry) => !isRival(entry)).map((entry) => entry.id);
    entries.set(id, { id, clock, at, author: AUTHOR, kind, key, replaces: allowed, body });
  }
  return [...entries.values()];
}
