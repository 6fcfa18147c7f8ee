import { type Book, numberChapters } from "../folder/book.ts";
import { readKeptText } from "../folder/chapter.ts";
import { openSnapshot } from "../revision/snapshots.ts";
import { type Difference, differences } from "./differences.ts";

export interface ChapterChange {
  title: string;
  /** Its number then and now. One that was added or removed lacks one of them. */
  was: number | string | undefined;
  now: number | string | undefined;
  /** Comparing is slow, and so is left to whoever shows it. Undefined if the text is the same. */
  compare: (() => Difference[]) | undefined;
}

/** The chapters that differ from a snapshot's in text, title or number. */
export function listChangesSince(book: Book, name: string): ChapterChange[] {
  const { chapters } = openSnapshot(book, name);
  const labels = numberChapters(chapters.map(({ plan }) => plan)).map(({ label }) => label);
  const earlier = new Map(chapters.map((chapter, index) => [chapter.plan.id, { ...chapter, label: labels[index] }]));
  return [...new Set([...book.chapters.map(({ plan }) => plan.id), ...earlier.keys()])].flatMap((id) => {
    const [then, now] = [earlier.get(id), book.byId(id)];
    const isSameText = then?.version === now?.draft.version;
    if (isSameText && then?.label === now?.label && then?.plan.title === now?.plan.title) return [];
    const compare = (): Difference[] =>
      differences((then && readKeptText(book.folder, then.version)) ?? "", now?.draft.text ?? "");
    const title = (now ?? then)?.plan.title ?? "";
    return { title, was: then?.label, now: now?.label, compare: isSameText ? undefined : compare };
  });
}
