import { pack } from "../../../context/pack.ts";
import { passageStart } from "../../../context/passage.ts";
import { rememberSizes, type Truncatable } from "../../../context/sections.ts";
import { countJsonTokens, shorten } from "../../../lib/text/tokens.ts";
import { shortId } from "../../../storage/log/entry.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import type { ShownNote } from "../results.ts";
import { getPriority } from "../tasks/fields.ts";
import { listMissing, type Note } from "./notes.ts";

const PASSAGE_TOKENS = 40;

export function showStatus({ entry, status }: Note): string | undefined {
  return status ?? (entry.kind === "task" ? "open" : undefined);
}

export function showNote(note: Note): ShownNote {
  const { entry, topic, pinned, files } = note;
  return {
    id: shortId(entry.id),
    note: note.note,
    at: entry.at,
    kind: entry.kind,
    status: showStatus(note),
    priority: entry.kind === "task" ? getPriority(note) : undefined,
    topic,
    pinned,
    shared: entry.isOverlaid,
    files,
    stale: listMissing(note),
  };
}

/** The latest of a task's comments that fit. */
export function showComments({ comments = [] }: Note, maxTokens: number): ShownNote["comments"] {
  const cut = comments.map((comment) => ({ ...comment, text: shorten(comment.text, maxTokens / 2) }));
  return omitEmpty(pack(cut.reverse(), maxTokens, countJsonTokens).kept.reverse());
}

export function withFilesWithin(note: ShownNote, maxTokens: number): ShownNote {
  const { kept, omitted } = pack(note.files ?? [], maxTokens, countJsonTokens);
  return omitted > 0 ? { ...note, files: kept, files_omitted: omitted } : note;
}

/** A note that can be shortened: to the part about a query, else to its gist, else to its opening. */
export function truncatableNote(
  note: Note,
  fields: Partial<ShownNote> = {},
  weights?: ReadonlyMap<string, number>,
): Truncatable<ShownNote> {
  const whole: ShownNote = { ...showNote(note), ...fields };
  let excerpt: string | undefined;
  const render = (textTokens: number): ShownNote => {
    if (shorten(note.note, textTokens) === note.note) return withFilesWithin(whole, textTokens);
    if (excerpt === undefined) {
      const start = weights ? passageStart(note.note, weights, PASSAGE_TOKENS) : 0;
      excerpt = start > 0 ? `…${note.note.slice(start)}` : (note.gist ?? note.note);
    }
    return { ...whole, note: shorten(excerpt, textTokens), files: undefined, shortened: true };
  };
  return rememberSizes(render);
}

/** How each note was last shown without a focus. One context is much like the last. */
const briefs = new WeakMap<Note, { fields: string; item: Truncatable<ShownNote> }>();

/** As a context shows it: a record's title and decision say what is current, and its background can be asked for. */
export function briefNote(
  note: Note,
  fields: Partial<ShownNote>,
  weights?: ReadonlyMap<string, number>,
): Truncatable<ShownNote> {
  if (weights) return truncatableNote(note, fields, weights);
  // A field that is undefined hides the note's own, so its name counts.
  const signature = Object.keys(fields).join() + JSON.stringify(fields);
  const known = briefs.get(note);
  if (known?.fields === signature) return known.item;
  const item = note.gist
    ? truncatableNote({ ...note, note: note.gist }, { ...fields, shortened: true })
    : truncatableNote(note, fields);
  briefs.set(note, { fields: signature, item });
  return item;
}
