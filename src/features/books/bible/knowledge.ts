import { InputError } from "../../../lib/errors.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { Fact, Learning } from "../folder/formats.ts";
import { identifyName } from "./entries.ts";
import { findFact } from "./facts.ts";

export function recordLearning(
  book: Book,
  chapter: Chapter,
  id: string,
  { by, quote, from_reading }: Pick<Learning, "by" | "quote" | "from_reading">,
): Fact {
  if (by.length === 0) throw new InputError("Nothing says who learns it.", { next: "Pass their names as known_by." });
  const { fact } = findFact(book, id, chapter);
  const known = book.learnings.find(
    (each) => each.fact_id === fact.id && each.chapter_id === chapter.plan.id && each.from_reading === from_reading,
  );
  const learning: Learning = known ?? { fact_id: fact.id, chapter_id: chapter.plan.id, by: [], from_reading };
  if (!known) book.learnings.push(learning);
  Object.assign(learning, { by: [...new Set([...learning.by, ...by])], quote: quote ?? learning.quote });
  return fact;
}

/** Who has learned a fact in this book, and in which chapter, in the book's order. */
export function listLearners(book: Book, { id }: Fact): { name: string; chapter: Chapter }[] {
  return book.learnings
    .flatMap(({ fact_id, chapter_id, by }) => {
      const chapter = fact_id === id && book.byId(chapter_id);
      return chapter ? by.map((name) => ({ name, chapter })) : [];
    })
    .sort((a, b) => a.chapter.numbering.index - b.chapter.numbering.index)
    .filter(({ name }, index, all) => all.findIndex((other) => other.name === name) === index);
}

/** Whether someone knows a fact once so many chapters have passed. Undefined where nothing says. */
export function askWhoKnows(book: Book, name: string, chapters: number): (fact: Fact) => boolean | undefined {
  const identities = new Map<string, string>();
  const identify = (typed: string): string => {
    if (!identities.has(typed)) identities.set(typed, identifyName(book, typed));
    return identities.get(typed) ?? typed;
  };
  const isThem = (other: string): boolean => identify(other) === identify(name);
  const { earlier } = book;
  return (fact) => {
    const learned = listLearners(book, fact).find((learner) => isThem(learner.name));
    const before = earlier.flatMap((other) => listLearners(other, fact).map((learner) => learner.name));
    if ([...(fact.known_by ?? []), ...before].some(isThem)) return true;
    return (learned !== undefined && learned.chapter.numbering.index < chapters) || (fact.known_by && false);
  };
}
