import * as z from "zod";
import { errorMessage, InputError } from "../../../lib/errors.ts";
import { inBatches, type Sized, type Tally } from "../../../lib/importing.ts";
import { readDate } from "../../../lib/written-dates.ts";
import { type Draft, derivedId } from "../../../storage/log/entry.ts";
import type { Journal } from "../../../storage/log/journal.ts";
import type { Writer } from "../../../storage/log/transaction.ts";
import { MAX_NAME_CHARS, refuseLongText } from "../../../tool/limits.ts";
import type { Masker } from "../../../tool/masking/masker.ts";
import { MESSAGE, type MessageBody, threadStreamId } from "../entries.ts";
import { changeThread, findThread, type ThreadSettings } from "../thread.ts";
import type { MovedThreads } from "./moved.ts";

export interface ImportedThread {
  id: string;
  /** Given to the thread when it is created. After that they are its user's. */
  settings: ThreadSettings;
  at: string | undefined;
}

/** A turn, a summary or an artifact. Without a draft it only makes sure that the thread exists. */
export interface ImportedItem extends Sized {
  thread: ImportedThread;
  draft?: Draft & { key: string };
}

/** One line of plain text, of a name's length. */
export const Label = z
  .string()
  .transform(
    (text) => [...text.replace(/[\s\p{Cc}]+/gu, " ").trim()].slice(0, MAX_NAME_CHARS / 2).join("") || undefined,
  )
  .optional()
  .catch(undefined);

/** Free text that becomes a `Label` only when it is stored, since half a credential is not recognised. */
export const Title = z
  .string()
  .transform((text) => text.trim() || undefined)
  .optional()
  .catch(undefined);

const cutTitle = <Fields extends object>(fields: Fields): Fields =>
  "title" in fields ? { ...fields, title: Label.parse(fields.title) } : fields;

/** A date as written, or Unix time in seconds or milliseconds. */
export function parseTime(value: unknown): string | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const text = String(value).trim();
  // 20260217 and 202602170900 are dates, since as Unix times they would be in the 1970s.
  if (/^(?:19|20)\d{6}(?:\d{4}|\d{6})?$/.test(text) || !/^\d{9,13}(?:\.\d+)?$/.test(text)) return readDate(text);
  const count = Number(text);
  return new Date(count < 1e11 ? count * 1000 : count).toISOString();
}

/** `source` tells the turn from every other in its thread, and is the same in every later export. */
export function turnItem(
  thread: ImportedThread,
  source: unknown[],
  body: MessageBody,
  at: string | undefined,
): ImportedItem {
  const draft = { kind: MESSAGE, key: derivedId(MESSAGE, ...source), body, at };
  return { thread, draft, chars: refuseLongText(body.content).length };
}

export const listTurnKeys = (items: ImportedItem[]): string[] =>
  items.flatMap(({ draft }) => (draft?.kind === MESSAGE ? draft.key : []));

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`It is not JSON: ${errorMessage(error)}.`);
  }
}

/** A word that a format fixes, however it is written. */
export const Keyword = z.string().trim().toLowerCase();

export function parseAs<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const path = error.issues[0]?.path.join(".");
  throw new InputError(`It is not ${what}${path ? `: ${path} is missing or wrong` : ""}.`);
}

/** Writes what one thread has never held, even in a version that has since been replaced. Answers how much. */
export async function storeNew(
  writer: Writer,
  { id, settings, at }: ImportedThread,
  items: ImportedItem[],
  onDiverged?: (turn: number) => void,
): Promise<number> {
  const drafts = items.flatMap(({ draft }) => (draft ? { ...draft, body: cutTitle(draft.body) } : []));
  const thread = await findThread(writer, id);
  const stream = await writer.open(threadStreamId(id));
  const heads = (await stream?.current(...drafts.map(({ key }) => key))) ?? [];
  const past =
    (await stream?.lineage(
      heads.filter(({ kind }) => kind !== MESSAGE),
      "earlier",
    )) ?? [];
  const identifyVersion = ({ kind, key, body }: Pick<Draft, "kind" | "key"> & { body: unknown }): string =>
    kind === MESSAGE ? `${key}` : JSON.stringify([key, body]);
  const held = new Set([...heads, ...past].map(identifyVersion));
  const fresh = drafts.filter((draft) => !held.has(identifyVersion(draft)) && held.add(identifyVersion(draft)));
  const matched = Math.max(0, ...((await stream?.findTurnNumbers(heads))?.values() ?? []));
  if (matched > 0 && matched < (thread?.turns ?? 0) && fresh.some(({ kind }) => kind === MESSAGE))
    onDiverged?.(matched);
  const link = settings.project ? { project: settings.project } : {};
  // No model of ours has been shown anything in it yet.
  const founding = { ...cutTitle(settings), ...(settings.project && { sources: "" }) };
  await changeThread(writer, id, { settings: thread ? link : founding, drafts: fresh, at });
  return fresh.length;
}

export interface ThreadImportJob {
  journal: Journal;
  tally: Tally;
  masker: Masker;
  threadId: string | undefined;
  moved: MovedThreads;
  /** The stream of the project that the threads are linked to. */
  project: string | undefined;
}

/** Many short threads share a transaction, and a long one takes many. */
export async function importItems(
  items: AsyncIterable<ImportedItem> | Iterable<ImportedItem>,
  job: ThreadImportJob,
): Promise<void> {
  const { journal, tally, masker, project } = job;
  for await (const batch of inBatches(items)) {
    const byThread = new Map<ImportedThread, ImportedItem[]>();
    for (const { draft, ...rest } of batch) {
      const item = {
        ...rest,
        draft: draft && { ...draft, body: await masker.fields(draft.body, ["title", "name", "content", "text"]) },
      };
      byThread.get(item.thread)?.push(item) ?? byThread.set(item.thread, [item]);
    }
    const written = await journal.write(async (writer) => {
      let count = 0;
      for (const [thread, own] of byThread) {
        const warn = (turn: number): void =>
          tally.warn(
            `${thread.id} and the file differ after turn ${turn}. The thread keeps its turns, and the file's follow them.`,
          );
        count += await storeNew(
          writer,
          { ...thread, settings: { ...(await masker.fields(thread.settings, ["title", "system_prompt"])), project } },
          own,
          warn,
        );
      }
      return count;
    });
    for (const { id } of byThread.keys()) tally.targets.add(id);
    tally.imported += written;
    tally.unchanged += batch.filter(({ draft }) => draft).length - written;
  }
}
