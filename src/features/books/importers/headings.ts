const UNITS =
  "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split(" ");
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const ROMAN = /^m{0,3}(?:cm|cd|d?c{0,3})(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})$/i;
const ROMAN_DIGITS: Record<string, number> = { i: 1, v: 5, x: 10, l: 50, c: 100, d: 500, m: 1000 };
const HAN_NUMBER = "[〇○零一二两兩三四五六七八九十百千\\d]+";

const CHAPTER_WORDS =
  "chapter|chap\\.?|ch\\.?|chapitre|cap[ií]tulo|capitolo|kapitel|kapittel|hoofdstuk|rozdział|глава|розділ|stave|episode|פרק|الفصل|فصل";
const PART_WORDS = "part|book|volume|vol\\.|partie|livre|tome|parte|libro|livro|teil|buch|band|часть|книга|том";
const UNNUMBERED =
  /^(?:prolog(?:ue|o)?|epilog(?:ue|o)?|épilogue|prólogo|epílogo|interlude|prelude|coda|postscript|пролог|эпилог|序章|序幕|楔子|番外|引子|尾声|尾聲|終章|终章|プロローグ|エピローグ)/i;
const MATTER =
  /^(?:(?:table of )?contents|table des matières|inhalt(?:sverzeichnis)?|índice|содержание|оглавление|目[录錄次]|preface(?: to .*)?|préface|foreword|introduction|dedication|epigraph|acknowledge?ments?|about the author|(?:un)?copyright|imprint|colophon|(?:end|foot)?notes|(?:author|transcriber|translator)['’]s notes?|appendix.*|afterword|also by.*|glossary|index|bibliography|list of illustrations|title page|前言|后记|後記)[.:]?$/i;
const CONTENTS = /contents|matières|inhalt|índice|содержание|оглавление|^目/i;

const MAX_CHARS = 400;
const ORNAMENT = String.raw`[\p{So}\p{Sm}*#•·§¶⁂※_—–-]`;
const BETWEEN_ORNAMENTS = new RegExp(
  String.raw`^${ORNAMENT}[^\p{L}\p{N}]*([\p{L}\p{N}].*?)\s*${ORNAMENT}[^\p{L}\p{N}.!?]*$`,
  "u",
);

export interface Heading {
  kind: "chapter" | "part" | "unnumbered" | "matter" | "contents";
  /** A word says what it is. A bare number might be anything. */
  isLabelled: boolean;
  /** Undefined where it is in words of a language that is not known here. */
  number?: number | undefined;
  /** Equal for a chapter and its line in a list of contents. */
  key: string;
  title: string | undefined;
  /** It could as well be the start of a sentence. */
  isDoubtful?: boolean;
}

function hanValue(text: string): number {
  const parseDigit = (character: string): number =>
    Math.max(0, "〇一二三四五六七八九".indexOf(character.replace(/[两兩]/, "二")), Number(character) || 0);
  let [total, pending] = [0, 0];
  for (const character of text) {
    const unit = 10 ** ("十百千".indexOf(character) + 1);
    if (unit > 1) [total, pending] = [total + (pending || 1) * unit, 0];
    else pending = pending * 10 + parseDigit(character);
  }
  return total + pending;
}

function wordValue(word: string): number {
  const cardinal = word.replace(/ieth$/, "y").replace(/(?<=teen|hundred)th$/, "");
  if (cardinal === "hundred") return 100;
  return (
    UNITS.indexOf(cardinal) + 1 ||
    ORDINALS.indexOf(word) + 1 ||
    (TENS.includes(cardinal) ? 10 * (TENS.indexOf(cardinal) + 2) : Number.NaN)
  );
}

/** Digits, Roman numerals, English words or Chinese numerals. */
function parseNumber(text: string): number | undefined {
  const lower = text.toLowerCase();
  if (new RegExp(`^${HAN_NUMBER}$`).test(lower)) return hanValue(lower);
  if (lower && ROMAN.test(lower)) {
    const digits = [...lower].map((letter) => ROMAN_DIGITS[letter] ?? 0);
    return digits.reduce((sum, digit, index) => sum + (digit < (digits[index + 1] ?? 0) ? -digit : digit), 0);
  }
  const values = lower
    .replace(/^the /, "")
    .split(/[ -](?:and )?/)
    .map(wordValue);
  const fitsAfter = (value: number, index: number): boolean =>
    index === 0 || value === 100 || (values[index - 1] ?? 0) === 100 || (value < 10 && (values[index - 1] ?? 0) >= 20);
  return (
    (values.every(fitsAfter) && values.reduce((sum, value) => (value === 100 ? (sum || 1) * 100 : sum + value), 0)) ||
    undefined
  );
}

/** The longest number that opens a text, and what follows it. */
function splitNumber(text: string): { number: number; rest: string } | undefined {
  const ends = Array.from(
    text.slice(0, 60).matchAll(/[\p{L}\p{N}○]+/gu),
    ({ 0: word, index }) => index + word.length,
  ).slice(0, 6);
  const end = ends.findLast((length) => parseNumber(text.slice(0, length)) !== undefined);
  return end ? { number: parseNumber(text.slice(0, end)) ?? 0, rest: text.slice(end) } : undefined;
}

const SEPARATOR = /^(?:\s*[.:：、)\]|·—–-])+\s*/;
const titleIn = (rest: string): string | undefined => rest.replace(SEPARATOR, "").replace(/^,/, "").trim() || undefined;

