import { type ChangeObject, diffArrays } from "diff";
import { countWords, isUnspaced } from "../../../lib/text/words.ts";

const TIMEOUT_MS = 1000;
const CONTEXT_CHARS = 60;

export interface Difference {
  kind: "same" | "removed" | "added";
  text: string;
}

/** Words with the space after them. A Chinese or Japanese character stands alone. */
function splitPieces(text: string): string[] {
  const pieces = text.match(/[\p{L}\p{M}\p{N}'’]+\s*|\S\s*|\s+/gu) ?? [];
  return pieces.flatMap((piece) => (isUnspaced(piece) ? (piece.match(/\S\s*/gu) ?? [piece]) : piece));
}

/** Rewrapping a paragraph changes nothing. */
const isAlike = (a: string, b: string): boolean =>
  a === b || (a.trim() === b.trim() && a.includes("\n\n") === b.includes("\n\n"));

const classifyChange = ({ added, removed }: ChangeObject<string[]>): Difference["kind"] =>
  added ? "added" : removed ? "removed" : "same";

/** Word by word. Texts too unlike for that to end soon are compared by paragraph, or failing that whole. */
export function differences(before: string, after: string): Difference[] {
  const compare = (split: (text: string) => string[]): ChangeObject<string[]>[] | undefined =>
    diffArrays(split(before.trim()), split(after.trim()), { comparator: isAlike, timeout: TIMEOUT_MS });
  const changes = compare(splitPieces) ?? compare((text) => text.split(/(?<=\n\n)/));
  return (
    changes?.map((change) => ({ kind: classifyChange(change), text: change.value.join("") })) ?? [
      { kind: "removed", text: before },
      { kind: "added", text: after },
    ]
  );
}

/** A word that takes another's place counts once. */
export function changedWords(parts: Difference[]): number {
  let total = 0;
  let run = { removed: 0, added: 0 };
  for (const { kind, text } of [...parts, { kind: "same", text: "" } as const]) {
    if (kind !== "same") run[kind] += countWords(text);
    else [total, run] = [total + Math.max(run.removed, run.added), { removed: 0, added: 0 }];
  }
  return total;
}

/** As `[-removed-]` and `{+added+}`, with a little of the text around each change. */
export function differencesText(parts: Difference[]): string {
  if (parts.every(({ kind }) => kind === "same")) return "";
  return parts
    .map(({ kind, text }, index) => {
      const [words, space] = [text.trimEnd(), text.slice(text.trimEnd().length)];
      if (kind === "removed") return `[-${words}-]${parts[index + 1]?.kind === "added" ? "" : space}`;
      if (kind === "added") return `{+${words}+}${space}`;
      if (text.length <= 3 * CONTEXT_CHARS) return text;
      const head = index > 0 ? text.slice(0, CONTEXT_CHARS).replace(/\s\S*$/, " ") : "";
      const tail = index < parts.length - 1 ? text.slice(-CONTEXT_CHARS).replace(/^\S*\s/, " ") : "";
      return `${head}…${head && tail ? "\n\n…" : ""}${tail}`.toWellFormed();
    })
    .join("");
}
