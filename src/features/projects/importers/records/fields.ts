import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { errorMessage, InputError } from "../../../../lib/errors.ts";
import { FRONT_MATTER } from "../../../../lib/text/front-matter.ts";
import { type Line, readOutline, type Section, toLine, withSubsections } from "./outline.ts";

const TOML_FRONT_MATTER = /^\s*\+\+\+[ \t]*\n(.*?)\n\+\+\+[ \t]*(?:\n|$)/s;

/** What each field is called. Of several dates, the first kind that a record has counts. */
const FIELDS = {
  status:
    /^(?:(?:current|decision|adr|record|document) )?(?:status|state)(?: (?:history|log))?$|^(?:estado|statut|stato|статус|状态|狀態|ステータス|상태)$/,
  decided: /^(?:decision date|date (?:of decision|decided|accepted)|decided|(?:decided|accepted) (?:on|at|date))$/,
  date: /^date$/,
  created:
    /^(?:date (?:started|created|proposed)|(?:start|creation) date|created|started|(?:created|started|proposed) (?:on|at|date))$/,
  updated: /^(?:last )?(?:updated|modified)(?: on| at)?$/,
  successor: /^(?:super[sc]eded|replaced|reverted|obsoleted) ?by$/,
  predecessor: /^(?:super[sc]edes|replaces|obsoletes)$/,
  title: /^title$/,
  other:
    /^(?:authors?|deciders?|decision makers|owners?|tags|consulted|informed|reviewers?|id|version|context|decision|consequences|what|why)$/,
};
type FieldName = keyof typeof FIELDS;

/** An option has a status of its own, which is not the record's. */
const OPTIONS = /\b(?:options?|alternatives?|pros and cons|related|references|links|appendix)\b/i;
const HEAD = /^(?:metadata|meta|details|info|information|overview|summary)$/;
/** A field's name, at the start of a line or after another field. */
const LABEL = /(?:^[^\p{L}\d]*|\s[|·•—–/]\s*|[,;]\s|\s(?=\p{Lu}))(\p{L}[\p{L}_ -]{0,24}?) ?[:：=](?!\/\/)\s*/gu;
const MAX_LOOSE_WORDS = 4;

/** Without its number, its emoji, and the dashes or underscores of a key. */
export const foldLabel = (label: string): string =>
  label
    .toLowerCase()
    .replace(/^[^\p{L}]+|[^\p{L}\d]+$/gu, "")
    .replace(/[_-]/g, " ");
const nameField = (label: string): string | undefined =>
  Object.entries(FIELDS).find(([, names]) => names.test(foldLabel(label)))?.[0];
const isField = (label: string): boolean => label.length < 40 && nameField(label) !== undefined;

function listEntries(value: unknown): [string, unknown][] {
  // Site generators keep their users' own fields under `extra` or `params`.
  return Object.entries(Object(value)).flatMap(([name, field]): [string, unknown][] =>
    /^(?:extra|params|meta|metadata|adr|taxonomies)$/i.test(name) && typeof field === "object"
      ? Object.entries(Object(field))
      : [[name, field]],
  );
}

function toLines(value: unknown): Line[] {
  if (Array.isArray(value)) return value.flatMap(toLines);
  if (value instanceof Date) return [toLine(value.toISOString())];
  const text = typeof value === "object" ? Object.values(value ?? {}).join(" ") : String(value);
  if (/^(?:null|none|false|n\/a|~|-)?$/i.test(text.trim())) return [];
  return readOutline(text.replace(/^(\d+)\./, "$1\\."), isField).flatMap(({ lines }) => lines);
}

export function splitRecord(source: string): { front: [string, unknown][]; text: string } {
  const [matched = "", toml] = source.match(TOML_FRONT_MATTER) ?? source.match(FRONT_MATTER)?.slice(0, 1) ?? [];
  try {
    const value = toml
      ? parseToml(toml)
      : parseYaml(matched.match(FRONT_MATTER)?.[1] ?? "", { schema: "failsafe", logLevel: "silent" });
    return { front: listEntries(value), text: source.slice(matched.length).trim() };
  } catch (error) {
    throw new InputError(`Its front matter is not ${toml ? "TOML" : "YAML"}: ${errorMessage(error).split("\n")[0]}`);
  }
}

