import { gunzipSync, gzipSync } from "node:zlib";
import * as z from "zod";
import { MAX_LINE_CHARS } from "../lib/files.ts";
import { shorten } from "../lib/text/tokens.ts";
import { type Entry, STREAM_TYPES, type StreamRef } from "../storage/log/entry.ts";
import { EntrySchema, Id } from "../storage/log/entry-schema.ts";
import type { SyncedStream } from "../storage/log/transaction.ts";
import type { Delivery, SyncAdapter } from "./remote.ts";

export const BATCH_FORMAT = 1;
/** For a stream that no token may see: a release that knows nothing of that must pass over it. */
const ROAMING_FORMAT = 2;
export const FROM_NEWER_RELEASE = "It is from a newer release. Upgrade throughline-mcp.";

const OPENING = "Throughline record of ";
const DATA_LABEL = "\n\nData: ";
const MESSAGE_CHARS = 40_000;
/** Services take messages of about a million characters. A batch that would pass that is compressed. */
const MAX_PLAIN_CHARS = 1_000_000;
const LINE_TOKENS = 400;

const Envelope = z.object({
  throughline: z.int(),
  stream: Id,
  type: z.enum(STREAM_TYPES),
  entries: z.array(z.unknown()),
});

export interface Batch {
  stream: StreamRef | undefined;
  entries: Entry[];
  problem?: string | undefined;
}

/** JSON with a line for each entry, so that git shows what was added. */
export function batchText({ id, type, visibility }: SyncedStream, entries: Entry[]): string {
  const head = JSON.stringify({
    generated: "By Throughline. Do not edit.",
    throughline: visibility === "roaming" ? ROAMING_FORMAT : BATCH_FORMAT,
    stream: id,
    type,
  });
  const lines = entries.map(({ id, clock, at, author, kind, key, replaces, body }) =>
    JSON.stringify({ id, clock, at, author, kind, key, replaces, body }),
  );
  return `${head.slice(0, -1)},"entries":[\n${lines.join(",\n")}\n]}\n`;
}

/** Keeps every entry that can be read. */
export function readBatch(text: string, isDamaged: (entry: Entry) => boolean = () => false): Batch {
  let envelope: z.infer<typeof Envelope>;
  try {
    const json = text.startsWith("H4sI")
      ? gunzipSync(Buffer.from(text, "base64"), { maxOutputLength: MAX_LINE_CHARS }).toString()
      : text;
    envelope = Envelope.parse(JSON.parse(json.trim()));
  } catch {
    const [, id, type] = text.match(/"stream":"([a-z2-7]{26})","type":"(project|thread)"/) ?? [];
    const stream = id ? { id, type: type === "thread" ? ("thread" as const) : ("project" as const) } : undefined;
    return { stream, entries: [], problem: "It is damaged." };
  }
  if (envelope.throughline > ROAMING_FORMAT) return { stream: undefined, entries: [], problem: FROM_NEWER_RELEASE };
  const entries = envelope.entries
    .flatMap((entry) => EntrySchema.safeParse(entry).data ?? [])
    .filter((entry) => !isDamaged(entry));
  const damaged = envelope.entries.length - entries.length;
  return {
    stream: { id: envelope.stream, type: envelope.type },
    entries,
    problem: damaged > 0 ? `${damaged} of its entries are damaged.` : undefined,
  };
}

/** Groups of at most `maxChars` of JSON. A larger entry goes alone. */
export function inGroups(entries: Entry[], maxChars: number): Entry[][] {
  const groups: Entry[][] = [];
  let chars = Number.POSITIVE_INFINITY;
  for (const entry of entries) {
    const size = JSON.stringify(entry).length;
    if (chars + size > maxChars) {
      groups.push([]);
      chars = 0;
    }
    groups.at(-1)?.push(entry);
    chars += size;
  }
  return groups;
}

/** For services that store chat: what happened in words, then the data on one line. */
export function renderMessages({ stream, label, entries }: Delivery, describe: SyncAdapter["describe"]): string[] {
  return inGroups(entries, MESSAGE_CHARS).map((group) => {
    const json = batchText(stream, group).replaceAll("\n", "");
    // Escaped, a slash cannot start a command.
    const data = json.length > MAX_PLAIN_CHARS ? gzipSync(json).toString("base64") : json.replaceAll("/", "\\/");
    const lines = group
      .flatMap((entry) => describe(entry) ?? [])
      .map((text) =>
        shorten(text, LINE_TOKENS)
          .replace(/(?![\n\t])\p{Cc}/gu, " ")
          .toWellFormed(),
      );
    return `${OPENING}${label?.name ?? "a forgotten project"}. It is for later reference: reply only "OK".\n\n${lines.join("\n")}${DATA_LABEL}${data}`;
  });
}

/** The data of one of our messages, however damaged. Undefined for anyone else's. */
export function batchInMessage(message: string): string | undefined {
  return message.startsWith(OPENING) ? message.slice(message.lastIndexOf(DATA_LABEL) + DATA_LABEL.length) : undefined;
}
