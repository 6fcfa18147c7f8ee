/*
 * Postings are text, six bits to a character: text, unlike bytes, is joined by the same SQL in every database.
 * Each begins with two characters of offset in its block of positions.
 *
 *   under a term      count (4 bits), count in the opening (2), flag (1), terms in the document (11)
 *   under OUTLINE     traits (6), size (6), minute (30)
 *
 * Past those sizes, ranking hardly tells the difference.
 */
export const BLOCK_POSITIONS = 4096;
const ZERO = 48;
const SIZE_STEPS_PER_DOUBLING = 4;
const MINUTE_MS = 60_000;

/** The term under which every turn of a conversation is listed. */
export const OUTLINE = "";

export const locateBlock = (position: number): number => Math.floor(position / BLOCK_POSITIONS);

export const widthUnder = (term: string): number => (term === OUTLINE ? 9 : 5);

/** How one term occurs in one document. */
export interface Occurrence {
  count: number;
  inOpening: number;
  /** In a turn, whether it stands in a question. In a note, whether it stands in cited paths alone. */
  isFlagged: boolean;
  /** Stored in place of the document's length, for a term that is no word of its text. */
  length?: number;
}

/** Where one term occurs. The lists run in step. */
export interface Postings {
  positions: ArrayLike<number>;
  counts: ArrayLike<number>;
  /** How many terms each document has. */
  lengths: ArrayLike<number>;
  inOpening?: ArrayLike<number>;
  flags?: ArrayLike<number>;
}

interface UnpackedPostings extends Postings {
  positions: Int32Array;
  counts: Uint8Array;
  lengths: Uint16Array;
  inOpening: Uint8Array;
  flags: Uint8Array;
}

/** One term's postings in one source: those of each block of positions that has any, in order of block. */
export type PostingList = readonly Postings[];

export const countPostings = (list: PostingList): number =>
  list.reduce((sum, { positions }) => sum + positions.length, 0);
export const findBlock = ({ positions }: Postings): number => locateBlock(positions[0] ?? 0);

export interface TurnOutline {
  traits: number;
  characters: number;
  at: string;
}

/** What the search index holds of one entry. */
export interface AnalysedDocument {
  occurrences: Map<string, Occurrence>;
  /** In terms. */
  length: number;
  outline: TurnOutline | undefined;
}

/** What is known of a conversation's turns without reading them. The lists run in step, in order of arrival. */
export interface Outline {
  positions: Int32Array;
  traits: Uint8Array;
  /** See `estimateCharacters`. */
  sizes: Uint8Array;
  /** Since 1970. */
  minutes: Int32Array;
}

/** The postings of one segment, and the position at which it starts. */
export interface Run {
  first: number;
  packed: Uint8Array;
}

function digits(value: number, width: number): string {
  let text = "";
  for (let shift = 6 * (width - 1); shift >= 0; shift -= 6) text += String.fromCharCode(ZERO + ((value >> shift) & 63));
  return text;
}

// Bytes are read several times faster than the characters of a slice of a longer text.
const digitAt = (packed: Uint8Array, at: number): number => (packed[at] ?? 0) - ZERO;
export const twoDigitsAt = (packed: Uint8Array, at: number): number =>
  (digitAt(packed, at) << 6) | digitAt(packed, at + 1);

export function packPosting(
  offset: number,
  { count, inOpening, isFlagged, length }: Occurrence,
  terms: number,
): string {
  const counts = (Math.min(count, 15) << 2) | Math.min(inOpening, 3);
  return digits((offset << 18) | (counts << 12) | (Number(isFlagged) << 11) | Math.min(length ?? terms, 2047), 5);
}

export function packOutline(offset: number, { traits, characters, at }: TurnOutline): string {
  const size = Math.min(63, Math.round(Math.log2(characters + 1) * SIZE_STEPS_PER_DOUBLING));
  const minute = Math.min(Math.max(0, Math.floor(Date.parse(at) / MINUTE_MS)), 2 ** 30 - 1);
  return digits((offset << 12) | (traits << 6) | size, 4) + digits(minute, 5);
}

export const estimateCharacters = (size: number): number => 2 ** (size / SIZE_STEPS_PER_DOUBLING);

const charactersIn = (runs: Run[]): number => runs.reduce((sum, { packed }) => sum + packed.length, 0);

function allocatePostings(size: number): UnpackedPostings {
  const { buffer } = new Uint8Array(9 * size);
  return {
    positions: new Int32Array(buffer, 0, size),
    lengths: new Uint16Array(buffer, 4 * size, size),
    counts: new Uint8Array(buffer, 6 * size, size),
    inOpening: new Uint8Array(buffer, 7 * size, size),
    flags: new Uint8Array(buffer, 8 * size, size),
  };
}

export function unpackPostings(runs: Run[]): Postings {
  const { positions, counts, lengths, inOpening, flags } = allocatePostings(charactersIn(runs) / 5);
  let index = 0;
  for (const { first, packed } of runs) {
    for (let at = 0; at < packed.length; at += 5, index++) {
      const both = digitAt(packed, at + 2);
      const rest = twoDigitsAt(packed, at + 3);
      positions[index] = first + twoDigitsAt(packed, at);
      counts[index] = both >> 2;
      inOpening[index] = both & 3;
      flags[index] = rest >> 11;
      lengths[index] = rest & 2047;
    }
  }
  return { positions, counts, lengths, inOpening, flags };
}

/** A list of stored postings in one piece. */
export function joinBlocks(list: PostingList): Postings {
  if (list.length === 1 && list[0]) return list[0];
  const joined = allocatePostings(countPostings(list));
  let at = 0;
  for (const block of list) {
    for (const column of ["positions", "counts", "lengths", "inOpening", "flags"] as const)
      joined[column].set(block[column] ?? [], at);
    at += block.positions.length;
  }
  return joined;
}

/** Makes a list of postings that are held in memory, in order of position. */
export function splitIntoBlocks(postings: Record<"positions" | "counts" | "lengths", number[]>): PostingList {
  const { positions, counts, lengths } = postings;
  const starts = [...positions.keys()].filter(
    (at) => at === 0 || locateBlock(positions[at] ?? 0) > locateBlock(positions[at - 1] ?? 0),
  );
  return starts.map((start, index) => {
    const end = starts[index + 1];
    return {
      positions: positions.slice(start, end),
      counts: counts.slice(start, end),
      lengths: lengths.slice(start, end),
    };
  });
}

export function unpackOutline(runs: Run[]): Outline {
  const size = charactersIn(runs) / 9;
  const [positions, minutes] = [new Int32Array(size), new Int32Array(size)];
  const [traits, sizes] = [new Uint8Array(size), new Uint8Array(size)];
  let index = 0;
  for (const { first, packed } of runs) {
    for (let at = 0; at < packed.length; at += 9, index++) {
      positions[index] = first + twoDigitsAt(packed, at);
      traits[index] = digitAt(packed, at + 2);
      sizes[index] = digitAt(packed, at + 3);
      minutes[index] =
        (digitAt(packed, at + 4) << 24) | (twoDigitsAt(packed, at + 5) << 12) | twoDigitsAt(packed, at + 7);
    }
  }
  return { positions, traits, sizes, minutes };
}