/** "Chapter 3 was the worst" and "Part one of the plan" are sentences. */
function endsLabel(rest: string): boolean {
  if (!titleIn(rest)) return true;
  return SEPARATOR.test(rest)
    ? !/^\S\d/.test(rest)
    : /^\s+[^\p{Ll}]/u.test(rest) && !/\p{Ll} \p{Ll}.*[.,]$/u.test(rest);
}

function labelled(kind: Heading["kind"], words: string, line: string): Heading | undefined {
  const heading = (number: number | undefined, word: string, rest: string): Heading | undefined => {
    const isDoubtful = !endsLabel(rest);
    if (isDoubtful && (kind !== "chapter" || !/^,? /.test(rest) || /^,? \p{Ll}.*[.!?,”"]$/u.test(rest)))
      return undefined;
    return {
      kind,
      isLabelled: true,
      number,
      key: `${kind} ${number ?? word.toLowerCase()}`,
      title: titleIn(rest),
      isDoubtful,
    };
  };
  const [, label = "", after] = line.match(new RegExp(`^(${words})(?:\\s+|(?=\\d))(.+)$`, "i")) ?? [];
  // 2.5 and 4a stand between two others.
  const numbered = after ? splitNumber(after.replace(/^#/, "").replace(/^(\d+)(?:\.\d|[a-z])\b/, "$1")) : undefined;
  if (numbered) return heading(numbered.number, "", numbered.rest);
  // "Chapitre premier", "Erstes Kapitel", "The First Chapter": one word stands for the number.
  const [, word, rest = ""] = after?.match(/^(\p{L}+(?:-\p{L}+)*|the last)([.:—–].*)?$/iu) ?? [];
  if (
    word &&
    (/^the last$/i.test(word) ||
      !/^(?:ch|part$|book|vol|band|stave|tome|livr|episode)/i.test(label) ||
      /^chapitre/i.test(label))
  )
    return heading(undefined, word, rest);
  const [, before, tail = ""] = line.match(new RegExp(`^((?:the )?[\\p{L}-]+) (?:${words})([.:].*)?$`, "iu")) ?? [];
  const isOrdinal = before && (parseNumber(before) !== undefined || /(?:te[sr]|ière|ième)$/i.test(before));
  const found = isOrdinal ? heading(parseNumber(before), before, tail) : undefined;
  return found && { ...found, isDoubtful: tail === "." };
}

/** What a line says that it is, if it could be a heading at all. */
export function readHeading(text: string): Heading | undefined {
  if (text.length > MAX_CHARS) return undefined;
  const line = text
    .normalize("NFC")
    .replace(/\[\d+\]/g, "")
    .replace(/[\uff10-\uff19]/g, (digit) => digit.normalize("NFKC"))
    .replace(/^[[【—–-]\s*(.*?)\s*[\]】—–-]$/, "$1")
    .replace(BETWEEN_ORNAMENTS, "$1");
  if (!line) return undefined;
  const key = line.toLowerCase().replace(/[.:]$/, "");
  if (MATTER.test(line))
    return { kind: CONTENTS.test(line) ? "contents" : "matter", isLabelled: true, key, title: line };

  const [, count = "", unit, after = ""] =
    line.match(new RegExp(`^[第제]\\s*(${HAN_NUMBER})\\s*([回章話话장화卷巻部篇])(.*)$`)) ?? [];
  const isDoubtful = !/^(?:$|[\s:：、.])/.test(after);
  if (unit && !(isDoubtful && (after.length > 24 || /[。」]|^[合分]/.test(after)))) {
    const kind = "卷巻部篇".includes(unit) ? "part" : "chapter";
    const inner = kind === "part" ? readHeading(after.replace(/^.*?(?=第)/, "")) : undefined;
    return inner?.kind === "chapter"
      ? inner
      : {
          kind,
          isLabelled: true,
          number: hanValue(count),
          key: `${kind} ${hanValue(count)}`,
          title: titleIn(after),
          isDoubtful,
        };
  }
  const word = line.match(UNNUMBERED)?.[0];
  const letter = labelled("unnumbered", "letter|lettre|interlude", line);
  if (letter?.number || (word && endsLabel(line.slice(word.length))))
    return {
      kind: "unnumbered",
      isLabelled: true,
      key: letter ? `${word} ${letter.key}` : `${word?.toLowerCase()}`,
      title: line.replace(/[.:]$/, ""),
    };
  const inPart = line.replace(
    new RegExp(`^(?:${PART_WORDS}) [\\w-]+[,:.]? (?=(?:${CHAPTER_WORDS}) \\w+(?:$|[:.] [^.]*$| [—–-] ))`, "i"),
    "",
  );
  const named = labelled("chapter", CHAPTER_WORDS, inPart) ?? labelled("part", PART_WORDS, line);
  if (named) return named;

  const { number, rest = "" } = splitNumber(line) ?? {};
  const isNumeral = /^(?:\d+|[IVXLC]+)\b/.test(line) && !/^I /.test(line);
  const isTitled = SEPARATOR.test(rest) ? /^\S(?:\s|$)|^\s|^、/.test(rest) : isNumeral && endsLabel(rest);
  return number !== undefined && number < 1000 && (!rest || isTitled)
    ? { kind: "chapter", isLabelled: false, number, key: `chapter ${number}`, title: titleIn(rest) }
    : undefined;
}
