import { stem } from "porter2";
import { lowerCase, unaccent } from "../lib/text/fold.ts";
import { STOP_WORDS } from "./stop-words.ts";

/** Raise this whenever the same text would give other terms: stores then rebuild their index. */
export const TERMS_VERSION = 1;

const MAX_TERM_CHARS = 48;
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}`;

/** Matches a run without spaces, a word or a pictograph, each in a group of its own. */
function createTokenPattern(unspaced: string, letter: string, pictograph: string): RegExp {
  // Repeats are bounded so that a megabyte with no space in it cannot overflow the matcher's stack.
  const word = `${letter}{1,256}`;
  return new RegExp(
    String.raw`([${unspaced}]{1,4096})|(${word}(?:(?:[./\\:'’-]|::|_{1,2})${word}){0,32}(?:\+\+|#(?!\w))?)|([${pictograph}])`,
    "gu",
  );
}

const NOT_ASCII = /[^\t-~]/;
/** It finds the same in ASCII as the full pattern, which is several times slower to run and to compile. */
const ASCII_TOKEN = createTokenPattern("", "[A-Za-z0-9]", "");
let anyToken: RegExp | undefined;

function chooseTokenPattern(text: string): RegExp {
  if (!NOT_ASCII.test(text)) return ASCII_TOKEN;
  anyToken ??= createTokenPattern(
    UNSPACED,
    String.raw`(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])`,
    String.raw`\p{Extended_Pictographic}`,
  );
  return anyToken;
}

const WORD_PARTS = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?[^\p{Lu}\p{N}]+|\p{N}+/gu;
const CONTRACTION = /(?:n['’]t|['’](?:s|d|m|ll|re|ve))$/i;
/** The runs of digits and letters in a hash mean nothing, and together would outweigh the whole. */
const HASH = /^(?=.*\d)[\da-f]{7,64}$/i;
const WHOLE_WORD_CHARACTER = /[\p{sc=Han}\p{sc=Hangul}]/u;
const RUSSIAN_ENDING =
  /(?<=[а-я]{3})(?:[ая]ми|[ое]го|[ое]му|[ыи]ми|[аяыи]х|[аяоеыи]м|[оеыи]и|[ое]в|[ая]я|[оеыи]е|и[яю]|ую|[аяоеыиуюь])$/;

export function normaliseTerm(word: string): string {
  const lower = lowerCase(word).slice(0, MAX_TERM_CHARS);
  return /^[a-z]+$/.test(lower) ? stem(lower) : lower.replace(RUSSIAN_ENDING, "");
}

function isStopWord(word: string): boolean {
  // In capitals, IT and US are names.
  return STOP_WORDS.has(word.toLowerCase()) && !/^(?:IT|US|WHO|CAN)$/.test(word);
}

/** `getUserId` and `get_user_id` both give the whole and its three parts, so either finds the other. */
function identifierTerms(identifier: string): string[] {
  const words = identifier.split(/[-_:'’]+/);
  const parts = words.flatMap((word) => word.match(WORD_PARTS) ?? []);
  const terms = parts.filter((part) => !isStopWord(part) && (part.length > 1 || words.includes(part)));
  if (words.length > 1) terms.push(...words.filter((word) => !parts.includes(word)));
  if (parts.length > 1) terms.push(words.join(""));
  // Capitals split OAuth and GraphQL too, which people type as one word.
  for (const [index, part] of parts.length > 2 ? parts.entries() : []) {
    const next = parts[index + 1] ?? "";
    if (next && (/^\p{Lu}+$/u.test(part) || /^\p{Lu}+$/u.test(next))) terms.push(part + next);
  }
  return terms.map(normaliseTerm);
}

/** `api.client.fetch` gives the whole and each name. A version gives its release lines, never its bare digits. */
function dottedTerms(name: string): string[] {
  const version = name.match(/^(?:(.*?)[-_:]?)??v?(\d+(?:\.\d+)+)(.*)$/i);
  if (version?.[2]) {
    const numbers = version[2].split(".");
    const lines = numbers.slice(1).map((_, index) => numbers.slice(0, index + 2).join("."));
    if (/^v\d/i.test(name)) lines.push(`v${numbers[0]}`);
    const around = [version[1], version[3]].flatMap((text) => text?.match(/[^._:-]+/g) ?? []);
    return [...lines, ...(around.length > 0 ? [name] : [])].map(normaliseTerm).concat(around.flatMap(identifierTerms));
  }
  const names = name.split(".");
  return [...names.flatMap(identifierTerms), ...(names.length > 1 ? [normaliseTerm(name)] : [])];
}

function wordTerms(token: string): string[] {
  // Most words are plain, and need none of what follows.
  if (/^[A-Z]?[a-z]{2,}$/.test(token)) return isStopWord(token) ? [] : [normaliseTerm(token)];
  if (/[+#]$/.test(token)) {
    const [, before = "", language = token] = token.match(/^(.*[./\\:_-])?(.*)$/) ?? [];
    return [...wordTerms(before.slice(0, -1)), normaliseTerm(language)];
  }
  if (/^(?:ca|wo)n['’]t$/i.test(token)) return [];
  const segments = token.replace(CONTRACTION, "").split(/[/\\]/);
  return [...segments.flatMap(dottedTerms), ...(segments.length > 1 ? [normaliseTerm(segments.join("/"))] : [])];
}

/** Without spaces to go by, pairs of characters stand for words. Single ones are indexed for one-character queries. */
function unspacedTerms(run: string, isQuery: boolean): string[] {
  const characters = [...run];
  if (characters.length === 1) return characters;
  const pairs = characters.slice(1).map((character, index) => `${characters[index]}${character}`);
  return isQuery ? pairs : [...pairs, ...characters.filter((character) => WHOLE_WORD_CHARACTER.test(character))];
}

// Prose repeats its words, and splitting and stemming cost far more than a look-up.
const knownWords = new Map<string, string[]>();
const MAX_KNOWN_WORDS = 50_000;

function rememberedWordTerms(word: string): string[] {
  let terms = knownWords.get(word);
  if (!terms) {
    if (knownWords.size >= MAX_KNOWN_WORDS) knownWords.clear();
    // A copy: a slice of the text would keep the whole text alive for as long as it is remembered.
    const copy = Buffer.from(word).toString();
    terms = wordTerms(copy);
    knownWords.set(copy, terms);
  }
  return terms;
}

/** The terms of each word, in order. */
function split(text: string, isQuery: boolean): string[][] {
  const words: string[][] = [];
  const plain = unaccent(text);
  const pattern = chooseTokenPattern(plain);
  pattern.lastIndex = 0;
  for (let match = pattern.exec(plain); match; match = pattern.exec(plain)) {
    const { 0: token, 1: run, 2: word } = match;
    if (isQuery && HASH.test(token)) words.push([normaliseTerm(token)]);
    else if (word) words.push(rememberedWordTerms(word));
    else for (const term of run ? unspacedTerms(run, isQuery) : [token]) words.push([term]);
  }
  return words;
}

/** The terms under which a text is indexed, in order, with repeats. */
export function tokenize(text: string): string[] {
  // A loop is several times quicker than `flat`.
  const all: string[] = [];
  for (const terms of split(text, false)) for (const term of terms) all.push(term);
  return all;
}

/** The terms of each word of a query that has any, in order, with repeats. */
export function tokenizeQuery(query: string): string[][] {
  return split(query, true).filter((terms) => terms.length > 0);
}

/** The distinct terms of a query. Nothing in a query is an operator. */
export function listQueryTerms(query: string): string[] {
  return [...new Set(tokenizeQuery(query).flat())];
}
