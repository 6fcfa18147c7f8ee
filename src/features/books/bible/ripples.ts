import { STOP_WORDS } from "../../../search/stop-words.ts";
import { normaliseTerm, tokenize } from "../../../search/terms.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { Fact } from "../folder/formats.ts";
import { buildIndex } from "../search/passages.ts";
import { type Change, NUMBER } from "./changes.ts";
import { findEntry, listNames, mentionFinder } from "./entries.ts";
import { listProperNouns } from "./names.ts";

/** Only this many of the passages that have the right words are read closely. */
const CLOSE_READS = 200;
const MAX_REPEATS = 30;
const MAX_LEANING = 3;
/** A word in no more than this share of the passages means something wherever it stands. */
const RARE_SHARE = 0.02;
const SUBJECT_WEIGHT = 3;
const MAX_PHRASE_TERMS = 4;
const STOP_TERMS = new Set([...STOP_WORDS].map(normaliseTerm));

/** Something that the book no longer says, or does not say yet. */
export interface Cause {
  changes: Pick<Change, "old" | "lead" | "tail">[];
  /** Words that are about it without having changed: the rest of a fact and of its quotation. */
  related: string;
  subjects: string[];
  /** Every use of the changed words counts, however common they are. */
  isEverywhere?: boolean;
  /** Whether a place of a chapter counts. */
  covers(chapter: Chapter, offset: number): boolean;
}

export interface Ripple {
  chapter: Chapter;
  offset: number;
  score: number;
}

/** A passage, by its chapter's place in the book and its own in the chapter. */
type Key = `${number} ${number}`;

interface Word {
  term: string;
  offset: number;
}

const listContentTerms = (text: string): string[] =>
  [...new Set(tokenize(text))].filter((term) => !STOP_TERMS.has(term));
const isNumber = (text: string): boolean => text.replace(NUMBER, "").replace(/[\s-]/g, "") === "";

