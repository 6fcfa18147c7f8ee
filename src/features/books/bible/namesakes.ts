import type { Span } from "../../../lib/text/quotation.ts";
import { isTitle, nameParts } from "./entries.ts";

const NEAR_CHARS = 40;
const WORD_BEFORE = /(\p{Lu}\p{L}*\.?)\s(?:(?:de|du|da|di|von|van|der|la|le)\s)*$/u;
const WORD_AFTER = /^ (\p{Lu}\p{Ll}+)/u;
/** What follows one of these is a surname. */
const SURNAME_TITLE = /^(?:mr|mrs|ms|dr|lord|madame|captain|colonel)$/;

/** A name, or one word of it, with the words of a longer name that stand beside it. */
export interface NameUse {
  offset: number;
  /** Undefined for the whole name or an alias. */
  part: string | undefined;
  /** In lower case. */
  title: string | undefined;
  nameBefore: string | undefined;
  nameAfter: string | undefined;
  written: string;
}

const foldTitle = (word: string): string | undefined =>
  isTitle(word) && !/^(?:the|old|young|little)$/i.test(word) ? word.replace(".", "").toLowerCase() : undefined;

export function readUse(text: string, { start, end }: Span, part: string | undefined, nouns: Set<string>): NameUse {
  const [lead = "", before = ""] = text.slice(Math.max(0, start - NEAR_CHARS), start).match(WORD_BEFORE) ?? [];
  const [tail = "", after] = text.slice(end, end + NEAR_CHARS).match(WORD_AFTER) ?? [];
  const title = foldTitle(before);
  const nameBefore = !title && nouns.has(before) ? before : undefined;
  const nameAfter = after && !isTitle(after) ? after : undefined;
  const written = `${(title ?? nameBefore) ? lead : ""}${text.slice(start, end)}${nameAfter ? tail : ""}`;
  return { offset: start, part, title, nameBefore, nameAfter, written: written.replace(/\s+/g, " ") };
}

/** Whether a use is surely of the person with this name. `names` holds the parts that no other entry shares. */
export function judgeUses(name: string, names: string[], uses: NameUse[]): (use: NameUse) => boolean {
  const parts = nameParts(name);
  const surname = parts.at(-1);
  const ownTitles = new Set([
    foldTitle(name.split(" ")[0] ?? ""),
    ...uses.filter(({ part }) => !part).map(({ title }) => title),
  ]);
  ownTitles.delete(undefined);
  const isOthers = ({ nameAfter }: NameUse): boolean => nameAfter !== undefined && !parts.includes(nameAfter);
  const ofFamily = new Set(
    uses
      .filter((use) => use.part === surname && !isOthers(use))
      .flatMap(({ title, nameBefore }) => title ?? nameBefore ?? []),
  );
  const titledOthers = new Set(uses.filter(isOthers).map(({ title, part }) => `${title} ${part}`));
  // In "Colonel Fitzwilliam", one man's first name is another's surname.
  const surnames = new Set(
    uses.filter(({ title = "" }) => SURNAME_TITLE.test(title) && !ownTitles.has(title)).map(({ part }) => part),
  );
  return (use) => {
    const { part, title, nameBefore } = use;
    if (!part) return true;
    if (!names.includes(part) || isOthers(use)) return false;
    if (ownTitles.has(title)) return true;
    if (part !== surname) return !surnames.has(part) && !(title && titledOthers.has(`${title} ${part}`));
    if (nameBefore) return parts.includes(nameBefore) || (parts.length === 1 && ofFamily.size === 1);
    // A surname that stands with several titles or first names is a family's.
    return !title || (ownTitles.size === 0 && ofFamily.size === 1);
  };
}
