import { STOP_WORDS } from "../../../search/stop-words.ts";
import { listEntries } from "../bible/entries.ts";
import { isEnglish } from "../bible/language.ts";
import { listProperNouns } from "../bible/names.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { StyleFinding } from "../results/style.ts";
import { type Profile, profileProse } from "./profile.ts";

/** A word that makes up this share of a book is one that no sentence can do without. */
const COMMON_SHARE = 0.002;
const MIN_COMMON_USES = 40;
const MIN_WORD_CHARS = 4;

export interface Profiled {
  chapter: Chapter;
  profile: Profile;
}

/** A finding before its places are put into lines. The first place is its own. */
export interface Remark extends Pick<StyleFinding, "kind" | "words" | "count" | "message"> {
  places: { chapter: Chapter; offset: number }[];
  weight: number;
}

/** How a book usually writes. */
export class Norm {
  readonly chapters: Profiled[];
  readonly counts = new Map<string, number>();
  readonly words: number;
  readonly isEnglish: boolean;
  readonly isUnspaced: boolean;
  readonly #names: Set<string>;

  constructor(book: Book) {
    this.chapters = book.chapters
      .filter(({ hasText }) => hasText)
      .map((chapter) => ({ chapter, profile: profileProse(chapter.draft) }));
    for (const { profile } of this.chapters)
      for (const [word, count] of profile.counts) this.counts.set(word, (this.counts.get(word) ?? 0) + count);
    this.words = this.chapters.reduce((sum, { profile }) => sum + profile.words.length, 0);
    this.isEnglish = isEnglish(book);
    this.isUnspaced = this.chapters.filter(({ profile }) => profile.isUnspaced).length > this.chapters.length / 2;
    const nouns = this.isUnspaced
      ? []
      : listProperNouns(
          this.chapters.map(({ chapter }) => chapter.draft),
          { isSure: true },
        );
    const known = listEntries(book).flatMap(({ name }) => name.split(/\s+/));
    this.#names = new Set([...nouns, ...known].map((name) => name.toLowerCase()));
  }

  isName(word: string): boolean {
    return this.#names.has(word.replace(/'s$/, "")) || /^(?:mrs?|miss|lady|lord|sir)$/.test(word);
  }

  /** Whether a reader would notice it coming again: it is no name, and no part of the grammar. */
  isNoticeable(word: string): boolean {
    if (word.length < MIN_WORD_CHARS || word.includes("'") || this.isName(word) || /\d/.test(word)) return false;
    if (this.isEnglish && (STOP_WORDS.has(word) || /^(?:said|says|asked|must|upon|shall|might)$/.test(word)))
      return false;
    const uses = this.counts.get(word) ?? 0;
    return this.isEnglish || uses < MIN_COMMON_USES || uses < this.words * COMMON_SHARE;
  }
}
