import { isDeepStrictEqual } from "node:util";
import { byClock, type Entry } from "../log/entry.ts";

/** How an entry appears in the view. The journal knows no kinds of its own: each job says how its entries are filed. */
export interface Filing {
  /** The list that it is on while it is current. Shelves are counted, paged and searched one by one. */
  shelf: string;
  /** Its place on the shelf. Time order by default. */
  order?: string;
  /** What search finds it by. */
  text?: string;
  /** For a turn of a conversation: who spoke, what they asked, and six bits that ranking may use as it likes. */
  turn?: { speaker: string | undefined; questions: string; traits: number };
  /** Ids, from `derivedId`, by which it can be looked up even after it is replaced. */
  marks?: string[];
  /** The shelf for differing versions of one key. Without one, the latest version wins. */
  conflictShelf?: string;
}

/** By kind. Answers undefined for a body that it cannot read; the entry is then kept but not shown. */
export type Filers = Record<string, (entry: Entry) => Filing | undefined>;

/** Holds what has been replaced or outranked. */
export const HISTORY = "history";

/** The shelf that says what a stream is called and where it belongs. It is cached across streams. */
export const CATALOGUE = "catalogue";

/** The shelf whose entries are numbered from 1, in their order on it. */
export const TURNS = "turns";

export interface Filed {
  entry: Entry;
  filing: Filing;
}

export function file(entry: Entry, filers: Filers): Filed {
  const filer = entry.body && Object.hasOwn(filers, entry.kind) ? filers[entry.kind] : undefined;
  return { entry, filing: filer?.(entry) ?? { shelf: "unread" } };
}

/** The shelf of each unreplaced entry of one key, by id. It depends on the set alone, never on the order of arrival. */
export function shelve(heads: Filed[]): Map<string, string> {
  const shown: Filed[] = [];
  for (const head of heads.toSorted((a, b) => byClock(b.entry, a.entry))) {
    const isRival = (other: Filed): boolean =>
      Boolean(head.filing.conflictShelf && other.filing.conflictShelf) &&
      !(head.entry.kind === other.entry.kind && isDeepStrictEqual(head.entry.body, other.entry.body));
    if (shown.every(isRival)) shown.push(head);
  }
  const shelfOf = ({ filing }: Filed): string => (shown.length > 1 && filing.conflictShelf) || filing.shelf;
  return new Map(heads.map((head) => [head.entry.id, shown.includes(head) ? shelfOf(head) : HISTORY]));
}
