import { align, applyEdits, type Hunk, overlaps, shiftSpan, sliceSpan } from "../chapters/alignment.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, NO_TEXT, type Prose, toProse } from "../folder/chapter.ts";
import type { ImportedChapter } from "../results/library.ts";
import { createAnchor } from "../revision/anchors.ts";
import { listKept } from "../revision/kept.ts";
import { type Ancestor, describePrinting } from "./ancestor.ts";
import { mergeTexts, printsAlike } from "./merge.ts";

const UNTRACKED = "an untracked change";

export type Change = NonNullable<ImportedChapter["change"]> | "merged";

/** Word changes how a text is marked up without changing a word of it or its emphasis. */
const isAlike = (a: Prose, b: Prose): boolean => a.version === b.version || plainly(a) === plainly(b);
const plainly = ({ text }: Prose): string =>
  text
    .replace(/\\(?=\W|_)/g, "")
    .replaceAll("_", "*")
    .replace(/[^\S\n]+|(?<!\n)\n(?!\n)/g, " ")
    .replace(/ +/g, " ")
    .trim();

export function readsAlike(ancestor: Ancestor, chapter: Chapter, a: Prose, b: Prose): boolean {
  const printing = describePrinting(ancestor, chapter);
  return printing ? printsAlike(a.text, b.text, printing) : isAlike(a, b);
}

/** The chapter's draft with a file's changes to `base`. Undefined if both have changed one paragraph. */
export const mergeInto = (ancestor: Ancestor, chapter: Chapter, base: Prose, incoming: Prose): string | undefined =>
  mergeTexts(base.text, chapter.draft.text, incoming.text, describePrinting(ancestor, chapter));

/** The new text less its changes to kept passages, which become suggestions. */
function holdBackFromKept(book: Book, chapter: Chapter, text: string): string {
  const kept = listKept(book, chapter);
  const hunks = kept.length > 0 ? align(chapter.draft.text, text) : [];
  const held = new Set<Hunk>();
  for (const { place } of kept) {
    const inside = hunks.filter((hunk) => !held.has(hunk) && overlaps(hunk.from, place));
    for (const hunk of inside) held.add(hunk);
    if (inside.every(({ only }) => only)) continue;
    const start = Math.min(place.start, ...inside.map(({ from }) => from.start));
    const end = Math.max(place.end, ...inside.map(({ from }) => from.end));
    const after = sliceSpan(text, shiftSpan(hunks, { start, end }));
    book.suggestions.push({ ...createAnchor(book, { chapter, start, end }), after, author: UNTRACKED, status: "open" });
  }
  return applyEdits(
    text,
    [...held].map(({ from, to }) => ({ ...to, text: sliceSpan(chapter.draft.text, from) })),
  ).text;
}

/** Brings a file's changes since `base` into a chapter. In a conflict, the file's text is kept beside it. */
export function takeText(
  book: Book,
  ancestor: Ancestor,
  chapter: Chapter,
  base: Prose | undefined,
  incoming: Prose,
): Change {
  const { draft, isApproved } = chapter;
  const isSame = (a: Prose, b: Prose): boolean => readsAlike(ancestor, chapter, a, b);
  if (incoming.version === NO_TEXT || (base && isSame(base, incoming))) return "unchanged";
  chapter.keepDraft();
  if (isSame(draft, incoming)) return "unchanged";
  const isUntouched = !chapter.hasText || (base !== undefined && isSame(base, draft));
  const isWhole = isUntouched && !(ancestor.exported && chapter.hasText);
  const merged = isWhole ? incoming.text : base && mergeInto(ancestor, chapter, base, incoming);
  if (chapter.plan.locked || merged === undefined) {
    chapter.keep(incoming, { by: "import", beside: true });
    return "conflict";
  }
  // The author's own file is the author's word, even on a kept passage.
  const text = ancestor.exported ? holdBackFromKept(book, chapter, merged) : merged;
  if (text === draft.text) return "unchanged";
  chapter.replaceDraft(toProse(text), { by: "import", cause: isUntouched ? undefined : "merge" });
  if (isWhole || isApproved) chapter.approve("imported");
  return isUntouched ? "updated" : "merged";
}
