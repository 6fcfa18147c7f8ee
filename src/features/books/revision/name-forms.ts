import type { Span } from "../../../lib/text/quotation.ts";
import { escapeRegExp, isUnspaced, wholePhrase } from "../../../lib/text/words.ts";
import { isTitle } from "../bible/entries.ts";
import type { Edit } from "../chapters/alignment.ts";

const NEAR_CHARS = 60;
/** After these, a capital says nothing about the word. */
const SENTENCE_START = /(?:^|[.!?…:\n]|[“‘"'(—«„¿¡])[\s*_>#“”‘’"')»]*$/u;
const SPEECH_OR_POSSESSIVE = /^(?:['’]s\b| (?:said|says|asked|replied|answered|cried|whispered|shouted)\b)/;
const MONTH = /^(?:January|February|March|April|May|June|July|August|September|October|November|December)$/;
const BEFORE_MONTH =
  /\b(?:in|of|by|to|from|until|till|since|during|before|after|last|next|this|that|every|early|late|mid|\d+(?:st|nd|rd|th)?)[\s-]$/i;
const DETERMINER = /\b(?:the|those|these|both|all|two|three|four|five|other|young\w*|miss)\b[\p{L} ]{0,24}$/iu;

/** What the rest of the book says about the words of a name. */
export interface Usage {
  isEnglish: boolean;
  /** Whether it is also written in lower case, as "long" and "will" are. */
  isOrdinary(word: string): boolean;
  /** Whether it is, or is part of, someone else's name. */
  isAnothers(word: string): boolean;
}

export interface Renaming {
  edits: Edit[];
  /** Left as they are: each may be an ordinary word, or someone else. */
  doubtful: Span[];
}

interface Form {
  from: string;
  /** Empty where nothing says what it becomes. */
  to: string;
  /** One word of a longer name. */
  isPart: boolean;
}

interface Use {
  word: string;
  suffix: string;
  lead: string;
  tail: string;
}

/** The whole name first. "Mrs. Long" is also "Long", and "Jane Lucas" also "Jane", where those parts change. */
function listForms(from: string, to: string): Form[] {
  const [olds = [], news = []] = [from, to].map((name) => name.split(/\s+/).filter((word) => !isTitle(word)));
  const findCounterpart = (index: number): string | undefined => {
    if (olds.length === news.length) return news[index];
    // One new word may stand for the first name or for the last.
    if (news.length < 2) return undefined;
    return index === olds.length - 1 ? news.at(-1) : index === 0 ? news[0] : undefined;
  };
  const parts = (from.includes(" ") ? olds : []).flatMap((word, index) =>
    /^\p{Lu}/u.test(word) && word !== findCounterpart(index) && (olds.length === news.length || !news.includes(word))
      ? { from: word, to: findCounterpart(index) ?? "", isPart: true }
      : [],
  );
  return [{ from, to, isPart: false }, ...parts];
}

const pluralise = (name: string): string => name + (/(?:[sxz]|[cs]h)$/i.test(name) ? "es" : "s");
const startsWithVowel = (name: string): boolean =>
  /^(?:[aio]|e(?![uw])|u(?![b-df-hj-np-tv-z][aeiou])|hon[eo]|hour|heir)/i.test(name.normalize("NFD"));

/** "the first of May", "St. Mark's", "the Gospel of Mark", "the Rose and Crown". */
function mayNameSomethingElse(name: string, { lead, tail }: Use, usage: Usage): boolean {
  if (/\b(?:St\.?|Saint)\s$/.test(lead)) return true;
  if (MONTH.test(name) && (/^\s\d/.test(tail) || (BEFORE_MONTH.test(lead) && !SPEECH_OR_POSSESSIVE.test(tail))))
    return true;
  if (/\bthe\s$/i.test(lead) && /^\s(?:and|&)\s\p{Lu}/u.test(tail)) return true;
  const [, before, head] = lead.match(/^(.*?)(\p{Lu}\p{L}+)\sof\s(?:the\s)?$/su) ?? [];
  return head !== undefined && !SENTENCE_START.test(before ?? "") && !usage.isAnothers(head);
}

function isSurelyTheName({ from, to, isPart }: Form, use: Use, usage: Usage): boolean {
  const { word, suffix, lead, tail } = use;
  if (from.includes(" ")) return true;
  if (!to || (usage.isEnglish && mayNameSomethingElse(from, use, usage))) return false;
  const [, previous = ""] = lead.match(/(\p{Lu}[\p{L}\p{M}]*\.?)\s$/u) ?? [];
  const followsTitle = isTitle(previous) && !/^the$/i.test(previous);
  const followsName = /\p{L}$/u.test(previous) && !usage.isOrdinary(previous);
  if (isPart && (followsTitle || followsName || usage.isAnothers(from))) return false;
  // "Roberts" may be someone who is no Robert.
  if (/^s$/i.test(suffix) && (usage.isAnothers(from + suffix) || (usage.isEnglish && !DETERMINER.test(lead))))
    return false;
  if (!usage.isOrdinary(from) || followsTitle || SPEECH_OR_POSSESSIVE.test(tail)) return true;
  const startsAnotherName = /^\s\p{Lu}\p{Ll}/u.test(tail) && usage.isOrdinary(tail.match(/\p{L}+/u)?.[0] ?? "");
  return word === from && !SENTENCE_START.test(lead) && !startsAnotherName;
}

/** The edit for one use, with the "a" before it and the apostrophe after it mended. */
function inflect({ from, to }: Form, { word, suffix, lead, tail }: Use, at: number, { isEnglish }: Usage): Edit[] {
  const isShouted = word === word.toUpperCase() && from !== from.toUpperCase();
  const named = !suffix ? to : isEnglish ? pluralise(to) : `${to}s`;
  const isQuoted = /(?:^|\s)['‘][^'’]*$/.test(lead);
  const lacksPossessive =
    isEnglish && !suffix && /s$/i.test(from) && !/s$/i.test(to) && /^['’] /.test(tail) && !isQuoted;
  const text = lacksPossessive ? `${named}${tail[0]}s` : named;
  const end = at + word.length + suffix.length + Number(lacksPossessive);
  const edits = [{ start: at, end, text: isShouted ? text.toUpperCase() : text }];
  const [phrase = "", article = ""] = (isEnglish && lead.match(/(?<![\p{L}.'’])(an?)\s[*_]*$/iu)) || [];
  const mended = article.charAt(0) + (startsWithVowel(to) ? (isShouted && article[0] === "A" ? "N" : "n") : "");
  if (article && mended.length !== article.length)
    edits.unshift({ start: at - phrase.length, end: at - phrase.length + article.length, text: mended });
  return edits;
}

/** Finds a name in all its forms: plural, possessive and in capitals. With `isKnown`, no use is in doubt. */
export function createRenamer(from: string, to: string, usage: Usage): (text: string, isKnown?: boolean) => Renaming {
  const forms = listForms(from.replace(/\s+/g, " "), to).map((form) => {
    const spellings = [...new Set([form.from, form.from.toUpperCase()])].map((spelling) =>
      escapeRegExp(spelling).replace(/\\\. /g, "\\.? ").replaceAll(" ", "\\s+").replace(/['’]/g, "['’]"),
    );
    const plural = /(?:[sxz]|[cs]h)$/i.test(form.from) ? "es|ES" : "[sS]";
    const [start = "", end = ""] = isUnspaced(form.from) ? [] : wholePhrase("x").source.split(/(?<=\))x/);
    return { form, pattern: new RegExp(`${start}(${spellings.join("|")})(${plural})?${end}`, "gu") };
  });
  return (text, isKnown = false) => {
    const renaming: Renaming = { edits: [], doubtful: [] };
    const seen = new Uint8Array(text.length);
    for (const { form, pattern } of forms) {
      for (const { 0: whole, 1: word = "", 2: suffix = "", index } of text.matchAll(pattern)) {
        const end = index + whole.length;
        if (seen[index] || seen[end - 1]) continue;
        seen.fill(1, index, end);
        const lead = text.slice(Math.max(0, index - NEAR_CHARS), index);
        const use = { word, suffix, lead, tail: text.slice(end, end + NEAR_CHARS) };
        const isPlain = isKnown && !form.isPart && !suffix;
        if (isPlain || isSurelyTheName(form, use, usage)) renaming.edits.push(...inflect(form, use, index, usage));
        else renaming.doubtful.push({ start: index, end });
      }
    }
    return renaming;
  };
}
