import { InputError } from "../../../lib/errors.ts";
import { findQuotation } from "../../../lib/text/quotation.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { findReveal } from "../bible/entries.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, NO_TEXT, toProse } from "../folder/chapter.ts";

/** Puts a chapter where it becomes that number, or if it has none before that number. Without a position, last. */
export function placeChapter(book: Book, chapter: Chapter, position: number | undefined): void {
  const others = book.chapters.filter((other) => other !== chapter);
  const follower =
    position === 1 && !chapter.plan.numbered
      ? others[0]
      : others.filter(({ plan }) => plan.numbered)[(position ?? Number.NaN) - 1];
  // A numbered chapter goes before an epilogue.
  const lastNumbered = others.findLastIndex(({ plan }) => plan.numbered);
  const epilogue = others.findIndex(({ plan }, index) => index > lastNumbered && /^epilog/i.test(plan.title));
  const end = chapter.plan.numbered && epilogue >= 0 ? epilogue : others.length;
  book.arrange(others.toSpliced(follower ? others.indexOf(follower) : end, 0, chapter));
}

/** A cut falls before the punctuation and emphasis that open the quoted words. */
function cutAt({ draft: { text }, name }: Chapter, where: string): number {
  if (/^\d+$/.test(where))
    return text
      .split("\n")
      .slice(0, Math.max(0, Number(where) - 1))
      .join("\n").length;
  const span = findQuotation(text, where);
  if (!span)
    throw new InputError(`${name} does not hold that text.`, {
      next: "Pass the words that open the new chapter, or their line number.",
    });
  if (findQuotation(text.slice(span.end), where))
    throw new InputError(`${name} holds that text more than once.`, {
      next: "Quote more of it, or pass its line number.",
    });
  return span.start - (text.slice(Math.max(0, span.start - 8), span.start).match(/[“‘"'«「(*_—]*$/)?.[0].length ?? 0);
}

/** No word changes, so what was approved stays approved. Facts go with their quotations. */
export function splitChapter(book: Book, first: Chapter, where: string, title: string | undefined): Chapter {
  const cut = cutAt(first, where);
  const { draft, isApproved, origin, plan } = first;
  const [head, tail] = [toProse(`${draft.text.slice(0, cut).trimEnd()}\n`), toProse(draft.text.slice(cut).trimStart())];
  if (head.version === NO_TEXT || tail.version === NO_TEXT)
    throw new InputError("That would leave one of the two chapters empty.");
  const second = book.newChapter({
    title: title ?? `${plan.title} (continued)`,
    numbered: plan.numbered,
    pov: plan.pov,
    time: plan.time,
    locked: plan.locked,
  });
  first.replaceDraft(head, { by: origin.by, model: origin.model });
  second.replaceDraft(tail, { by: origin.by, model: origin.model, partial: origin.partial });
  for (const half of isApproved ? [first, second] : []) half.approve("restructured");
  for (const fact of book.facts.filter(({ chapter_id }) => chapter_id === plan.id)) {
    if (fact.quote && !findQuotation(head.text, fact.quote) && findQuotation(tail.text, fact.quote))
      fact.chapter_id = second.plan.id;
  }
  // Where nothing says in which half something comes out, the second gives nothing away.
  const disclosures = book.entries.flatMap((entry) => entry.disclosures ?? []);
  for (const { owned, words } of [
    ...book.learnings.map((owned) => ({ owned, words: owned.quote })),
    ...disclosures.map((owned) => ({ owned, words: owned.text })),
  ])
    if (owned.chapter_id === plan.id && !findQuotation(head.text, words ?? "")) owned.chapter_id = second.plan.id;
  const reveals = book.entries.filter((entry) => findReveal(book, entry) === first);
  const pending = book.entries.flatMap((entry) =>
    typeof entry.secret_until === "number" && !findReveal(book, entry) ? { entry, until: entry.secret_until } : [],
  );
  book.arrange(book.chapters.toSpliced(first.numbering.index + 1, 0, second));
  for (const entry of reveals) entry.secret_until = second.plan.id;
  for (const { entry, until } of pending) entry.secret_until = until + Number(plan.numbered);
  return second;
}

export function mergeWithNext(book: Book, first: Chapter): void {
  const second = book.chapters[first.numbering.index + 1];
  if (!second) throw new InputError(`${first.name} is the last chapter, so there is none to merge with.`);
  const written = [first, second].filter(({ hasText }) => hasText);
  const isApproved = written.length > 0 && written.every((chapter) => chapter.isApproved);
  const by =
    written.find(({ origin }) => origin.by === "author" || origin.by === "import")?.origin.by ?? first.origin.by;
  first.keepDraft();
  second.keepDraft();
  first.record.versions.push(...second.record.versions.map((version) => ({ ...version, beside: true })));
  first.record.reviews.push(...second.record.reviews);
  if (second.hasText)
    first.replaceDraft(toProse(`${written.map(({ draft }) => draft.text.trim()).join("\n\n")}\n`), {
      by,
      partial: second.origin.partial,
    });
  if (isApproved) first.approve("restructured");
  first.plan.locked ||= second.plan.locked;
  first.plan.synopsis = [first.plan.synopsis, second.plan.synopsis].filter(Boolean).join(" ") || undefined;
  first.plan.target_words = (first.plan.target_words ?? 0) + (second.plan.target_words ?? 0) || undefined;
  first.plan.time ??= second.plan.time;
  first.plan.plant = omitEmpty([...(first.plan.plant ?? []), ...(second.plan.plant ?? [])]);
  const disclosures = book.entries.flatMap((entry) => entry.disclosures ?? []);
  for (const owned of [...book.facts, ...book.learnings, ...book.notes, ...disclosures])
    if (owned.chapter_id === second.plan.id) owned.chapter_id = first.plan.id;
  for (const entry of book.entries) if (findReveal(book, entry) === second) entry.secret_until = first.plan.id;
  removeChapter(book, second);
}

export function removeChapter(book: Book, chapter: Chapter): void {
  book.arrange(book.chapters.filter((other) => other !== chapter));
}
