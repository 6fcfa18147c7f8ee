import { readDate } from "../../../../lib/written-dates.ts";
import { listReferences } from "./names.ts";
import type { Line } from "./outline.ts";

/** What the lines of a record's status come to. */
export interface Status {
  standing: "accepted" | "undecided" | "ended" | "unknown";
  /** The words that say so, or that qualify an acceptance. */
  words: string | undefined;
  /** References, as `listReferences` gives them. */
  successor: string[];
  predecessors: string[][];
}

const SUPERSEDED = "(?:super[sc]eded|replaced|reverted|reversed|obsoleted|overridden|overturned)";
const ENDING = `(?:${SUPERSEDED}|rejected|declined|refused|denied|not (?:accepted|adopted|approved)|deprecated|obsolete|outdated|withdrawn|abandoned|retired|cancell?ed|dropped|discarded|revoked|rescinded|retracted|invalidated|rolled back|void|won['’]?t (?:do|fix)|no longer (?:applies|applicable|valid|current|relevant|holds|in (?:use|effect|force)))`;
const ACCEPTED =
  "(?:accepted|approved|adopted|agreed|decided|active|implemented|done|completed?|final|ratified|reinstated|in (?:effect|force|use)|current)";
const UNDECIDED =
  "(?:propos(?:ed|al)|draft|pending|open|undecided|(?:under|in) (?:review|discussion|consideration|progress)|review|rfc|wip|tbd|deferred|postponed|on hold|not yet \\w+)";
const ANY = new RegExp(String.raw`\b(?:${ENDING}|${UNDECIDED}|${ACCEPTED})\b`, "gi");

