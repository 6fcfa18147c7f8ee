import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { derivedId, randomId } from "../../storage/log/entry.ts";

/** Hosts delete their transcripts after this long, and the conversation cannot go on. */
const KEPT_MS = 30 * 24 * 3600 * 1000;
const MAX_FILES_AT_HAND = 20;

type Event = "given" | "touched" | "prompted" | "reminded" | "compacted";
type Line = [event: Event, value: string, writer: string];

export const conversationsFolderIn = (home: string): string => join(home, "state", "conversations");

/**
 * What one conversation, or one subagent in it, has been handed and has touched. It is a file that hooks append to,
 * since they must not wait for the store's write lock. Losing it only repeats a hint.
 */
export class ConversationState {
  readonly #file: string | undefined;
  readonly #writer = randomId();
  #lines: Line[];

  /** Without a `name`, as for a hook that is run by hand, nothing is remembered. */
  constructor(home: string, name: string[] | undefined) {
    this.#file = name && join(conversationsFolderIn(home), derivedId(...name));
    this.#lines = this.#read();
  }

  /** Since the last compaction. */
  get given(): Set<string> {
    return new Set(this.#listValues("given", this.#sinceCompaction()));
  }

  /** Latest first. */
  get files(): string[] {
    return [...new Set(this.#listValues("touched").reverse())].slice(0, MAX_FILES_AT_HAND);
  }

  get reminders(): string[] {
    return this.#listValues("reminded");
  }

  /** Infinite before the first reminder. */
  get promptsSinceReminder(): number {
    const last = this.#lines.findLastIndex(([event]) => event === "reminded");
    return last < 0 ? Infinity : this.#listValues("prompted", this.#lines.slice(last)).length;
  }

  record(event: Event, values: string[] = [""]): void {
    const lines = values.map((value): Line => [event, value, this.#writer]);
    this.#lines.push(...lines);
    if (!this.#file || lines.length === 0) return;
    try {
      if (!existsSync(this.#file)) prepareFolder(join(this.#file, ".."));
      appendFileSync(this.#file, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
      this.#lines = this.#read();
    } catch {
      // A folder that cannot be written can still be recalled from.
    }
  }

  /** Records ids as given, and answers those that no other hook has taken first: a host reads several files at once. */
  claim(ids: string[]): Set<string> {
    this.record("given", ids);
    const lines = this.#sinceCompaction();
    const isOurs = (id: string): boolean =>
      lines.find(([event, value]) => event === "given" && value === id)?.[2] === this.#writer;
    return new Set(ids.filter(isOurs));
  }

  #sinceCompaction(): Line[] {
    return this.#lines.slice(this.#lines.findLastIndex(([event]) => event === "compacted") + 1);
  }

  #listValues(wanted: Event, lines = this.#lines): string[] {
    return lines.flatMap(([event, value]) => (event === wanted ? value : []));
  }

  #read(): Line[] {
    const text = this.#file && existsSync(this.#file) ? readFileSync(this.#file, "utf8") : "";
    return text.split("\n").flatMap((line) => {
      try {
        const parsed = JSON.parse(line);
        return Array.isArray(parsed) ? [[parsed[0], String(parsed[1]), parsed[2]]] : [];
      } catch {
        return [];
      }
    });
  }
}

function prepareFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Now and then is enough, and costs most starts nothing.
  if (Math.random() > 0.05) return;
  for (const file of readdirSync(folder).map((name) => join(folder, name)))
    if ((statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < Date.now() - KEPT_MS) rmSync(file, { force: true });
}
