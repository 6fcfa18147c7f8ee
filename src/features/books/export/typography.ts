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
/** These open a speech as often as they are elided. */
const MAY_OPEN = /^(?:\d|Round|Cause)/;
const CLOSES_SPEECH = /^[^'\n]*(?:(?<=\p{L})'(?=\p{L})[^'\n]*)*[,.!?—…]'(?!\p{L})/u;
const LOOKAHEAD_CHARS = 1000;

/** Sets straight quotation marks as a language has them. Those that are curled already stay. */
export function typesetQuotes(text: string, language: string): string {
  const [open = "", close = "", openInner = "", closeInner = ""] =
    QUOTES.find(([tags]) => tags.test(language.toLowerCase()))?.[1] ?? [];
  const isOpen = { '"': false, "'": false };
  /** With a space on each side, only the marks before it say which it is. A speech may go on over paragraphs. */
  let isSpacedOpen = false;
  return text.replace(
    /\n\n|( ?)(["'])( ?)/g,
    (whole, lead = "", mark: string | undefined, tail = "", index: number) => {
      if (mark !== '"' && mark !== "'") {
        Object.assign(isOpen, { '"': false, "'": false });
        return whole;
      }
      const at = index + lead.length;
      const before = text
        .slice(Math.max(0, at - 4), at)
        .replace(/[*_]+$/, "")
        .slice(-1);
      const rest = text.slice(at + 1, at + LOOKAHEAD_CHARS).replace(/^[*_]+/, "");
      const isInWord = /[\p{L}\p{N}]/u.test(before) && !isUnspaced(before) && /^\p{L}/u.test(rest);
      const isElided =
        ELISION.test(rest) &&
        !/\p{L}/u.test(before) &&
        !(MAY_OPEN.test(rest) && !isOpen["'"] && CLOSES_SPEECH.test(rest));
      if (mark === "'" && (isInWord || isElided || (before === "." && /^s\b/.test(rest)))) return `${lead}’${tail}`;
      const isAfterSpace = before === '"' || before === "'" ? isOpen[before] : /^[\s([{>“‘]?$/.test(before);
      const isSpaced = mark === '"' && /^\s?$/.test(before) && /^(?:[\s,;:]|\.(?!\.)|$)/.test(rest);
      // After a dash or other punctuation, an open speech tells an interruption from the start of one.
      const follows =
        isUnspaced(before) || /[—–-]/.test(before) || (/[:,.…]/.test(before) && /^[\p{L}\p{N}]/u.test(rest));
      const opens = isSpaced
        ? !isOpen[mark] && !isSpacedOpen
        : (follows ? !isOpen[mark] : isAfterSpace) && /^\S/.test(rest);
      const wasOpen = isOpen[mark];
      isOpen[mark] = opens;
      if (mark === "'") return `${lead}${opens ? openInner : wasOpen ? closeInner : "’"}${tail}`;
      isSpacedOpen = isSpaced && opens;
      // French marks bring their own space.
      const isPadded = open.length > 1;
      return opens ? `${lead}${open}${isPadded ? "" : tail}` : `${isPadded ? "" : lead}${close}${tail}`;
    },
  );
}
