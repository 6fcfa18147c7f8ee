import { InputError } from "../../../../lib/errors.ts";
import { shorten } from "../../../../lib/text/tokens.ts";
import { readDate } from "../../../../lib/written-dates.ts";
import { Fields, foldLabel, isFieldLine, readLabelled, splitRecord } from "./fields.ts";
import { toMarkdown } from "./markup.ts";
import { isNumbered, listReferences } from "./names.ts";
import { type Line, withSubsections } from "./outline.ts";
import { findNotice, isEmptyValue, readLineDate, readStatus, type Status, selectStatusLog } from "./status.ts";

const GIST_TOKENS = 120;
const LABEL_TOKENS = 20;

/** The parts that say what was decided, the plainest first. */
const DECISION = [
  /^(?:the |our |final )?(?:decisions?|decision outcome|outcome|proposal)$/,
  /^(?:decisions? (?:and|&) .*|what(?: we decided| was decided)?|resolution|(?:chosen|proposed) (?:option|solution)|solution)$/,
];

export interface DecisionRecord {
  /** Without front matter. */
  text: string;
  gist: string;
  at: string | undefined;
  /** Superseded, rejected or the like. */
  isHistory: boolean;
  /** What to say of a record that stands but is not simply accepted. */
  label: string | undefined;
  supersededBy: string[];
  supersedes: string[][];
  /** What could not be read one way only. */
  doubts: string[];
}

/** The text of the section, or of the labelled paragraph, that has such a name. */
function findPart({ sections }: Fields, name: RegExp): string | undefined {
  const section = sections.find(({ heading }) => name.test(foldLabel(heading)));
  const all = sections.flatMap(({ lines }) => lines);
  const start = all.findIndex((line) => name.test(foldLabel(readLabelled(line)?.[0] ?? line.text.slice(0, 50))));
  const [first, ...after] = start < 0 ? [] : all.slice(start);
  const opening = first && (readLabelled(first)?.[1].text ?? "");
  const end = after.findIndex(({ isFirst }, at) => isFirst && (at > 0 || opening));
  const lines = section
    ? withSubsections(section, sections).flatMap(({ lines }) => lines)
    : after.slice(0, end < 0 ? undefined : end);
  return section || first ? [section ? "" : opening, ...lines.map(({ text }) => text)].join(" ").trim() : undefined;
}

function readStanding(fields: Fields, title: string, doubts: string[]): Status | undefined {
  const histories = fields.sections.filter(({ heading }) =>
    /^(?:(?:revision|change|decision) )?(?:history|log|changelog)$/.test(foldLabel(heading)),
  );
  const log = selectStatusLog(histories.flatMap(({ lines }) => lines));
  const stated = fields.read("status").map(readStatus);
  // A history that has not kept up is common, so it counts only if it ends the record, or nothing else says.
  const logged =
    log.length > 0 ? [readStatus(log)].filter(({ standing }) => standing === "ended" || stated.length === 0) : [];
  const statuses = [...stated, ...logged];
  const named = fields
    .read("successor")
    .flat()
    .find(({ text }) => !isEmptyValue(text));
  const notice = named ? { ...named, text: `Superseded by ${named.text}` } : findNotice(title, fields.opening);
  const all = [...(notice ? [readStatus([notice])] : []), ...statuses];
  const ended = all.find(({ successor }) => successor.length > 0) ?? all.find(({ standing }) => standing === "ended");
  const status = ended ?? all.find(({ standing }) => standing !== "unknown") ?? all[0];
  if (new Set(statuses.map(({ standing }) => standing).filter((standing) => standing !== "unknown")).size > 1)
    doubts.push(`it states two statuses, and "${status?.words ?? "accepted"}" is used`);
  if (status?.standing === "unknown")
    doubts.push(
      `the status "${shorten(status.words ?? "", LABEL_TOKENS)}" is not understood, so the record is kept under that label. Write Accepted, Proposed, Rejected or Superseded`,
    );
  return status;
}

