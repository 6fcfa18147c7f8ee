import { isUnspaced } from "../../../lib/text/words.ts";

/** The marks that open and close a quotation, and then those of a quotation inside it. */
const QUOTES: [languages: RegExp, marks: string[]][] = [
  [/^(?:de-ch|fr-ch)/, ["«", "»", "‹", "›"]],
  [/^(?:de|cs|sk|sl|bg|is|et|lt)\b/, ["„", "“", "‚", "‘"]],
  [/^fr\b/, ["«\u00a0", "\u00a0»", "‘", "’"]],
  [/^(?:es|it|ca|ru|uk|el|n[bno]|pt(?!-br))\b/, ["«", "»", "‘", "’"]],
  [/^(?:pl|hu|ro|hr)\b/, ["„", "”", "‚", "’"]],
  [/^(?:sv|fi)\b/, ["”", "”", "’", "’"]],
  [/^da\b/, ["»", "«", "›", "‹"]],
  [/^(?:ja|zh-(?:tw|hk|hant))\b/, ["「", "」", "『", "』"]],
  // Curled marks would face the wrong way.
  [/^(?:he|ar|fa|ur)\b/, ['"', '"', "'", "'"]],
  [/^/, ["“", "”", "‘", "’"]],
];
const ELISION = /^(?:\d\d(?!\d)|(?:t(?:is|was|were|will|would|il)|em|cause|bout|n|round)\b)/i;

/** Sets straight quotation marks as a language has them. Those that are curled already stay. */
export function typesetQuotes(text: string, language: string): string {
  const [open = "", close = "", openInner = "", closeInner = ""] =
    QUOTES.find(([tags]) => tags.test(language.toLowerCase()))?.[1] ?? [];
  const isOpen = { '"': false, "'": false };
  return text.replace(/\n\n|["']/g, (mark, at: number) => {
    if (mark !== '"' && mark !== "'") {
      Object.assign(isOpen, { '"': false, "'": false });
      return mark;
    }
    const before = text
      .slice(Math.max(0, at - 4), at)
      .replace(/[*_]+$/, "")
      .slice(-1);
    const rest = text.slice(at + 1, at + 12).replace(/^[*_]+/, "");
    const isInWord = /[\p{L}\p{N}]/u.test(before) && !isUnspaced(before) && /^\p{L}/u.test(rest);
    if (mark === "'" && (isInWord || (ELISION.test(rest) && !/\p{L}/u.test(before)))) return "’";
    // After a dash, a space or the end of a line tells an interruption from the start of a speech.
    const follows = isUnspaced(before) || /[—–-]/.test(before) ? !isOpen[mark] : /^[\s([{>"'“‘]?$/.test(before);
    const opens = follows && /^\S/.test(rest);
    const wasOpen = isOpen[mark];
    isOpen[mark] = opens;
    if (mark === '"') return opens ? open : close;
    return opens ? openInner : wasOpen ? closeInner : "’";
  });
}
