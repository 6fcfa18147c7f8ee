import type { Entry, StoredEntry } from "./entry.ts";
import type { Member, Partition } from "./stream-state.ts";

/**
 * Entries that one transaction reads as if they had been merged into a stream. Nothing of them is stored. Every
 * look-up asks the database first, and then lets the overlay correct the answer.
 */
export interface Overlay {
  /** As they were given. */
  entries: Entry[];
  /** The same, with positions after the stream's last. */
  added: Map<string, StoredEntry>;
  /** By position. */
  members: Map<number, Member>;
  /** For an id, the added entries that replace it. */
  successors: Map<string, string[]>;
  /** The stream's own, less what has moved, and then the overlay's. */
  partitions: Partition[];
}

export const listMembers = (partitions: Partition[]): Member[] => partitions.flatMap(({ members = [] }) => members);

export const listStored = (partitions: Partition[]): Partition[] => partitions.filter(({ members }) => !members);

export function findAdded(overlay: Overlay | undefined, idPrefix: string): StoredEntry[] {
  return [...(overlay?.added.values() ?? [])].filter(({ id }) => id.startsWith(idPrefix));
}

/** The added entries that carry a secondary key, current or not. */
export function findAddedWith(overlay: Overlay | undefined, secondaryKey: string): StoredEntry[] {
  return [...(overlay?.members.values() ?? [])]
    .filter(({ entry, listSecondaryKeys }) => entry.isOverlaid && listSecondaryKeys().includes(secondaryKey))
    .map(({ entry }) => entry);
}

/** The stored entries that these have replaced only through the overlay, however many steps away. */
export function findStoredBehind(overlay: Overlay | undefined, ids: string[]): string[] {
  const reached = new Set(ids);
  for (const id of reached) for (const earlier of overlay?.added.get(id)?.replaces ?? []) reached.add(earlier);
  const moved = [...(overlay?.members.values() ?? [])].filter(({ entry }) => !entry.isOverlaid);
  return moved.map(({ entry }) => entry.id).filter((id) => reached.has(id));
}