function readRecordDate(fields: Fields, doubts: string[]): string | undefined {
  const names = ["date", "decided", "created", "updated"] as const;
  const stated = names.flatMap((name) => fields.read(name).flatMap((lines) => lines.slice(0, 1)));
  const dates = [...stated.map(({ text }) => readDate(text)), ...fields.read("status").flat().map(readLineDate)];
  const at = dates.find(Boolean);
  const unread = stated.find(({ text }) => /\d/.test(text));
  if (!at && unread)
    doubts.push(`the date "${unread.text}" cannot be read one way only, so today's is used. Write it as YYYY-MM-DD`);
  return at;
}

/** Where no part is called the decision, the first prose that is no field. */
function findOpeningProse({ sections }: Fields): string {
  const isProse = (line: Line): boolean => !isFieldLine(line) && line.text.split(" ").length > 3;
  const section = sections.find(({ heading, lines }) => !/status|date/i.test(heading) && lines.some(isProse));
  return (
    section?.lines
      .filter(isProse)
      .map(({ text }) => text)
      .join(" ") ?? ""
  );
}

const findDecision = (fields: Fields): string | undefined =>
  DECISION.map((name) => findPart(fields, name)).find((part) => part !== undefined);
const findWhy = (fields: Fields): string | undefined => findPart(fields, /^why$/);

function formatGist(fields: Fields, title: string): string {
  const why = findWhy(fields);
  const outcome = [findDecision(fields) || findOpeningProse(fields), why && `Why: ${why}`].filter(Boolean).join(" ");
  return shorten([title, outcome.slice(0, GIST_TOKENS * 8)].filter(Boolean).join(": "), GIST_TOKENS);
}

/** For a record that has been corrected. Undefined if it no longer has a title, and so is an ordinary note. */
export function readGist(text: string, fileName = ""): string | undefined {
  const fields = new Fields([], toMarkdown(text, fileName));
  const title = fields.sections[1]?.heading;
  return title ? formatGist(fields, title) : undefined;
}

/** Reads a record in Markdown, reStructuredText or AsciiDoc, in any of the usual templates. */
export function readDecisionRecord(source: string, fileName: string): DecisionRecord {
  const { front, text } = splitRecord(source);
  const fields = new Fields(front, toMarkdown(text, fileName));
  const stated = front.find(([name]) => name.toLowerCase() === "title")?.[1];
  const title = String(stated ?? "") || fields.sections[1]?.heading || fileName;
  const doubts: string[] = [];
  const status = readStanding(fields, title, doubts);
  const [decision, why] = [findDecision(fields), findWhy(fields)];

  const hasContext = fields.sections.some(({ heading }) => /^context\b/.test(foldLabel(heading)));
  const signs = [
    isNumbered(fileName),
    status,
    decision !== undefined,
    decision && why,
    isNumbered(fileName) && hasContext,
  ];
  if (signs.filter(Boolean).length < 2)
    throw new InputError(
      "It is not a decision record, which has two of: a numbered name, a status, a Decision section.",
    );

  const isHistory = status?.standing === "ended";
  const words = isHistory ? undefined : status?.words;
  const named = fields
    .read("predecessor")
    .flat()
    .filter(({ text }) => !/\bpart/i.test(text));
  const isAccepted = !status || status.standing === "accepted";
  return {
    text: stated && !text.includes(title) ? `# ${title}\n\n${text}` : text,
    gist: formatGist(fields, title),
    at: readRecordDate(fields, doubts),
    isHistory,
    label: words && shorten(toLabel(words), LABEL_TOKENS),
    supersededBy: status?.successor ?? [],
    supersedes: isAccepted
      ? [...(status?.predecessors ?? []), ...named.map(({ text, targets }) => listReferences(text, targets))]
      : [],
    doubts,
  };
}

/** "Open" is what every decision that holds is, so one that is still open to debate needs another word. */
const toLabel = (words: string): string =>
  words.replace(/^\p{L}+/u, (word) => word.toLowerCase()).replace(/^open\b/, "undecided");
