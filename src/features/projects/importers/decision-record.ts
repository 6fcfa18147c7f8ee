import { parse } from "yaml";
import { readDate } from "../../../lib/dates.ts";
import { errorMessage, InputError } from "../../../lib/errors.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import { FRONT_MATTER } from "./front-matter.ts";

const GIST_TOKENS = 120;
const LABEL_TOKENS = 20;

export interface DecisionRecord {
  /** Without front matter. */
  text: string;
  gist: string;
  at: string | undefined;
  /** A date that is given but is none, or could be two. */
  unreadDate: string | undefined;
  /** Superseded, rejected or deprecated. */
  isHistory: boolean;
  /** What to say of a record that stands but is not simply accepted. */
  label: string | undefined;
  /** File names or numbers. */
  supersededBy: string | undefined;
  supersedes: string[];
}

interface Section {
  heading: string;
  level: number;
  lines: string[];
}

const SUPERSEDED = "(?:super[sc]eded|replaced)";
const ENDING = `(?:${SUPERSEDED}|rejected|declined|not accepted|deprecated|obsoleted?|withdrawn|abandoned|retired)`;
const LEAD_IN = String.raw`(?:[.,;(–—:\d-] ?|\b(?:now|then|later|but|and|since) )(?:(?:(?:it|this|this \w+) )?(?:was|is|has been) )?`;
/** Further into a line, the word ends the record only if it has no other subject and no object. */
const ENDED = new RegExp(
  String.raw`^(?:(?:it|this|this \w+) (?:was|is|has been) (?:now )?)?${ENDING}\b|${LEAD_IN}${ENDING}(?! (?!on|in|as|since|because|after|due|for|with)\p{L})\b`,
  "iu",
);
const PARTLY = "(?:part(?:ly|ially)|in part)";
const IN_PART = new RegExp(
  String.raw`\b${PARTLY}[ -](?:super[sc]ede|replace|deprecate|obsolete)|(?:super[sc]ede|replace|deprecate)[sd][ ,(]+${PARTLY}\b|\(${PARTLY}\)`,
  "i",
);
const CHANGED = /\b(?:amended|clarified|extended|updated) by\b|^amended\b/i;

