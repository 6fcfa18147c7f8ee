import { hash, randomBytes } from "node:crypto";

export const STREAM_TYPES = ["project", "thread"] as const;
export type StreamType = (typeof STREAM_TYPES)[number];

export interface StreamRef {
  id: string;
  type: StreamType;
}

export const ID_CHARS = 26;
const SHORT_ID_CHARS = 10;
const ALPHABET = "abcdefghijklmnopqrstuvwxyz234567";

export const ID = /^[a-z2-7]{26}$/;

/** An entry as it is stored, exported and synced. Only `forget` ever changes one, by erasing its body. */
export interface Entry {
  id: string;
  /** Higher than the clock of every entry that its writer had seen in this stream. */
  clock: number;
  at: string;
  author: string;
  kind: string;
  /** The thing that this entry is a version of. */
  key: string;
  replaces: string[];
  body: Record<string, unknown> | null;
}

/** An entry, with its order of arrival in this store. */
export interface StoredEntry extends Entry {
  position: number;
  /** It is not in the log, but laid over it for one transaction. */
  isOverlaid?: true;
}

export interface Draft {
  /** For an entry that another in the same write must name. */
  id?: string;
  kind: string;
  body: Record<string, unknown>;
  /** By default the entry's own id. Every current entry of this key is replaced. */
  key?: string | undefined;
  /** Entries of other keys to replace as well. */
  replaces?: string[] | undefined;
  at?: string | undefined;
}

/** The first 128 bits, in base32. */
function encode(bytes: Uint8Array): string {
  let text = "";
  let pending = 0;
  let bits = 0;
  for (const byte of bytes.subarray(0, 16)) {
    pending = ((pending & 0xff) << 8) | byte;
    for (bits += 8; bits >= 5; bits -= 5) text += ALPHABET[(pending >> (bits - 5)) & 31];
  }
  return text + ALPHABET[(pending << (5 - bits)) & 31];
}

export function randomId(): string {
  return encode(randomBytes(16));
}

/** An id that is the same on every machine. Keys are made this way, so that none keeps a forgotten name. */
export function derivedId(...parts: unknown[]): string {
  return encode(hash("sha256", JSON.stringify(parts), "buffer"));
}

export function shortId(id: string): string {
  return id.slice(0, SHORT_ID_CHARS);
}

/** The lowest and highest id that a short id can stand for, or undefined if it is no id. */
export function idRange(typed: string): [string, string] | undefined {
  const start = typed.trim().toLowerCase();
  if (!/^[a-z2-7]{10,26}$/.test(start)) return undefined;
  return [start.padEnd(ID_CHARS, "2"), start.padEnd(ID_CHARS, "z")];
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** The order on which every machine agrees. */
export function byClock(a: Entry, b: Entry): number {
  return a.clock - b.clock || compareText(a.id, b.id);
}

/** A text that sorts as `byClock` does. */
export function clockOrder(entry: Pick<Entry, "clock" | "id">): string {
  return `${Math.floor(entry.clock).toString(36).padStart(10, "0")}${shortId(entry.id)}`;
}

export const FORGET = "forget";

/** The ids that an entry erases: none, unless it is a `forget`. */
export function idsForgottenBy(entry: Entry): string[] {
  const ids = entry.kind === FORGET && entry.body?.ids;
  return Array.isArray(ids) && ids.every((id) => typeof id === "string" && ID.test(id)) ? ids : [];
}
