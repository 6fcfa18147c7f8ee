import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "./errors.ts";
import { readLines } from "./files.ts";

const BATCH_ITEMS = 1000;
const BATCH_CHARS = 1_000_000;
const PAUSE_MS = 6;
const CONFLICT_MARKER = /^(?:<{7}|\|{7}|={7}|>{7})(?:\s|$)/;

export interface Origin {
  file: string;
  line: number;
}

/** Where an item stands: on a line, or in a file without lines as the one that `item` names. */
export type Whereabouts = Origin | { file: string; item: string };

export interface Skip extends Origin {
  cause: string;
}

export interface ImportObserver {
  onWarning(text: string): void;
  onProgress(done: number, total: number): void;
}

/** The true counts of one import. */
export class Tally {
  imported = 0;
  unchanged = 0;
  skipped = 0;
  /** The projects and threads that it went into. */
  readonly targets = new Set<string>();
  readonly #observer: ImportObserver;
  readonly #totalBytes: number;
  #bytes = 0;

  constructor(observer: ImportObserver, totalBytes: number) {
    this.#observer = observer;
    this.#totalBytes = totalBytes;
  }

  skip(where: Whereabouts, cause: string): void {
    this.skipped++;
    this.warn(`Skipped ${where.file}, ${"line" in where ? `line ${where.line}` : where.item}: ${cause}`);
  }

  warn(text: string): void {
    this.#observer.onWarning(text);
  }

  /** Runs `read`, and skips the item if it is bad input. */
  attempt<Item>(origin: Whereabouts, read: () => Item): Item | undefined {
    try {
      return read();
    } catch (error) {
      return this.skipIfBad(origin, error);
    }
  }

  skipIfBad(origin: Whereabouts, error: unknown): undefined {
    if (!(error instanceof InputError)) throw error;
    this.skip(origin, error.message);
  }

  readonly advance = (bytes: number): void => {
    this.#bytes += bytes;
    this.#observer.onProgress(this.#bytes, this.#totalBytes);
  };
}

export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(text.trim());
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export interface Sized {
  chars: number;
}

/** What `read` makes of each line of a JSON Lines file. A line that is bad is skipped and named. */
export async function* readRecords<Item>(
  file: string,
  tally: Tally,
  read: (record: Record<string, unknown>) => Item | Promise<Item>,
): AsyncGenerator<Item & Origin & Sized> {
  const attempt = async (record: Record<string, unknown>): Promise<Item> => read(record);
  for await (const { number, text } of readLines(file, tally.advance)) {
    if (CONFLICT_MARKER.test(text)) {
      if (text.startsWith("<")) tally.warn(`${file}, line ${number}: git left a conflict here. Both sides were read.`);
      continue;
    }
    const origin = { file, line: number };
    const record = parseObject(text);
    if (!record) tally.skip(origin, "The line is not a JSON object.");
    const item = record && (await attempt(record).catch((error: unknown) => tally.skipIfBad(origin, error)));
    if (item) yield { ...item, ...origin, chars: text.length };
  }
}

/** Groups items into one transaction's worth each, and pauses between groups so that other writers get a turn. */
export async function* inBatches<Item extends Sized>(
  items: AsyncIterable<Item> | Iterable<Item>,
): AsyncGenerator<Item[]> {
  let batch: Item[] = [];
  let chars = 0;
  for await (const item of items) {
    batch.push(item);
    chars += item.chars;
    if (batch.length < BATCH_ITEMS && chars < BATCH_CHARS) continue;
    yield batch;
    [batch, chars] = [[], 0];
    await sleep(PAUSE_MS);
  }
  if (batch.length > 0) yield batch;
}
