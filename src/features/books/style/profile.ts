import { LRUCache } from "lru-cache";
import type { Span } from "../../../lib/text/quotation.ts";
import type { Prose } from "../folder/chapter.ts";

const CACHED_CHARS = 6_000_000;
/** A Chinese or Japanese character stands alone. */
const WORD = /[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]|[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['’-]\p{L}[\p{L}\p{M}]*)*/gu;
const SENTENCE_END =
  /(?<!\b(?:Mrs?|Ms|Dr|St|Mme|Mlle|MM?|Prof|Capt|Col|Rev|[A-HJ-Z]))[.!?…]+[*_"'”’»)]*\s+(?![*_]*\p{Ll})|[。！？]+[」』”]*|\n\s*\n/gu;
/** A speech that goes on into the next paragraph is not closed. A dash opens a line of dialogue in many languages. */
const SPEECH =
  /“[^“”\n]*(?:\n(?!\n)[^“”\n]*)*|"[^"\n]*(?:\n(?!\n)[^"\n]*)*"?|„[^“”\n]*[“”]?|«[^«»\n]*»?|»[^«»\n]*«|「[^」\n]*|(?<![\p{L}\p{N}.,!?])‘(?:[^’\n]|’\p{L})*|(?<![^\s(—])'(?=\p{Lu})(?:[^'\n]|'\p{L})*'|^(?:[—–]|--) ?.*/gmu;

export interface Sentence extends Span {
  /** The position of its first word. */
  first: number;
  words: number;
}

/** What every check of style needs of one text. */
export interface Profile {
  /** In lower case. */
  words: string[];
  offsets: number[];
  counts: Map<string, number>;
  sentences: Sentence[];
  spokenWords: number;
  /** Whether most of it is in a script that is written without spaces. */
  isUnspaced: boolean;
}

function countUpTo(offsets: number[], end: number, from: number): number {
  let at = from;
  while (at < offsets.length && (offsets[at] ?? 0) < end) at++;
  return at;
}

function createProfile(whole: string): Profile {
  const text = whole.replace(/<!--.{0,20000}?-->|^#{1,6} [^\n]*/gms, (aside) => " ".repeat(aside.length));
  const profile: Profile = {
    words: [],
    offsets: [],
    counts: new Map(),
    sentences: [],
    spokenWords: 0,
    isUnspaced: false,
  };
  const { words, offsets, counts, sentences } = profile;
  let ideographs = 0;
  for (const { 0: written, index } of text.matchAll(WORD)) {
    const isIdeograph = written.length === 1 && written >= "\u3040" && written < "\uac00";
    const word = isIdeograph ? written : written.toLowerCase().replace("’", "'");
    words.push(word);
    offsets.push(index);
    counts.set(word, (counts.get(word) ?? 0) + 1);
    if (isIdeograph) ideographs++;
  }
  let first = 0;
  for (const end of [
    ...Array.from(text.matchAll(SENTENCE_END), (match) => match.index + match[0].length),
    text.length,
  ]) {
    const next = countUpTo(offsets, end, first);
    if (next > first) sentences.push({ start: offsets[first] ?? 0, end, first, words: next - first });
    first = next;
  }
  let passed = 0;
  for (const { 0: speech, index } of text.matchAll(SPEECH)) {
    const start = countUpTo(offsets, index, passed);
    passed = countUpTo(offsets, index + speech.length, start);
    profile.spokenWords += passed - start;
  }
  return { ...profile, isUnspaced: ideographs > words.length / 2 };
}

const profiles = new LRUCache<string, Profile>({
  maxSize: CACHED_CHARS,
  sizeCalculation: (_, text) => text.length + 1,
  memoMethod: createProfile,
});

export const profileProse = ({ text }: Prose): Profile => profiles.memo(text);
