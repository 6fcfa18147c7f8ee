import { Parser } from "htmlparser2";
import MarkdownIt from "markdown-it";

/** One line of a record, as a reader sees it: without marks, code blocks, comments or what is struck out. */
export interface Line {
  text: string;
  /** Where its links lead. */
  targets: string[];
  /** Its words in bold. */
  bold: string;
  isTicked?: boolean | undefined;
  /** The date that stands beside it in a row. */
  date?: string | undefined;
  /** It begins a paragraph, an item or a row. */
  isFirst?: boolean;
}

export interface Section {
  heading: string;
  /** 0 for what comes before any heading. */
  level: number;
  lines: Line[];
}

const markdown = new MarkdownIt({ html: true });
const BLOCKS = /^(?:p|li|div|h[1-6]|dt|dd|tr|summary|blockquote)$/;
const UNSEEN = /^(?:pre|s|del|strike|script|style)$/;
const BOLD = /^(?:b|strong)$/;
const BOX = /^(?:\[([ xX✓✔*]?)\]|([☐⬜☑☒✅✔]))\ufe0f? ?/u;
const NEXT_BOX = / (?=\[[ xX✓✔*]?\]|[☐⬜☑☒✅✔])/u;

export const toLine = (text: string): Line => ({ text, targets: [], bold: "", isFirst: true });
const join = (lines: Line[], between: string): Line => ({
  ...toLine(lines.map(({ text }) => text).join(between)),
  targets: lines.flatMap(({ targets }) => targets),
  bold: lines.map(({ bold }) => bold).join(" "),
});

/** A badge says what its address says: `…/badge/status-rejected-red`. */
function describeImage({ src = "", alt = "" }: Record<string, string>): string {
  const [, label, value] = src.match(/\/badge\/([^-/]+)-((?:[^-]|--)+)-/) ?? [];
  return value ? `${label}: ${value}`.replace(/%20|_/g, " ").replaceAll("--", "-") : alt;
}

/** A table may name its fields down its first column or along its first row, so it is read both ways. */
function readTable([head = [], ...rows]: Line[][], isField: (name: string) => boolean): Line[] {
  const isAcross = rows.length > 0 && head.filter(({ text }) => isField(text)).length > (head.length > 2 ? 0 : 1);
  const isDown = rows.some(([first]) => first && isField(first.text));
  if (isDown || (!isAcross && !(head.length < 2 || isField(head[1]?.text ?? ""))) || rows.length === 0)
    return [head, ...rows].flatMap((cells) =>
      cells.flatMap((_, at) => (at % 2 ? [] : join(cells.slice(at, at + 2), ": "))),
    );
  // Several rows are a log, in which each row's fields belong together.
  return rows.map((cells) =>
    join(
      cells.map((cell, at) => join([head[at] ?? toLine(""), cell], ": ")),
      " | ",
    ),
  );
}

/** A record's headings, each with its own lines. Markdown is rendered first, so that HTML in it is read as well. */
export function readOutline(text: string, isField: (name: string) => boolean): Section[] {
  const sections: Section[] = [{ heading: "", level: 0, lines: [] }];
  const open: string[] = [];
  let line = toLine("");
  let table: Line[][] | undefined;

  const takeLine = (isParagraphOver: boolean): Line => {
    const taken = { ...line, text: line.text.replace(/\s+/g, " ").trim() };
    line = { ...toLine(""), isFirst: isParagraphOver || (taken.isFirst && !taken.text) };
    return taken;
  };
  const endLine = (isParagraphOver: boolean): void => {
    if (table || /^h\d$/.test(open.at(-1) ?? "")) line.text += " ";
    else {
      const { text: whole, ...rest } = takeLine(isParagraphOver);
      // A checklist may stand on one line, after its label.
      const items = whole.split(NEXT_BOX);
      for (const text of items.filter((item) => BOX.test(item)).length > 1 ? items : [whole]) {
        const [box = "", mark = "", symbol] = text.match(BOX) ?? [];
        const isTicked = box ? (symbol ? !/[☐⬜]/.test(symbol) : mark.trim() !== "") : undefined;
        if (text) sections.at(-1)?.lines.push({ ...rest, text: text.slice(box.length), isTicked });
      }
    }
  };
  const parser = new Parser({
    onopentag(name, attributes) {
      if (BLOCKS.test(name) || name === "br" || name === "table") endLine(name !== "br");
      open.push(name);
      if (name === "table") table ??= [];
      if (name === "tr") table?.push([]);
      if (name === "img") line.text += describeImage(attributes);
      if (name === "a" && attributes.href) line.targets.push(markdown.normalizeLinkText(attributes.href));
    },
    ontext(words) {
      if (open.some((name) => UNSEEN.test(name))) return;
      for (const [index, part] of words.split("\n").entries()) {
        if (index > 0) endLine(false);
        line.text += part;
        if (open.some((name) => BOLD.test(name))) line.bold += part;
      }
    },
    onclosetag(name) {
      open.pop();
      if (/^t[dh]$/.test(name)) table?.at(-1)?.push(takeLine(true));
      else if (name === "table" && table) {
        for (const row of readTable(table, isField)) sections.at(-1)?.lines.push(row);
        table = undefined;
      } else if (/^h[1-6]$/.test(name) && !table) {
        sections.push({ heading: takeLine(true).text.replace(/ ?:$/, ""), level: Number(name[1]), lines: [] });
      } else if (BLOCKS.test(name)) endLine(true);
    },
  });
  parser.end(markdown.render(text));
  return sections;
}

/** A section and those that stand under it. */
export function withSubsections(section: Section, sections: Section[]): Section[] {
  const after = sections.slice(sections.indexOf(section) + 1);
  const end = after.findIndex(({ level }) => level <= section.level);
  return [section, ...(end < 0 ? after : after.slice(0, end))];
}
