import type { Journal } from "../../../storage/log/journal.ts";
import type { Reader } from "../../../storage/log/transaction.ts";
import { findThread, Thread } from "../thread.ts";

/** Enough to tell apart two chats that open alike. */
export const TURNS_TO_COMPARE = 200;

async function indexByFirstTurn(reader: Reader): Promise<Map<string, string[]>> {
  const index = new Map<string, string[]>();
  for (const { stream, partitions } of await reader.streams("thread")) {
    const [first] = stream.visibility === "shared" ? await stream.turns([1]) : [];
    const id = first && (await Thread.of(stream, partitions))?.id;
    if (first && id) index.set(first.key, [...(index.get(first.key) ?? []), id]);
  }
  return index;
}

/** A thread that is named after its file or folder is found again by its turns, once that has been renamed. */
export class MovedThreads {
  readonly #journal: Journal;
  #index: Map<string, string[]> | undefined;

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  /** `id` itself, unless it is unused and another thread begins with the turns that have these keys. */
  findId(
    id: string,
    keys: string[],
    isCandidate: (id: string, turns: number) => boolean = () => true,
  ): Promise<string> {
    return this.#journal.read(async (reader) => {
      if (await findThread(reader, id)) return id;
      this.#index ??= await indexByFirstTurn(reader);
      for (const candidate of this.#index.get(keys[0] ?? "") ?? []) {
        const thread = await findThread(reader, candidate);
        if (!isCandidate(candidate, thread?.turns ?? 0)) continue;
        const numbers = keys.slice(0, Math.min(TURNS_TO_COMPARE, thread?.turns ?? 0)).map((_, at) => at + 1);
        const held = (await thread?.stream.turns(numbers)) ?? [];
        // Either may have gone on since.
        if (held.every(({ key }, at) => key === keys[at])) return candidate;
      }
      return id;
    });
  }
}
