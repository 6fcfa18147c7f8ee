import { listMembers, type Overlay } from "../log/overlay.ts";
import type { Member, Partition } from "../log/stream-state.ts";
import {
  BLOCK_POSITIONS,
  findBlock,
  joinBlocks,
  locateBlock,
  type PostingList,
  type Postings,
  packPosting,
  unpackPostings,
} from "./posting-format.ts";

function withoutMoved(postings: Postings, { members }: Overlay): Postings {
  const kept = Array.from(postings.positions).flatMap((position, index) => (members.has(position) ? [] : index));
  if (kept.length === postings.positions.length) return postings;
  const pick = (column: ArrayLike<number> = []): number[] => kept.map((index) => column[index] ?? 0);
  const { positions, counts, lengths, inOpening, flags } = postings;
  return {
    positions: pick(positions),
    counts: pick(counts),
    lengths: pick(lengths),
    inOpening: pick(inOpening),
    flags: pick(flags),
  };
}

function listPostings(members: Member[], term: string): Postings[] {
  const blocks = new Map<number, string>();
  for (const { entry, analyse } of members) {
    const { occurrences, length } = analyse();
    const [occurrence, block] = [occurrences.get(term), locateBlock(entry.position)];
    if (occurrence)
      blocks.set(block, (blocks.get(block) ?? "") + packPosting(entry.position % BLOCK_POSITIONS, occurrence, length));
  }
  return [...blocks].map(([block, packed]) =>
    unpackPostings([{ first: block * BLOCK_POSITIONS, packed: Buffer.from(packed, "latin1") }]),
  );
}

/** The stored lists of some terms in some partitions, as they would be had the overlay been merged. */
export function overlayPostings(
  overlay: Overlay,
  partitions: Partition[],
  terms: string[],
  stored: Map<string, PostingList>,
): Map<string, PostingList> {
  const members = listMembers(partitions);
  const lists = new Map<string, PostingList>();
  for (const term of terms) {
    const kept = (stored.get(term) ?? []).map((postings) => withoutMoved(postings, overlay));
    const pieces = [...kept.filter(({ positions }) => positions.length > 0), ...listPostings(members, term)];
    const blocks = [...new Set(pieces.map(findBlock))].sort((a, b) => a - b);
    const list = blocks.map((block) => joinBlocks(pieces.filter((piece) => findBlock(piece) === block)));
    if (list.length > 0) lists.set(term, list);
  }
  return lists;
}

/** Each term of the overlaid entries in some partitions, once for every entry that holds it. */
export function listOverlaidTerms(partitions: Partition[]): string[] {
  return listMembers(partitions).flatMap(({ analyse }) => [...analyse().occurrences.keys()]);
}