/** Without links' targets, emphasis, list markers and runs of space. */
function plain(markdown: string): string {
  return markdown
    .replace(/!?\[([^\][]{0,300})\]\([^()]{0,500}\)/g, "$1")
    .replace(/^[ \t>]*[-*+] |\*{1,3}|`|(?<!\w)_{1,2}|_{1,2}(?!\w)/gm, "")
    .replace(/\s+/g, " ")
    .trim();
}

function parseFrontMatter(yaml: string | undefined): Map<string, string> {
  try {
    const entries = Object.entries(Object(parse(yaml ?? "", { schema: "failsafe", logLevel: "silent" })));
    return new Map(entries.map(([name, value]) => [name.toLowerCase(), String(value ?? "")]));
  } catch (error) {
    throw new InputError(`Its front matter is not YAML: ${errorMessage(error).split("\n")[0]}`);
  }
}

/** The text before any heading, then each heading with its lines. Code and comments are left out. */
function splitSections(text: string): Section[] {
  const prose = text.replace(/^(```|~~~).*?(?:^\1|(?!.))|<!--.*?(?:-->|(?!.))/gms, "");
  const sections: Section[] = [{ heading: "", level: 0, lines: [] }];
  for (const line of prose.replace(/^(\S.*)\n(?:={3,}|-{3,})[ \t]*$/gm, "# $1").split("\n")) {
    const [, marks, heading = ""] = line.match(/^ {0,3}(#{1,6})\s(.*)/) ?? [];
    if (marks) sections.push({ heading: plain(heading).replace(/[ #:]{1,9}$/, ""), level: marks.length, lines: [] });
    else if (line.trim()) sections.at(-1)?.lines.push(line.trim());
  }
  return sections;
}

function linesUnder(section: Section, sections: Section[]): string[] {
  const after = sections.slice(sections.indexOf(section) + 1);
  const end = after.findIndex(({ level }) => level <= section.level);
  return [section, ...(end < 0 ? after : after.slice(0, end))].flatMap(({ lines }) => lines);
}

/** A field's lines, from a section of that name, or from a line or table row such as `* **Status:** accepted`. */
function findField(sections: Section[], name: string): string[] {
  const section = sections.find(({ heading }) => heading.toLowerCase() === name);
  if (section?.lines.length) return section.lines;
  const field = new RegExp(String.raw`^[-*+|>_ ]*${name}[*_ ]*[:|][*_ ]*(.*\S)`, "i");
  const lines = sections.flatMap(({ heading, lines }) => [heading, ...lines]);
  const value = lines.find((line) => field.test(line))?.match(field)?.[1];
  return value ? [value.replace(/\|$/, "")] : [];
}

/** The record that a line points to: a linked file's name, else a number. */
function referenceIn(line: string): string | undefined {
  const file = line.match(/([^\s()/\\[\]]{1,255}\.(?:md|markdown))\b/i)?.[1];
  return file?.toLowerCase() ?? line.match(/\b0*(\d{1,5})\b(?![-/.]\d)/)?.[1];
}

/** Reads an adr-tools or MADR record. */
export function readDecisionRecord(markdown: string, fileName: string): DecisionRecord {
  const [matched = "", yaml] = markdown.match(FRONT_MATTER) ?? [];
  const front = parseFrontMatter(yaml);
  const text = markdown.slice(matched.length).trim();
  const sections = splitSections(text);
  const field = (name: string): string[] => (front.get(name) ? [front.get(name) ?? ""] : findField(sections, name));

  const statusLines = field("status").map((line) => line.replace(/~~.*?~~/g, ""));
  const decision = sections.find(({ heading }) =>
    /^(?:\d\.? )?(?:the )?(?:decisions?|decision outcome|outcome|proposal)$/i.test(heading),
  );
  const isNumbered = /^(?:adr[-_ ]?)?\d+[-_. ]/i.test(fileName);
  const signs = [isNumbered, statusLines.length > 0, decision !== undefined].filter(Boolean).length;
  if (signs < 2 && !(isNumbered && sections.some(({ heading }) => /^context\b/i.test(heading)))) {
    throw new InputError(
      "It is not a decision record, which has two of: a numbered name, a status, a Decision section.",
    );
  }

  const says = (line: string): string => plain(line).replace(/^[^\p{L}]+/u, "");
  // What follows these words is another record's title.
  const ofItself = (line: string): string => says(line).replace(/\b(?:super[sc]edes|replaces|amends|by|see)\b.*/i, "");
  const ending = statusLines.find((line) => ENDED.test(ofItself(line)) && !IN_PART.test(says(line)));
  const caveat = statusLines.find(
    (line) => (IN_PART.test(says(line)) && new RegExp(SUPERSEDED, "i").test(line)) || CHANGED.test(says(line)),
  );
  const standing = says(statusLines[0] ?? "");
  const isAccepted =
    /^(?:accepted|approved|adopted|agreed|decided|active|implemented|done|final|open|super[sc]edes|amends|$)/i.test(
      standing,
    );
  const label = caveat ? says(caveat) : isAccepted ? undefined : standing;

  const title = front.get("title") || sections[1]?.heading || fileName;
  const date = plain(field("date")[0] ?? "");
  const at = readDate(date) ?? readDate(statusLines.join(" ").match(/\d{4}-\d\d-\d\d/)?.[0] ?? "");
  const outcome = decision ? linesUnder(decision, sections) : [];
  return {
    text: front.get("title") && !text.includes(title) ? `# ${title}\n\n${text}` : text,
    gist: shorten([title, plain(outcome.join("\n").slice(0, GIST_TOKENS * 8))].filter(Boolean).join(": "), GIST_TOKENS),
    at,
    unreadDate: at ? undefined : date || undefined,
    isHistory: ending !== undefined,
    label:
      label &&
      shorten(
        label.replace(/^\p{L}+/u, (word) => word.toLowerCase()),
        LABEL_TOKENS,
      ),
    supersededBy: ending && referenceIn(ending.replace(new RegExp(`^.*?${SUPERSEDED}`, "i"), "")),
    supersedes: statusLines
      .filter((line) => isAccepted && /^super[sc]edes\b/i.test(says(line)) && !IN_PART.test(line))
      .flatMap((line) => referenceIn(line) ?? []),
  };
}
