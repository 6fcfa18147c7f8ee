import { applyEdits, type Edit, type Hunk, overlaps } from "./alignment.ts";

/** As `applyEdits`, but a deletion leaves no doubled space, and none at either end of a line. `spaces` went for that. */
export function applyTidily(before: string, edits: Edit[]): { text: string; hunks: Hunk[]; spaces: Edit[] } {
  const { text, hunks } = applyEdits(before, edits);
  const spaces = new Map<number, Edit>();
  for (const { from, to } of hunks.filter((hunk) => hunk.to.start === hunk.to.end)) {
    const seam = `${text[to.start - 1] ?? "\n"}${text[to.start] ?? "\n"}`;
    const start = /^[ \n] $/.test(seam) ? from.end : seam === " \n" ? from.start - 1 : -1;
    const space = { start, end: start + 1, text: "" };
    if (before[start] === " " && !edits.some((edit) => overlaps(edit, space))) spaces.set(start, space);
  }
  return { ...applyEdits(before, [...edits, ...spaces.values()]), spaces: [...spaces.values()] };
}
