import type { Norm, Profiled, Remark } from "./norm.ts";

const PHRASE_WORDS = 4;
const PHRASE_IDEOGRAPHS = 6;
const MIN_USES = 3;
const MAX_CANDIDATES = 3000;
const TABLE_BITS = 22;

interface Use {
  part: Profiled;
  at: number;
}

/** Calls back with the hash of each run of words within a sentence. */
function forEachRun(norm: Norm, length: number, visit: (hash: number, part: Profiled, at: number) => void): void {
  const numbers = new Map(Array.from(norm.counts.keys(), (word, index) => [word, Math.imul(index + 1, 0x9e3779b1)]));
  for (const part of norm.chapters) {
    const codes = Int32Array.from(part.profile.words, (word) => numbers.get(word) ?? 0);
    for (const { first, words } of part.profile.sentences) {
      for (let at = first; at + length <= first + words; at++) {
        let hash = 0;
        for (let step = 0; step < length; step++)
          hash = Math.imul(hash ^ (hash >>> 15) ^ (codes[at + step] ?? 0), 0x85ebca6b);
        visit(hash >>> (32 - TABLE_BITS), part, at);
      }
    }
  }
}

/** Nearly every run of words is unique, so they are counted by hash first, and only the rest are spelled out. */
function findRepeatedRuns(norm: Norm, length: number): Use[][] {
  const counts = new Uint8ClampedArray(2 ** TABLE_BITS);
  forEachRun(norm, length, (hash) => {
    counts[hash] = (counts[hash] ?? 0) + 1;
  });
  const runs = new Map<string, Use[]>();
  forEachRun(norm, length, (hash, part, at) => {
    if ((counts[hash] ?? 0) < MIN_USES) return;
    const phrase = part.profile.words.slice(at, at + length).join(" ");
    runs.get(phrase)?.push({ part, at }) ?? runs.set(phrase, [{ part, at }]);
  });
  return [...runs.values()].filter((uses) => uses.length >= MIN_USES);
}

/** How far the words go on matching in all their uses, in one direction. */
function measureShared(uses: Use[], start: number, step: number): number {
  const read = ({ part, at }: Use, distance: number): string | undefined =>
    part.profile.words[at + start + step * distance];
  let shared = 0;
  while (
    shared < 20 &&
    uses.every((use) => read(use, shared) !== undefined && read(use, shared) === read(uses[0] ?? use, shared))
  )
    shared++;
  return shared;
}

/** The phrases that come at least three times in the book and touch these chapters, the least likely first. */
export function findRepeatedPhrases(norm: Norm, parts: Profiled[]): Remark[] {
  const length = norm.isUnspaced ? PHRASE_IDEOGRAPHS : PHRASE_WORDS;
  const chosen = new Set(parts);
  const candidates = findRepeatedRuns(norm, length).flatMap((all) => {
    const inParts = all.filter(({ part }) => chosen.has(part));
    const [first] = inParts;
    const words = first?.part.profile.words.slice(first.at, first.at + length) ?? [];
    const isPlain =
      !norm.isUnspaced && (!words.some((word) => norm.isNoticeable(word)) || words.some((word) => norm.isName(word)));
    if (!first || isPlain) return [];
    const rarity = words.reduce((sum, word) => sum + Math.log(norm.words / (norm.counts.get(word) ?? 1)), 0);
    return {
      first,
      uses: [...inParts, ...all.filter(({ part }) => !chosen.has(part))],
      weight: rarity * Math.log(all.length + inParts.length - 1),
    };
  });
  const covered = new Map(parts.map((part) => [part, new Set<number>()]));
  return candidates
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MAX_CANDIDATES)
    .flatMap(({ first: { part, at }, uses, weight }): Remark | [] => {
      if (covered.get(part)?.has(at) || covered.get(part)?.has(at + length - 1)) return [];
      const [lead, tail] = [measureShared(uses, -1, -1), measureShared(uses, length, 1)];
      for (const use of uses)
        for (let step = -lead; step < length + tail; step++) covered.get(use.part)?.add(use.at + step);
      const words = part.profile.words.slice(at - lead, at + length + tail).join(norm.isUnspaced ? "" : " ");
      const places = uses.map((use) => ({
        chapter: use.part.chapter,
        offset: use.part.profile.offsets[use.at - lead] ?? 0,
      }));
      return {
        kind: "repeated_phrase",
        words,
        count: uses.length,
        message: `"${words}" comes ${uses.length} times in the book.`,
        places,
        weight,
      };
    });
}
