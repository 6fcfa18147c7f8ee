import * as v from "valibot";
import { parseDocument } from "yaml";
import { readIsoDate } from "../../../lib/dates.ts";
import { InputError, isSystemError } from "../../../lib/errors.ts";
import { readText } from "../../../lib/files.ts";
import { FRONT_MATTER } from "../../../lib/text/front-matter.ts";
import { ID } from "../../../storage/log/entry.ts";
import {
  MAX_COMMENT_CHARS,
  MAX_LIST_ITEMS,
  MAX_NAME_CHARS,
  MAX_PATH_CHARS,
  MAX_TEXT_BYTES,
} from "../../../tool/limits.ts";
import { Masker } from "../../../tool/masking/masker.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { MAX_KEYWORDS, NOTE_TEXT_FIELDS, readTopic, storedStatus } from "../notes/notes.ts";
import { readPriority } from "../tasks/fields.ts";
import { isPortable, normaliseText, SHARED_FORMAT, type SharedNote } from "./format.ts";

const MAX_FILE_BYTES = 2 * MAX_TEXT_BYTES;
const CONFLICT_MARKERS = /^<{7} .*^={7}$.*?^>{7} /ms;

const Line = (maxChars: number) => v.pipe(v.string(), v.trim(), v.maxLength(maxChars), v.regex(/^\P{Cc}*$/u));
const Id = v.pipe(v.string(), v.trim(), v.toLowerCase(), v.regex(ID));
/** A date in the future would put a note ahead of all others for good. */
const Moment = v.pipe(
  v.string(),
  v.transform(readIsoDate),
  v.string(),
  v.transform((at) => [at, new Date().toISOString()].sort()[0] ?? at),
);
const List = <Item extends v.GenericSchema>(item: Item) =>
  v.optional(
    v.pipe(
      v.unknown(),
      v.transform((given) => [given].flat()),
      v.maxLength(MAX_LIST_ITEMS),
      v.array(item),
    ),
    [],
  );

const Fields = v.object({
  id: Id,
  date: Moment,
  created: v.optional(Moment),
  topic: v.optional(Line(MAX_NAME_CHARS)),
  status: v.optional(Line(MAX_NAME_CHARS)),
  priority: v.optional(
    v.pipe(
      v.string(),
      v.transform((typed) => readPriority(typed)),
      v.number(),
    ),
  ),
  blocked_by: List(Id),
  files: List(Line(MAX_PATH_CHARS)),
  keywords: List(Line(MAX_NAME_CHARS)),
  replaces: List(Id),
  stands_alone: v.optional(v.string()),
  comments: List(
    v.object({
      date: Moment,
      by: v.optional(Line(MAX_NAME_CHARS)),
      text: v.pipe(v.string(), v.maxLength(2 * MAX_COMMENT_CHARS)),
    }),
  ),
});

function readMapping(yaml: string): Record<string, unknown> {
  const document = parseDocument(yaml, { schema: "failsafe" });
  const [error] = document.errors;
  if (error) throw new InputError(`Line ${(error.linePos?.[0].line ?? 0) + 1} is not valid YAML.`);
  try {
    const entries = Object.entries(document.toJS({ maxAliasCount: 0 }) ?? {});
    return Object.fromEntries(entries.flatMap(([name, value]) => (value ? [[name.toLowerCase(), value]] : [])));
  } catch (cause) {
    throw new InputError("Its front matter has a YAML alias.", { cause });
  }
}

function parseText(source: string, kind: string): SharedNote {
  if (CONFLICT_MARKERS.test(source.replace(/^```.*?^```/gms, "")))
    throw new InputError("It holds git's conflict markers.");
  const [matched, yaml = ""] = source.match(FRONT_MATTER) ?? [];
  if (!matched) throw new InputError("It has no front matter between two lines of ---.");
  const mapping = readMapping(yaml);
  if (Number(mapping.format) > SHARED_FORMAT)
    throw new InputError("A newer release wrote it. Upgrade throughline-mcp.");
  if (Number(mapping.format) !== SHARED_FORMAT) throw new InputError("Its format is missing or wrong.");
  const parsed = v.safeParse(Fields, mapping);
  if (!parsed.success) throw new InputError(`Its ${String(parsed.issues[0].path?.[0].key)} is missing or wrong.`);
  const { id, date, created, replaces, stands_alone, ...fields } = parsed.output;
  const note = normaliseText(source.slice(matched.length));
  if (!note) throw new InputError("It has no text.");
  const body = {
    note,
    status: storedStatus(fields.status),
    topic: readTopic(fields.topic),
    files: omitEmpty(fields.files.filter(isPortable)),
    keywords: omitEmpty(fields.keywords.slice(0, MAX_KEYWORDS)),
    ...(kind === "task" && {
      priority: fields.priority,
      blockedBy: omitEmpty(fields.blocked_by.map((task) => ({ task }))),
      comments: omitEmpty(fields.comments.map(({ date: at, by, text }) => ({ at, by, text }))),
      created: created ? { at: created, clock: 0 } : undefined,
    }),
  };
  return { id, kind, at: date, replaces, standsAlone: stands_alone?.toLowerCase() === "true" || undefined, body };
}

/** Makes a function that answers a file's note, masked like any other, or says what is wrong with the file. */
export async function createParser(
  redact: (text: string) => string,
): Promise<(path: string, kind: string) => Promise<SharedNote | string>> {
  const masker = await Masker.create(redact);
  return async (path, kind) => {
    try {
      const shared = parseText(readText(path, MAX_FILE_BYTES), kind);
      const body = await masker.fields(shared.body, NOTE_TEXT_FIELDS);
      if (body.comments)
        body.comments = await Promise.all(body.comments.map((each) => masker.fields(each, ["text", "by"])));
      // Through JSON, so that it equals the same note when that is read from the cache or the log.
      return JSON.parse(JSON.stringify({ ...shared, body }));
    } catch (error) {
      if (error instanceof InputError || isSystemError(error))
        return error.message.replace(path, "the file").replace(/^./, (first) => first.toUpperCase());
      throw error;
    }
  };
}
