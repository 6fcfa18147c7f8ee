import { InputError } from "../../../lib/errors.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { randomId, shortId } from "../../../storage/log/entry.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { Fact } from "../folder/formats.ts";
import { checkTime } from "./story-time.ts";

export interface EstablishedFact {
  fact: Fact;
  chapter: Chapter;
  /** The earlier book of the series that the chapter is in. */
  from?: Book | undefined;
  /** The chapter's place in this book. What earlier books have established comes before all. */
  order: number;
  /** The earliest of those that replace it. */
  successor: EstablishedFact | undefined;
}

/** As in "Chapter 3", or "The Tide, Chapter 3". */
export const citeChapter = ({ chapter, from }: { chapter: Chapter; from?: Book | undefined }): string =>
  from ? `${from.manifest.title}, ${chapter.name}` : chapter.name;

/** Those in force at the end of the book before, with all who know them by then. */
function inheritFacts(book: Book): EstablishedFact[] {
  const previous = book.earlier.at(-1);
  if (!previous) return [];
  return factsInForce(previous).map(({ fact, chapter, from = previous }) => {
    const learners = previous.learnings
      .filter(({ fact_id, chapter_id }) => fact_id === fact.id && previous.byId(chapter_id))
      .flatMap(({ by }) => by);
    return {
      fact: { ...fact, known_by: fact.known_by && [...fact.known_by, ...learners] },
      chapter,
      from,
      order: -1,
      successor: undefined,
    };
  });
}

/** The facts of chapters that are still in the book, in the book's order. */
export function listFacts(book: Book): EstablishedFact[] {
  const chapters = new Map(book.chapters.map((chapter) => [chapter.plan.id, chapter]));
  const own = book.facts.flatMap((fact): EstablishedFact[] => {
    const chapter = chapters.get(fact.chapter_id);
    return chapter && fact.status !== "dropped"
      ? [{ fact, chapter, order: chapter.numbering.index, successor: undefined }]
      : [];
  });
  const ledger = [...inheritFacts(book), ...own].sort((a, b) => a.order - b.order);
  const byId = new Map(ledger.map((established) => [established.fact.id, established]));
  for (const established of ledger) {
    const replaced = byId.get(established.fact.replaces ?? "");
    if (replaced) replaced.successor ??= established;
  }
  return ledger;
}

/** The world as it stands before a chapter, or without one at the end of the book. */
export function factsInForce(book: Book, before?: Chapter): EstablishedFact[] {
  const hasHappened = ({ order }: EstablishedFact): boolean => !before || order < before.numbering.index;
  return listFacts(book).filter(
    (established) => hasHappened(established) && !(established.successor && hasHappened(established.successor)),
  );
}

/** The world as a chapter leaves it. */
export const factsAfter = (book: Book, { numbering }: Chapter): EstablishedFact[] =>
  factsInForce(book, book.chapters[numbering.index + 1]);

export type FactInput = Pick<
  Fact,
  "fact" | "quote" | "secret" | "replaces" | "status" | "known_by" | "time" | "from_reading"
> & {
  about?: string[] | undefined;
};

/** One that a chapter can build on: of that chapter, an earlier one or an earlier book. */
export function findFact(
  book: Book,
  id: string,
  chapter: Chapter,
  isAnywhere = false,
): { fact: Fact; from?: Book | undefined } {
  const established = listFacts(book).find(({ fact }) => fact.id === id.toLowerCase());
  const fact = established?.fact ?? book.facts.find((known) => known.id === id.toLowerCase());
  if (!fact)
    throw new InputError(`There is no fact "${id}".`, { next: 'Find its id with get_bible and section="facts".' });
  if (!established || isAnywhere || established.order <= chapter.numbering.index)
    return { fact, from: established?.from };
  throw new InputError(`That fact is established later, in ${established.chapter.name}.`, {
    next: "Pass that chapter or a later one.",
  });
}

function replacedBy(book: Book, chapter: Chapter, { replaces, status }: FactInput): Fact | undefined {
  if (!replaces) return undefined;
  const { fact, from } = findFact(book, replaces, chapter, status === "dropped");
  if (from && status === "dropped")
    throw new InputError(`That fact is of ${from.manifest.title}, which a sequel does not change.`, {
      next: `Replace it here, or drop it with book ${from.name}.`,
    });
  return fact;
}

function setUpPaidBy(book: Book, { fact, status }: FactInput): Fact | undefined {
  if (status !== "paid" && status !== "dropped") return undefined;
  const same = book.facts.findLast((known) => foldName(known.fact) === foldName(fact));
  if (same) return same;
  throw new InputError(`Nothing says which fact is ${status}.`, {
    next: 'Pass its id as replaces. get_bible with section="facts" lists them.',
  });
}

/** The same sentence in the same chapter is the same fact, and takes on what is given. */
export function recordFact(book: Book, chapter: Chapter, input: FactInput): Fact {
  const replaced = replacedBy(book, chapter, input) ?? setUpPaidBy(book, input);
  if (replaced && input.status === "dropped") return Object.assign(replaced, { status: input.status });
  const duplicate = book.facts.find(
    ({ fact, chapter_id }) => chapter_id === chapter.plan.id && foldName(fact) === foldName(input.fact),
  );
  const successor =
    replaced &&
    book.facts.find((fact) => fact !== duplicate && fact.replaces === replaced.id && fact.status !== "dropped");
  if (successor && book.byId(successor.chapter_id)) {
    throw new InputError(`That fact has been replaced by ${successor.id}.`, { next: "Replace that one." });
  }
  const fact: Fact = duplicate ?? {
    id: shortId(randomId()),
    fact: input.fact,
    chapter_id: chapter.plan.id,
    about: replaced?.about ?? [],
  };
  if (!duplicate) book.facts.push(fact);
  return Object.assign(fact, {
    quote: input.quote ?? fact.quote,
    about: input.about ?? fact.about,
    secret: input.secret ?? fact.secret,
    replaces: replaced && replaced !== fact ? replaced.id : fact.replaces,
    status: input.status ?? fact.status,
    known_by: input.known_by ?? fact.known_by,
    time: input.time === undefined ? fact.time : checkTime(input.time),
    from_reading: input.from_reading,
  });
}