function listWords(text: string): Word[] {
  return Array.from(text.matchAll(/[\p{L}\p{M}\p{N}]+(?:['’]s\b)?/gu)).flatMap(({ 0: word, index }) =>
    tokenize(word).map((term) => ({ term, offset: index })),
  );
}

/** The terms that go on matching, outwards from a place. */
function extendPhrase(words: Word[], at: number, step: number, expected: string[]): string[] {
  const broken = expected.findIndex((term, index) => words[at + step * (index + 1)]?.term !== term);
  return expected.slice(0, broken < 0 ? undefined : broken);
}

/** Finds the places that repeat some words, or lean on them. One is made for each check of a book. */
export class RippleFinder {
  readonly #book: Book;
  readonly #indexes: ReturnType<typeof buildIndex>[];
  readonly #total: number;
  readonly #holders = new Map<string, Set<Key>>();
  readonly #words = new Map<string, Word[]>();
  #nouns: Set<string> | undefined;

  constructor(book: Book) {
    this.#book = book;
    this.#indexes = book.chapters.map(({ draft }) => buildIndex(draft));
    this.#total = this.#indexes.reduce((sum, { passages }) => sum + passages.length, 0);
  }

  /** Whether the book uses a word only with a capital, or not at all. */
  readonly isName = (word: string): boolean => {
    this.#nouns ??= listProperNouns(this.#book.chapters.map(({ draft }) => draft));
    return this.#nouns.has(word) || this.#findHolders(tokenize(word)[0] ?? "").size === 0;
  };

  /** Whether only one chapter has a name. Put for another, it then is a new name for the same thing. */
  isNewIn({ numbering }: Chapter, name: string): boolean {
    const holders = listContentTerms(name).flatMap((term) => [...this.#findHolders(term)]);
    return !isNumber(name) && holders.every((key) => key.startsWith(`${numbering.index} `));
  }

  /** Whom a fact is about: those that it says, or else the names in it. */
  listSubjects({ about, fact }: Pick<Fact, "about" | "fact">): string[] {
    const named = about.length > 0 ? about : (fact.match(/\p{Lu}[\p{L}\p{M}]+/gu)?.filter(this.isName) ?? []);
    return [...new Set(named)].flatMap((subject) => {
      const character = findEntry(this.#book, subject);
      return character ? listNames(this.#book, character) : [subject.replace(/^(?:the|an?) /i, "")];
    });
  }

  /** Best first. */
  find(cause: Cause): Ripple[] {
    const ofSubjects = new Set(listContentTerms(cause.subjects.join(" ")));
    const isOwn = (term: string): boolean => !ofSubjects.has(term);
    const all = listContentTerms(cause.changes.map(({ old }) => old).join(" "));
    const changed = all.some(isOwn) ? all.filter(isOwn) : all;
    const related = listContentTerms(cause.related).filter((term) => isOwn(term) && !changed.includes(term));
    const rough = new Map<Key, number>();
    for (const [terms, share] of [
      [changed, 1],
      [related, 0.5],
    ] as const)
      for (const term of terms)
        for (const key of this.#findHolders(term)) rough.set(key, (rough.get(key) ?? 0) + share * this.#weigh(term));

    const findSubject = mentionFinder(cause.subjects);
    const [repeats, leaning]: [Ripple[], Ripple[]] = [[], []];
    const ranked = [...rough].sort((a, b) => b[1] - a[1]).map(([key, score]) => ({ key, score, ...this.#open(key) }));
    const covered = ranked.filter(
      ({ chapter, start, text }) => cause.covers(chapter, start) || cause.covers(chapter, start + text.length - 1),
    );
    for (const { key, score, chapter, start, text, around } of covered.slice(0, CLOSE_READS)) {
      const nearness = findSubject(text) >= 0 ? 1 : findSubject(around()) >= 0 ? 0.5 : 0;
      const words = this.#listWords(text).filter(({ offset }) => cause.covers(chapter, start + offset));
      const others = related.filter((term) => this.#findHolders(term).has(key));
      const repeat = this.#findRepeat(cause, words, changed, { nearness, others: others.length });
      const lean =
        nearness === 1 && this.#isTelling(others) ? words.find(({ term }) => others.includes(term)) : undefined;
      const total = score + SUBJECT_WEIGHT * nearness;
      if (repeat) repeats.push({ chapter, offset: start + repeat.offset, score: total + repeat.score });
      else if (lean) leaning.push({ chapter, offset: start + lean.offset, score: total / 2 });
    }
    const takeBest = (ripples: Ripple[], most: number): Ripple[] =>
      ripples.sort((a, b) => b.score - a.score).slice(0, most);
    const found = [...takeBest(repeats, MAX_REPEATS), ...takeBest(leaning, MAX_LEANING)];
    return found.length > 0 ? found : this.#findRareSubject(cause, findSubject);
  }

  /** A changed word counts where its neighbours or the subject are with it, or where it is too rare to be chance. */
  #findRepeat(
    { changes, isEverywhere }: Cause,
    words: Word[],
    changed: string[],
    { nearness, others }: { nearness: number; others: number },
  ): { offset: number; score: number } | undefined {
    const found = changes.flatMap(({ old, lead, tail }) => {
      const [before, own, after] = [tokenize(lead), tokenize(old), tokenize(tail)];
      const phrase = [...before, ...own, ...after];
      const present = changed.filter((term) => words.some((word) => word.term === term));
      // Of many words that went together, one alone is chance.
      const isBacked = isNumber(old)
        ? (nearness === 1 && others > 0) || (/\d{3}/.test(old) && this.#isTelling(present))
        : this.#isTelling(present) && (nearness > 0 || others > 0 || changed.length === 1 || present.length > 1);
      const isNearSubject = !isNumber(old) && nearness === 1 && others > 0;
      return words.flatMap(({ term, offset }, at) => {
        if (!changed.includes(term) || !own.includes(term)) return [];
        const position = before.length + own.indexOf(term);
        const neighbours = [
          ...extendPhrase(words, at, -1, phrase.slice(0, position).reverse().slice(0, MAX_PHRASE_TERMS)),
          ...extendPhrase(words, at, 1, phrase.slice(position + 1, position + 1 + MAX_PHRASE_TERMS)),
        ].filter((neighbour) => !STOP_TERMS.has(neighbour) && !/^(?:mr|mrs|miss|said)$/.test(neighbour));
        const score = neighbours.reduce((sum, neighbour) => sum + this.#weigh(neighbour), 0);
        return neighbours.length > 0 || isEverywhere || isBacked || isNearSubject ? { offset, score } : [];
      });
    });
    return found.sort((a, b) => b.score - a.score)[0];
  }

  /** With nothing better to show, someone who hardly comes up again is worth a look wherever they do. */
  #findRareSubject({ covers, subjects, related }: Cause, findSubject: (text: string) => number): Ripple[] {
    const ripples: Ripple[] = [];
    for (const chapter of subjects.length > 0 && related ? this.#book.chapters : []) {
      const offset = covers(chapter, 0) ? findSubject(chapter.draft.text) : -1;
      if (offset >= 0 && ripples.push({ chapter, offset, score: 0 }) > MAX_LEANING) return [];
    }
    return ripples;
  }

  /** Whether these words would seldom meet in one passage by chance. */
  #isTelling(terms: string[]): boolean {
    const chance = terms.reduce((product, term) => (product * this.#findHolders(term).size) / this.#total, 1);
    return terms.length > 0 && chance <= Math.max(RARE_SHARE / terms.length, 4 / this.#total);
  }

  #weigh(term: string): number {
    return Math.log(1 + this.#total / (1 + this.#findHolders(term).size));
  }

  #findHolders(term: string): Set<Key> {
    const holders =
      this.#holders.get(term) ??
      new Set(
        this.#indexes.flatMap(
          ({ occurrences }, chapter) => occurrences.get(term)?.map((at): Key => `${chapter} ${at}`) ?? [],
        ),
      );
    this.#holders.set(term, holders);
    return holders;
  }

  #listWords(text: string): Word[] {
    const words = this.#words.get(text) ?? listWords(text);
    this.#words.set(text, words);
    return words;
  }

  #open(key: Key): { chapter: Chapter; start: number; text: string; around(): string } {
    const [index = 0, at = 0] = key.split(" ").map(Number);
    const [chapter, passages = []] = [this.#book.chapters[index], this.#indexes[index]?.passages];
    const passage = passages[at];
    if (!chapter || !passage) throw new Error("A passage is not in its index");
    return { chapter, ...passage, around: () => `${passages[at - 1]?.text ?? ""}\n${passages[at + 1]?.text ?? ""}` };
  }
}

/** The whole of a fact, for when it is not known which of its words matter. */
export const describeWhole = ({ fact, quote }: Fact): Cause["changes"] => [{ old: quote ?? fact, lead: "", tail: "" }];
