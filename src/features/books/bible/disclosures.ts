import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { BibleEntry, Disclosure } from "../folder/formats.ts";
import type { SeriesEntry } from "./entries.ts";

type Field = Disclosure["field"];

/** Whether those words are known only from reading a chapter after this one. */
export function isDisclosedLater(book: Book, entry: BibleEntry, chapter: Chapter, field: Field, text = ""): boolean {
  const disclosure = entry.disclosures?.find((each) => each.field === field && each.text === text);
  return (book.byId(disclosure?.chapter_id ?? "")?.numbering.index ?? -1) > chapter.numbering.index;
}

export function disclose(entry: BibleEntry, { plan }: Chapter, field: Field, text: string): void {
  const others = (entry.disclosures ?? []).filter(
    (each) => each.field !== field || (field === "alias" && each.text !== text),
  );
  entry.disclosures = [...others, { field, text, chapter_id: plan.id }];
}

/** Entries without what was read of them in later chapters. What the author has written is known throughout. */
export function knownBy(book: Book, chapter: Chapter | undefined, entries: SeriesEntry[]): SeriesEntry[] {
  return entries.flatMap((entry) => {
    if (!chapter || !entry.disclosures) return entry;
    const isLater = (field: Field, text?: string): boolean => isDisclosedLater(book, entry, chapter, field, text);
    if (entry.from_reading && isLater("name", entry.name)) return [];
    return {
      ...entry,
      aliases: entry.aliases.filter((alias) => !isLater("alias", alias)),
      description: isLater("description", entry.description) ? undefined : entry.description,
      voice: isLater("voice", entry.voice) ? undefined : entry.voice,
    };
  });
}