const SUBJECT = String.raw`(?:(?:(?:it|this(?: \w+){0,3}) )?(?:was|is|has been) (?:now |since )?)?`;
const LEAD_IN = String.raw`(?:[.,;(–—:/\d-] ?|\b(?:now|then|later|but|and|since) )${SUBJECT}`;
/** Further into a line, the word ends the record only if it has no other subject and no object. */
const ENDED = new RegExp(
  String.raw`^${SUBJECT}${ENDING}\b|${LEAD_IN}${ENDING}(?! (?!(?:on|in|as|since|because|after|due|for|with)\b)\p{L})\b`,
  "iu",
);
const PARTLY = "(?:part(?:ly|ially)|in part)";
const IN_PART = new RegExp(
  String.raw`\b${PARTLY}[ -](?:super[sc]ede|replace|deprecate|obsolete|revert)|(?:super[sc]ede|replace|deprecate|reverte?)[sd][ ,(]+${PARTLY}\b|\(${PARTLY}\)`,
  "i",
);
const CHANGED = /\b(?:amended|clarified|extended|updated) by\b|^amended\b/i;
const SUPERSEDES = /(?:^|[.,;(–—-] ?)(?:super[sc]edes|reverts|obsoletes)\b/i;
const DATE = /\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|(?:\d\d? )?\p{L}{3,9}\.? (?:\d\d?, )?\d{4}/u;

const startsWith = (words: string, text: string): boolean =>
  new RegExp(String.raw`^${SUBJECT}${words}\b`, "i").test(text);
/** From its first word on, past a date or a label. */
const says = (text: string): string =>
  text
    .replace(/^(?:date: [^|]*\| )?(?:current )?(?:status|state): /i, "")
    .replace(new RegExp(`^(?:${DATE.source})`, "u"), (date) => (readDate(date) ? "" : date))
    .replace(/^[^\p{L}]+/u, "");
/** What follows these words is another record's title. Who did something, and an option's own fate, are beside the point. */
const ofItself = (text: string): string =>
  says(text)
    .replace(
      new RegExp(
        String.raw`\b(?:super[sc]edes|replaces|reverts|amends|see|(?<=(?:${SUPERSEDED}|amended|clarified|extended|updated)\W{1,3})by)\b.*`,
        "i",
      ),
      "",
    )
    .replace(/\((?:option|alternative|approach)\b[^)]*\)/gi, "")
    .replace(/\bby\b.*?(?=[,;(]|\b(?:and|but|then|later)\b|$)/gi, "");

/** A template's field that was left empty, or answered with no. */
export const isEmptyValue = (text: string): boolean =>
  /^[^\p{L}\d]*(?:(?:none|n\/a|nothing|null|tbd|no|false|not (?:yet|applicable))\b.{0,20})?$/iu.test(text);
function isEmptyField({ text, targets }: Line): boolean {
  const [, value] = says(text).match(new RegExp(`^${ENDING}(?: by:?| on:|:)(.*)`, "i")) ?? [];
  return value !== undefined && targets.length === 0 && isEmptyValue(value);
}

/** "Rejected on one day, accepted on another" is a log on one line. */
function splitLog(line: Line): Line[] {
  const steps = line.text.split(new RegExp(`[,;] (?:then |later |and )?(?=${ANY.source})`, "i"));
  return steps.length > 1 && steps.every((text) => DATE.test(text)) ? steps.map((text) => ({ ...line, text })) : [line];
}

export const readLineDate = ({ text, date }: Line): string | undefined => readDate(date ?? text.match(DATE)?.[0] ?? "");
const countWords = (text: string): number => ofItself(text).match(ANY)?.length ?? 0;

/** A template's list of all statuses, from which nobody has chosen, unless by setting one in bold. */
function isMenu({ text }: Line): boolean {
  const choices = text.split(/ ?[|/,] ?| or /).map(says);
  const known = choices.filter((choice) => startsWith(ANY.source, choice) && !/\d{4}-/.test(choice));
  return known.length > 2 || (known.length === 2 && choices.length === 2 && /\|| or /.test(text));
}

/** The lines that tell of the present: the last ticked one, the latest of a log, and the last step of a sequence. */
function selectPresent(lines: Line[]): Line[] {
  const boxes = lines.filter(({ isTicked, text }) => isTicked !== undefined && countWords(text) > 0);
  const log = lines.filter(
    (line) =>
      line.isTicked === undefined && readLineDate(line) && countWords(line.text) > 0 && !IN_PART.test(line.text),
  );
  const latest = log.toSorted((a, b) => (readLineDate(a) ?? "").localeCompare(readLineDate(b) ?? "")).at(-1);
  const chosen = [boxes.findLast(({ isTicked }) => isTicked), latest];
  const past = new Set([...boxes, ...log].filter((line) => !chosen.includes(line)));
  const present = lines.filter((line) => !past.has(line) && line.isTicked !== false);
  return present.map((line) => {
    if (isMenu(line) && countWords(line.bold) === 1) return { ...line, text: line.bold.match(ANY)?.[0] ?? "" };
    const steps = line.text.split(/ ?(?:→|⇒|➡\ufe0f?|[-=]+>) ?/);
    return {
      ...line,
      text: steps
        .slice(
          Math.max(
            0,
            steps.findLastIndex((step) => startsWith(ANY.source, says(step))),
          ),
        )
        .join(" "),
    };
  });
}

const hasEnded = ({ text }: Line): boolean => ENDED.test(ofItself(text)) && !IN_PART.test(text);
/** An explanation below an acceptance may tell of what else was rejected. */
const isAboutOthers = ({ text }: Line): boolean =>
  new RegExp(
    `^${ENDING}:? (?:alternatives?|options?|ideas?|the|an?|our)\\b|^(?:rejected|declined|dropped|discarded|abandoned) (?!(?:by|on|in|as|at|since|because|after|due|for|with|and|but|following)\\b)[a-z]+ \\w`,
    "i",
  ).test(says(text));

export function readStatus(stated: Line[]): Status {
  const lines = selectPresent(stated.filter((line) => !isEmptyField(line)).flatMap(splitLog)).filter(
    (line, at) => at === 0 || !isAboutOthers(line),
  );
  const none = { successor: [], predecessors: [] };
  const [first] = lines;
  if (!first || isMenu(first)) return { ...none, standing: "unknown", words: first?.text ?? "nothing is ticked" };
  const ending = lines.find(hasEnded);
  if (ending) {
    const pointer = lines.find(({ text }) => new RegExp(`${SUPERSEDED}|in favou?r of`, "i").test(text)) ?? ending;
    const rest = pointer.text.replace(new RegExp(`^.*?(?:${SUPERSEDED}|${ENDING})`, "i"), "");
    const isNamed = /\b(?:by|with|see|adr|favou?r)|#|^\W*\d{1,4}\W*$/i.test(rest) || pointer.targets.length > 0;
    return {
      ...none,
      standing: "ended",
      words: says(ending.text),
      successor: isNamed ? listReferences(rest, pointer.targets) : [],
    };
  }
  const caveat = lines.find(
    ({ text }) => (IN_PART.test(text) && new RegExp(ENDING, "i").test(text)) || CHANGED.test(says(text)),
  );
  const main =
    lines.findLast(({ text }) => text.length < 40 && startsWith(`(?:${ACCEPTED}|${UNDECIDED})`, says(text))) ?? first;
  const words = says(main.text);
  if (startsWith(UNDECIDED, words)) return { ...none, standing: "undecided", words };
  if (!caveat && !startsWith(`(?:${ACCEPTED}|super[sc]edes|amends)`, words))
    return { ...none, standing: "unknown", words: words || main.text };
  const predecessors = stated
    .filter(({ text }) => SUPERSEDES.test(says(text)) && !IN_PART.test(text))
    .map(({ text, targets }) => listReferences(says(text).split(SUPERSEDES)[1] ?? "", targets));
  return { standing: "accepted", words: caveat && says(caveat.text), successor: [], predecessors };
}

/** The lines of a history or changelog that give a date and a status, and nothing else of substance. */
export const selectStatusLog = (lines: Line[]): Line[] =>
  lines.filter(
    (line) =>
      readLineDate(line) &&
      startsWith(ANY.source, says(line.text)) &&
      !isAboutOthers(line) &&
      ofItself(line.text).split(" ").length < 6,
  );

/** A notice at the top, such as "This record was superseded by 9", or a title that begins or ends with "[Rejected]". */
export function findNotice(title: string, opening: Line[]): Line | undefined {
  const [, tag] =
    title.match(new RegExp(String.raw`[[(](${ENDING}(?: by [^\])]*)?)[\])]`, "i")) ??
    title.match(/^[^\p{L}]*(\p{Lu}{4,}):/u) ??
    [];
  const notice = new RegExp(
    String.raw`^(?:(?:warning|note|caution|important|update)\W+)?(?:this(?: (?:adr|decision|record|document|proposal)){0,2} (?:was|is|has been) (?:now |since )?${ENDING}\b|${ENDING}(?: by\b|[.:!]| [-–—]|$))`,
    "i",
  );
  const lines = [...(tag ? [{ text: tag, targets: [], bold: "" }] : []), ...opening];
  const found = lines.find(
    (line) =>
      notice.test(says(line.text)) &&
      !IN_PART.test(line.text) &&
      !isEmptyField(line) &&
      !/^\W*rejected: \w/i.test(line.text),
  );
  return found && { ...found, text: says(found.text).replace(/^(?:warning|note|caution|important|update)\W+/i, "") };
}
