import { InputError } from "../../../lib/errors.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { findQuotation } from "../../../lib/text/quotation.ts";
import { randomId, shortId } from "../../../storage/log/entry.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { Fact, StatedFact } from "../folder/formats.ts";

export interface EstablishedFact {
  fact: Fact;
  chapter: Chapter;
  /** The earliest of those that replace it. */
  successor: EstablishedFact | undefined;
}

/** The facts of chapters that are still in the book, in the book's order. */
export function listFacts(book: Book): EstablishedFact[] {
  const chapters = new Map(book.chapters.map((chapter) => [chapter.plan.id, chapter]));
  const ledger = book.facts
    .flatMap((fact): EstablishedFact[] => {
      const chapter = chapters.get(fact.chapter_id);
      return chapter && fact.status !== "dropped" ? [{ fact, chapter, successor: undefined }] : [];
    })
    .sort((a, b) => a.chapter.numbering.index - b.chapter.numbering.index);
  const byId = new Map(ledger.map((established) => [established.fact.id, established]));
  for (const established of ledger) {
    const replaced = byId.get(established.fact.replaces ?? "");
    if (replaced) replaced.successor ??= established;
  }
  return ledger;
}

/** The world as it stands before a chapter, or without one at the end of the book. */
export function factsInForce(book: Book, before?: Chapter): EstablishedFact[] {
  const hasHappened = ({ chapter }: EstablishedFact): boolean =>
    !before || chapter.numbering.index < before.numbering.index;
  return listFacts(book).filter(
    (established) => hasHappened(established) && !(established.successor && hasHappened(established.successor)),
  );
}

export type FactInput = Pick<Fact, "fact" | "quote" | "secret" | "replaces" | "status"> & {
  about?: string[] | undefined;
};

function replacedBy(book: Book, chapter: Chapter, { replaces, status }: FactInput): Fact | undefined {
  if (!replaces) return undefined;
  const replaced = book.facts.find(({ id }) => id === replaces.toLowerCase());
  if (!replaced)
    throw new InputError(`There is no fact "${replaces}".`, {
      next: 'Find its id with get_bible and section="facts".',
    });
  const established = listFacts(book).find(({ fact }) => fact === replaced);
  if (status === "dropped" || !established) return replaced;
  if (established.chapter.numbering.index > chapter.numbering.index) {
    throw new InputError(`That fact is established later, in ${established.chapter.name}.`, {
      next: "Replace it from that chapter or a later one.",
    });
  }
  return replaced;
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
  });
}

/** A reviewer's fact counts only if the chapter really says what it quotes. Answers how many were new. */
export function recordStatedFacts(book: Book, chapter: Chapter, stated: StatedFact[]): number {
  const count = stated.length > 0 ? book.facts.length : 0;
  for (const { fact, quote, about } of stated) {
    if (findQuotation(chapter.draft.text, quote))
      recordFact(book, chapter, { fact, quote, about: about.length > 0 ? about : undefined });
  }
  return stated.length > 0 ? book.facts.length - count : 0;
}
