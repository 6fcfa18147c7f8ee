import * as v from "valibot";
import { slugify } from "../../../lib/text/fold.ts";
import { firstLine } from "../../../lib/text/tokens.ts";
import { shortId } from "../../../storage/log/entry.ts";
import { NoteBody, SUMMARY } from "../notes/notes.ts";

/*
 * One file for each version of a note, which is never changed or deleted. Two branches then only ever add files, and
 * git has nothing to merge. Deleting a replaced one would not do: git would take two rival reversals for two renames.
 */

export const SHARED_FOLDER = ".throughline";
export const SHARED_FORMAT = 1;
export const MAX_SHARED_FILES = 10_000;

/** By kind. */
export const SUBFOLDERS = new Map([
  ["decision", "decisions"],
  ["risk", "risks"],
  ["task", "tasks"],
  [SUMMARY, "summaries"],
]);

/** All that a file can say. It has no way to pin a note, or to name another project. */
export const SharedNote = v.object({
  id: v.string(),
  kind: v.string(),
  at: v.string(),
  /** Its earlier versions, nearest first. Some may have no file. */
  replaces: v.array(v.string()),
  /** It is no rival of what else has replaced those: someone has said that both hold. */
  standsAlone: v.optional(v.boolean()),
  body: v.pick(NoteBody, [
    "note",
    "status",
    "topic",
    "files",
    "keywords",
    "priority",
    "blockedBy",
    "comments",
    "created",
  ]),
});
export type SharedNote = v.InferOutput<typeof SharedNote>;

/** From the shared folder. */
export function nameFile({ id, kind, at, body }: SharedNote): string {
  const words = slugify(firstLine(body.note).split(/\s+/).slice(0, 8).join(" ")).replace(/-$/, "");
  return `${SUBFOLDERS.get(kind)}/${[at.slice(0, 10), words, shortId(id)].filter(Boolean).join("-")}.md`;
}

export const readShortId = (file: string): string | undefined => file.match(/([a-z2-7]{10})\.md$/i)?.[1]?.toLowerCase();

/** A text as a file gives it back. */
export const normaliseText = (text: string): string => text.replace(/\r\n?/g, "\n").trim();

/** JSON is YAML, and is needed only where plain words would be read as something else. */
const quote = (value: string | number | boolean): string =>
  /^[\p{L}\p{N}_](?:[\p{L}\p{N}_./ -]|:(?=\d))*(?<! )$/u.test(String(value)) ? String(value) : JSON.stringify(value);

export function renderFile({ id, at, replaces, standsAlone, body }: SharedNote): string {
  const fields = {
    format: SHARED_FORMAT,
    id,
    date: at,
    created: body.created?.at,
    topic: body.topic,
    status: body.status,
    priority: body.priority,
    blocked_by: body.blockedBy?.map(({ task }) => task),
    files: body.files,
    keywords: body.keywords,
    replaces,
    stands_alone: standsAlone,
  };
  const lines = Object.entries(fields).flatMap(([name, value]) => {
    if (!Array.isArray(value)) return value === undefined ? [] : `${name}: ${quote(value)}`;
    return value.length > 0 ? [`${name}:`, ...value.map((item) => `  - ${quote(item)}`)] : [];
  });
  const comments = (body.comments ?? []).flatMap(({ at: date, by, text }) => [
    `  - date: ${quote(date)}`,
    ...(by ? [`    by: ${quote(by)}`] : []),
    `    text: ${quote(text)}`,
  ]);
  return [
    "---",
    ...lines,
    ...(comments.length > 0 ? ["comments:", ...comments] : []),
    "---",
    "",
    normaliseText(body.note),
    "",
  ].join("\n");
}

/** A path that names something in the repository, and so means the same in every clone. */
export const isPortable = (path: string): boolean => !/^(?:[~/\\]|[a-z]:)|(?:^|[\\/])\.\.(?:[\\/]|$)/i.test(path);
