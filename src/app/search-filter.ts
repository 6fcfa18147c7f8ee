import { COMMIT } from "../features/projects/commits/entries.ts";
import { REMARK } from "../features/projects/context/conversation.ts";
import { NOTE_KINDS, parseNotes, SUMMARY, toState } from "../features/projects/notes/notes.ts";
import { formerPartitions, searchablePartitions } from "../features/projects/notes/searchable.ts";
import { ARTIFACT, MESSAGE, RECAP } from "../features/threads/entries.ts";
import { searchableThreadPartitions } from "../features/threads/searchable.ts";
import { InputError } from "../lib/errors.ts";
import type { CorpusPart } from "../search/matches.ts";
import { readMoment } from "../search/moments.ts";
import type { Filter } from "../storage/index/dates.ts";
import type { StoredEntry } from "../storage/log/entry.ts";
import type { StreamPartitions } from "../storage/log/transaction.ts";
import { HISTORY, TURNS } from "../storage/projections/projection.ts";

export const KINDS = [...NOTE_KINDS, SUMMARY, COMMIT, "conversation", ARTIFACT] as const;

/** The kinds of hit that are not stored under their own name alone. */
const ENTRY_KINDS: Record<string, string[]> = { conversation: [MESSAGE, REMARK], [SUMMARY]: [SUMMARY, RECAP] };

type Arguments = { [Name in "kind" | "since" | "before"]?: string | undefined };

function readBound(name: string, written: string | undefined): string | undefined {
  const moment = written && readMoment(written, new Date());
  if (!written || moment) return moment;
  throw new InputError(`${name} is not a date that can be read one way only: ${written}.`, {
    next: 'Write it as 2025-03-14, "March 2025", "yesterday" or "3 days ago".',
  });
}

export function readFilter({ kind, ...period }: Arguments): Filter {
  const [since, before] = [readBound("since", period.since), readBound("before", period.before)];
  if (since && before && since >= before) {
    throw new InputError(`Nothing is both since ${since} and before ${before}.`, {
      next: "Make before later than since. For one day, give the next day as before.",
    });
  }
  return { since, before, kinds: kind ? (ENTRY_KINDS[kind] ?? [kind]) : undefined };
}

/** What a search reads of one stream. */
export function narrow(
  { stream, partitions }: StreamPartitions,
  { since, kinds }: Filter,
  includeHistory: boolean,
): CorpusPart {
  if (since && stream.updatedAt < since && !stream.scope.overlay) return { stream, partitions: [] };
  if (stream.type === "project") {
    const former = includeHistory ? [] : formerPartitions(partitions);
    return { stream, partitions: searchablePartitions(partitions, includeHistory, kinds), former };
  }
  const isWanted = (name: string): boolean =>
    !kinds || name === HISTORY || kinds.includes(name === TURNS ? MESSAGE : name);
  return {
    stream,
    partitions: searchableThreadPartitions(partitions, includeHistory).filter(({ name }) => isWanted(name)),
  };
}

/** Whether a search may show a note that it did not find in its own partitions. */
export function admitsNote(entry: StoredEntry, { since = "", before, kinds }: Filter): boolean {
  const isInPeriod = entry.at >= since && (!before || entry.at < before);
  return isInPeriod && (!kinds || kinds.includes(entry.kind)) && toState(parseNotes([entry])[0]?.status) !== "dropped";
}
