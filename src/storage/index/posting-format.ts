/*
 * Postings are text, six bits to a character: text, unlike bytes, is joined by the same SQL in every database.
 * Each begins with two characters of offset in its block of positions.
 *
 *   under a term      count (4 bits), count in the opening (2), asked (1), terms in the document (11)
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
  /** Whether it stands in a question. */
  isAsked: boolean;
}

/** Where one term occurs. The lists run in step, block after block. */
export interface Postings {
  positions: ArrayLike<number>;
  counts: ArrayLike<number>;
  /** How many terms each document has. */
  lengths: ArrayLike<number>;
  inOpening?: ArrayLike<number>;
  asked?: ArrayLike<number>;
}

export interface StoredPostings extends Postings {
  positions: Int32Array;
  counts: Uint8Array;
  lengths: Uint16Array;
  inOpening: Uint8Array;
  asked: Uint8Array;
}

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

export function packPosting(offset: number, { count, inOpening, isAsked }: Occurrence, terms: number): string {
  const counts = (Math.min(count, 15) << 2) | Math.min(inOpening, 3);
  return digits((offset << 18) | (counts << 12) | (Number(isAsked) << 11) | Math.min(terms, 2047), 5);
}

export function packOutline(offset: number, { traits, characters, at }: TurnOutline): string {
  const size = Math.min(63, Math.round(Math.log2(characters + 1) * SIZE_STEPS_PER_DOUBLING));
  const minute = Math.min(Math.max(0, Math.floor(Date.parse(at) / MINUTE_MS)), 2 ** 30 - 1);
  return digits((offset << 12) | (traits << 6) | size, 4) + digits(minute, 5);
}

export const estimateCharacters = (size: number): number => 2 ** (size / SIZE_STEPS_PER_DOUBLING);

const charactersIn = (runs: Run[]): number => runs.reduce((sum, { packed }) => sum + packed.length, 0);

function allocatePostings(size: number): StoredPostings {
  const { buffer } = new Uint8Array(9 * size);
  return {
    positions: new Int32Array(buffer, 0, size),
    lengths: new Uint16Array(buffer, 4 * size, size),
    counts: new Uint8Array(buffer, 6 * size, size),
    inOpening: new Uint8Array(buffer, 7 * size, size),
    asked: new Uint8Array(buffer, 8 * size, size),
  };
}

export const NO_POSTINGS = allocatePostings(0);

export function unpackPostings(runs: Run[]): StoredPostings {
  if (runs.length === 0) return NO_POSTINGS;
  const { positions, counts, lengths, inOpening, asked } = allocatePostings(charactersIn(runs) / 5);
  let index = 0;
  for (const { first, packed } of runs) {
    for (let at = 0; at < packed.length; at += 5, index++) {
      const both = digitAt(packed, at + 2);
      const rest = twoDigitsAt(packed, at + 3);
      positions[index] = first + twoDigitsAt(packed, at);
      counts[index] = both >> 2;
      inOpening[index] = both & 3;
      asked[index] = rest >> 11;
      lengths[index] = rest & 2047;
    }
  }
  return { positions, counts, lengths, inOpening, asked };
}

/** The index of the first posting in a block or after it. */
function findBlockStart({ positions }: Postings, block: number): number {
  let [low, high] = [0, positions.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((positions[middle] ?? 0) < block * BLOCK_POSITIONS) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A list that has what `fresh` has in some blocks, which are given in order, and what `old` has in all the others. */
export function replaceBlocks(old: StoredPostings, blocks: number[], fresh: StoredPostings): StoredPostings {
  const pieces: { from: StoredPostings; start: number; end: number }[] = [];
  const take = (from: StoredPostings, first: number, next: number): void => {
    const [start, end] = [findBlockStart(from, first), findBlockStart(from, next)];
    const last = pieces.at(-1);
    if (last?.from === from && last.end === start) last.end = end;
    else if (end > start) pieces.push({ from, start, end });
  };
  let next = 0;
  for (const block of blocks) {
    take(old, next, block);
    take(fresh, block, block + 1);
    next = block + 1;
  }
  take(old, next, Number.POSITIVE_INFINITY);

  const size = pieces.reduce((sum, { start, end }) => sum + end - start, 0);
  const [first = { from: NO_POSTINGS }, second] = pieces;
  if (!second && first.from.positions.length === size) return first.from;
  const joined = allocatePostings(size);
  let at = 0;
  for (const { from, start, end } of pieces) {
    for (const column of ["positions", "counts", "lengths", "inOpening", "asked"] as const)
      joined[column].set(from[column].subarray(start, end), at);
    at += end - start;
  }
  return joined;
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
