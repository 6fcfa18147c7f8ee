import type { Book } from "../folder/book.ts";
import { wordsIn } from "../folder/chapter.ts";

/** The length of the book after each change to the chapters that it has now, the earliest first and the present last. */
export function listLengths(book: Book): { at: string; words: number }[] {
  const steps = book.chapters.flatMap(({ record }) => {
    const drafts = record.versions.filter(({ beside }) => !beside);
    return drafts.map(({ at, words }, index) => ({ at, gain: words - (drafts[index - 1]?.words ?? 0) }));
  });
  let words = 0;
  const past = steps
    .sort((a, b) => a.at.localeCompare(b.at))
    .map(({ at, gain }) => {
      words += gain;
      return { at, words };
    });
  const present = book.chapters.reduce((sum, { draft }) => sum + wordsIn(draft), 0);
  return [...past, { at: new Date().toISOString(), words: present }];
}
