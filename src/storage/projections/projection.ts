import { isDeepStrictEqual } from "node:util";
import type { AnalysedDocument } from "../index/posting-format.ts";
import { byClock, type Entry } from "../log/entry.ts";
import { PLACEMENT, parsePlacement } from "../log/placement.ts";

/** How an entry appears in the view. The journal knows no kinds of its own: each job says how its entries are projected. */
export interface Projection {
  /** The list that it is on while it is current. Partitions are counted, paged and searched one by one. */
  partition: string;
  /** Orders it in the partition. Time order by default. */
  sortKey?: string;
  /** What search finds it by. */
  text?: string;
  /** The files that it cites. Their paths are in `text` too. */
  files?: string[];
  /** Any other parts of `text` that speak for the whole of it, such as a topic. */
  labels?: string[];
  /** Words that find it only when given whole, such as a hash, whose pieces mean nothing. */
  identifiers?: string[];
  /** For a turn of a conversation: who spoke, what they asked, and six bits that ranking may use as it likes. */
  turn?: { speaker: string | undefined; questions: string; traits: number };
  /** Ids, from `derivedId`, by which it can be looked up even after it is replaced. Only writes need them. */
  secondaryKeys?: () => string[];
  /** The partition for differing versions of one key. Without one, the latest version wins. */
  conflictPartition?: string;
}

/** By kind. Answers undefined for a body that it cannot read; the entry is then kept but not shown. */
export type Projectors = Record<string, (entry: Entry) => Projection | undefined>;

/** How entries become the view. The layers above the store supply it. */
export interface ViewRules {
  /** Higher whenever an entry would be projected or analysed differently. Stores then rebuild their view. */
  version: number;
  projectors: Projectors;
  analyse(projected: Projected): AnalysedDocument;
}

/** Holds what has been replaced or outranked. */
export const HISTORY = "history";

/** The partition that says what a stream is called and where it belongs. It is cached across streams. */
export const CATALOGUE = "catalogue";

/** The partition whose entries are numbered from 1, in their order on it. */
export const TURNS = "turns";

export interface Projected {
  entry: Entry;
  projection: Projection;
}

export function projectEntry(entry: Entry, projectors: Projectors): Projected {
  if (parsePlacement(entry)) return { entry, projection: { partition: PLACEMENT } };
  const projector = entry.body && Object.hasOwn(projectors, entry.kind) ? projectors[entry.kind] : undefined;
  return { entry, projection: projector?.(entry) ?? { partition: "unread" } };
}

/** The partition of each unreplaced entry of one key, by id. It depends on the set alone, never on the order of arrival. */
export function assignPartitions(heads: Projected[]): Map<string, string> {
  const shown: Projected[] = [];
  for (const head of heads.toSorted((a, b) => byClock(b.entry, a.entry))) {
    const isRival = (other: Projected): boolean =>
      Boolean(head.projection.conflictPartition && other.projection.conflictPartition) &&
      !(head.entry.kind === other.entry.kind && isDeepStrictEqual(head.entry.body, other.entry.body));
    if (shown.every(isRival)) shown.push(head);
  }
  const choosePartition = ({ projection }: Projected): string =>
    (shown.length > 1 && projection.conflictPartition) || projection.partition;
  return new Map(heads.map((head) => [head.entry.id, shown.includes(head) ? choosePartition(head) : HISTORY]));
}