/** The fields in a line such as `Date: 2024-03-05 | Status: Rejected`. None unless it begins with one. */
function splitFields(line: Line): [string, Line][] {
  const all = [...line.text.slice(0, 1000).matchAll(LABEL)];
  const labels = all.filter(
    ({ 0: whole, 1: label = "", index }) => index === 0 || isField(label) || /^\s[|·•]/.test(whole),
  );
  if (labels[0]?.index !== 0) return [];
  return labels.map(({ 0: whole, 1: label = "", index }, at) => [
    label,
    { ...line, text: line.text.slice(index + whole.length, labels[at + 1]?.index).replace(/[ |]+$/, "") },
  ]);
}

/** A record's fields, wherever it states them. */
export class Fields {
  readonly sections: Section[];
  /** Its title's own lines, and any before. */
  readonly opening: Line[];
  readonly #front: [string, unknown][];
  readonly #own: Section[];

  constructor(front: [string, unknown][], markdown: string) {
    this.#front = front;
    this.sections = readOutline(markdown, isField);
    const isTitle = (section: Section): boolean => section === this.sections[1];
    const options = this.sections.filter(
      (section) => !isTitle(section) && OPTIONS.test(section.heading) && !/chosen/i.test(section.heading),
    );
    const foreign = new Set(options.flatMap((section) => withSubsections(section, this.sections)));
    this.#own = this.sections.filter(
      (section) => !foreign.has(section) || (isField(section.heading) && section.level <= (options[0]?.level ?? 0)),
    );
    this.opening = this.sections
      .filter((section, at) => at < 2 || HEAD.test(foldLabel(section.heading)))
      .flatMap(({ lines }) => lines);
  }

  /** What the front matter, a section of that name and the labelled lines each say of a field, if anything. */
  read(name: FieldName): Line[][] {
    const isCalled = (label: string): boolean => nameField(label) === name;
    const section = this.#own.find(({ heading }) => isCalled(heading));
    const below = section ? withSubsections(section, this.sections) : [];
    const inSection = section?.lines.length
      ? section.lines
      : below.slice(1).flatMap(({ heading, lines }) => [toLine(heading), ...lines]);
    const headings = this.#own.map(({ heading }) => toLine(heading));
    const loose = this.#own.flatMap(({ lines }) => lines);
    const labelled = [this.opening, headings]
      .map((lines) => this.#findLabelled(lines, isCalled))
      .find(({ length }) => length > 0);
    const stated = [
      this.#front.filter(([label]) => isCalled(label)).flatMap(([, value]) => toLines(value)),
      inSection,
      labelled ?? [],
    ].filter(({ length }) => length > 0);
    if (stated.length > 0) return stated;
    // Further down, a line that begins with the same word may be a sentence about something else.
    const short = this.#findLabelled(loose, isCalled).filter(
      ({ text }) =>
        text
          .replace(/\b(?:by|on)\b.*|\(.*/, "")
          .trim()
          .split(" ").length <= MAX_LOOSE_WORDS,
    );
    return short.length > 0 ? [short.slice(0, 1)] : [];
  }

  /** The value may follow on the next lines, up to the next label. */
  #findLabelled(lines: Line[], isCalled: (label: string) => boolean): Line[] {
    const isLabel = (line: Line): boolean => isField(line.text) || splitFields(line).some(([label]) => isField(label));
    return lines.flatMap((line, at) => {
      const fields = splitFields(line);
      // A dash, brackets or bold type may stand for the colon.
      const label = line.bold.trim();
      const [, dashed = "", rest = ""] =
        line.text.match(/^(.{1,24}?) [-–—] (.*)/) ??
        line.text.match(/^(\p{L}+) [([](.*)[)\]]$/u) ??
        (label && line.text.startsWith(`${label} `) ? ["", label, line.text.slice(label.length + 1)] : []);
      const value =
        fields.find(([label]) => isCalled(label))?.[1] ?? (isCalled(dashed) ? { ...line, text: rest } : undefined);
      // A row of a log keeps its date.
      const date = fields.find(([label]) => nameField(label) === "date" && !isCalled(label))?.[1].text;
      if (value?.text) return [{ ...value, date }];
      if (!value && !(isField(line.text) && isCalled(line.text))) return [];
      const after = lines.slice(at + 1);
      const isEnd = (next: Line, index: number): boolean =>
        index > 0 &&
        next.isTicked === undefined &&
        !/^\d/.test(next.text) &&
        (isLabel(next) || next.isFirst === true) &&
        !/^super[sc]ede/i.test(next.text);
      const end = after.findIndex(isEnd);
      return end < 0 ? after : after.slice(0, end);
    });
  }
}

export const isFieldLine = (line: Line): boolean => splitFields(line).length > 0 || isField(line.text);
export const readLabelled = (line: Line): [string, Line] | undefined => splitFields(line)[0];
