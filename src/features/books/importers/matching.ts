import { foldName } from "../../../lib/text/fold.ts";
import { splitWords } from "../../../lib/text/words.ts";
import { foldQuotes } from "../chapters/alignment.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { Piece } from "./split.ts";

const SHINGLE_WORDS = 3;
/** Of the shorter text's phrases, how many the other must share to be the same chapter. */
const MIN_LIKENESS = 0.3;
/** Of a chapter's own phrases, how many its neighbour must have gained to have been joined with it. */
const MIN_JOINED_SHARE = 0.6;
const TITLE_WEIGHT = 0.35;
const NUMBER_WEIGHT = 0.02;

/** A chapter, with its text as the file last had it. */
export interface Candidate {
  chapter: Chapter;
  text: string;
}

function toShingles(text: string): Set<string> {
  const words = splitWords(foldQuotes(text).toLowerCase());
  return new Set(
    words
      .slice(0, Math.max(1, words.length - SHINGLE_WORDS + 1))
      .map((_, index) => words.slice(index, index + SHINGLE_WORDS).join(" ")),
  );
}

/** Pairs each piece with the chapter that it is a later state of. The text decides, since authors retitle and renumber. */
function pair(chapters: Candidate[], pieces: Piece[]): Map<Piece, Chapter> {
  const holders = new Map<string, number[]>();
  const sizes = chapters.map(({ text }, index) => {
    const shingles = toShingles(text);
    for (const shingle of shingles) holders.get(shingle)?.push(index) ?? holders.set(shingle, [index]);
    return shingles.size;
  });
  const pairs = pieces.flatMap((piece, position) => {
    const shingles = toShingles(piece.text);
    const shared = chapters.map(() => 0);
    for (const shingle of shingles)
      for (const index of holders.get(shingle) ?? []) shared[index] = (shared[index] ?? 0) + 1;
    return chapters.flatMap(({ chapter }, index) => {
      const [count = 0, size = 1] = [shared[index], sizes[index]];
      const likeness = count / Math.min(size, shingles.size) + count / Math.max(size, shingles.size) / 10;
      const isSameTitle = piece.title !== undefined && foldName(piece.title) === foldName(chapter.plan.title);
      const isSamePosition =
        index === position &&
        (piece.title === undefined ? pieces.length === chapters.length : likeness > MIN_LIKENESS / 2);
      const score = likeness + (isSameTitle ? TITLE_WEIGHT : 0) + (isSamePosition ? NUMBER_WEIGHT : 0);
      return score >= MIN_LIKENESS || isSamePosition ? { piece, chapter, score } : [];
    });
  });
  const matched = new Map<Piece, Chapter>();
  const taken = new Set<Chapter>();
  for (const { piece, chapter } of pairs.sort((a, b) => b.score - a.score)) {
    if (matched.has(piece) || taken.has(chapter)) continue;
    matched.set(piece, chapter);
    taken.add(chapter);
  }
  return matched;
}

/** The chapters of each piece, in its order. It has several where a heading was deleted. */
export function matchPieces(candidates: Candidate[], pieces: Piece[]): Map<Piece, Chapter[]> {
  const paired = pair(candidates, pieces);
  const taken = new Set(paired.values());
  const unpaired = candidates.filter(({ chapter }) => !taken.has(chapter));
  return new Map(
    [...paired].map(([piece, chapter]) => {
      if (unpaired.length === 0) return [piece, [chapter]];
      const own = candidates.filter((candidate) => candidate.chapter === chapter);
      const [phrases, before] = [[...toShingles(piece.text)], toShingles(own[0]?.text ?? "")];
      const gained = new Set(phrases.filter((phrase) => !before.has(phrase)));
      const joined = unpaired.filter((other) => {
        const theirs = gained.size > 0 && !taken.has(other.chapter) ? [...toShingles(other.text)] : [];
        return (
          theirs.length > 1 && theirs.filter((phrase) => gained.has(phrase)).length >= MIN_JOINED_SHARE * theirs.length
        );
      });
      if (joined.length === 0) return [piece, [chapter]];
      for (const other of joined) taken.add(other.chapter);
      const findMiddle = ({ text }: Candidate): number => {
        const theirs = toShingles(text);
        const positions = phrases.flatMap((phrase, index) => (theirs.has(phrase) ? index : []));
        return positions[positions.length >> 1] ?? 0;
      };
      return [piece, [...own, ...joined].sort((a, b) => findMiddle(a) - findMiddle(b)).map((each) => each.chapter)];
    }),
  );
}
