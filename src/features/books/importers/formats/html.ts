import { type AnyNode, type Element, isTag, isText } from "domhandler";
import { DomUtils, parseDocument } from "htmlparser2";
import type { Block } from "../blocks.ts";
import { computeStyle, readStyleSheet, type StyleRule } from "./css.ts";
import { type Look, type Paragraph, RULE, type Run, readPlain, toBlocks } from "./paragraphs.ts";
import { goDeeper } from "./xml.ts";

const BLOCK =
  /^(?:p|div|h[1-6]|li|blockquote|section|article|header|footer|aside|nav|tr|dt|dd|pre|figcaption|body|hgroup)$/;
/** With the readings above Chinese and Japanese characters. */
const NO_TEXT = /^(?:head|script|style|svg|template|rt|rp|rtc)$/;
/** By an element's name, `#`, id and EPUB type. */
const MATTER: [RegExp, string][] = [
  [/#(?:foot|end)note-\d| .*\b(?:foot|end|rear)notes?\b/, "Footnotes"],
  [/^nav#/, "Contents"],
  [/ .*\bfrontmatter\b/, "Front matter"],
  [/ .*\bbackmatter\b/, "Back matter"],
];

/** What an element passes on to all that is inside it. */
interface Style {
  look: Look;
  paragraph: Omit<Paragraph, "runs">;
}

const readType = ({ attribs }: Element): string => `${attribs["epub:type"] ?? ""} ${attribs.role ?? ""}`;

function isNoText(element: Element): boolean {
  const { name, attribs, parent } = element;
  if (NO_TEXT.test(name) || /\b(?:backlink|pagebreak|noteref)\b/.test(readType(element))) return true;
  // Older books mark a note only as a raised link, or one in brackets.
  const mark = name === "a" && attribs.href?.includes("#") ? DomUtils.textContent(element).trim() : "";
  const isRaised =
    (parent !== null && isTag(parent) && parent.name === "sup") ||
    element.children.some((child) => isTag(child) && child.name === "sup");
  return /^(?:\[\w{1,4}\]|[*†‡]+)$/.test(mark) || (isRaised && /^\w{1,4}$/.test(mark));
}

function readStyle(element: Element, outer: Style, rules: StyleRule[]): Style {
  const { name, attribs } = element;
  const { class: classes = "", id = "", align } = attribs;
  const css = computeStyle(element, rules);
  const says = (property: string, words: RegExp): boolean | undefined =>
    css[property] && css[property] !== "inherit" ? words.test(css[property]) : undefined;
  const type = readType(element);
  const opens = /\b(?:part|volume|division)\b/.test(type) ? "part" : /\bchapter\b/.test(type) ? "chapter" : undefined;
  return {
    look: {
      isItalic:
        says("font-style", /italic|oblique/) ??
        (outer.look.isItalic || /^(?:em|i|cite)$/.test(name) || /\bitalic/i.test(classes)),
      isBold: says("font-weight", /bold|[6-9]00/) ?? (outer.look.isBold || /^(?:strong|b)$/.test(name)),
      isStruck: outer.look.isStruck || says("text-decoration", /line-through/) || /^(?:s|del|strike)$/.test(name),
      isHidden:
        outer.look.isHidden || says("display", /none/) || says("visibility", /hidden|collapse/) || "hidden" in attribs,
    },
    paragraph: {
      isCentred:
        says("text-align", /center/) ??
        (outer.paragraph.isCentred || /cent(?:er|re)/i.test(`${name} ${classes} ${align}`)),
      isQuotation: outer.paragraph.isQuotation || name === "blockquote",
      level: Number(name.match(/^h([1-6])$/)?.[1]) || outer.paragraph.level,
      matter: MATTER.find(([pattern]) => pattern.test(`${name}#${id} ${type}`))?.[1] ?? outer.paragraph.matter,
      opens,
    },
  };
}

/** An `hgroup` is one heading in several pieces: a number, a title, a subtitle. */
function joinGroup(pieces: Paragraph[]): Paragraph[] {
  const heading = pieces.find(({ level }) => level);
  const parts = pieces.map(({ runs }) => readPlain(runs).replace(/[.:]$/, "")).filter(Boolean);
  return heading ? [{ ...heading, runs: [{ text: parts.join(": ") }] }] : pieces;
}

/** The paragraphs of an HTML document. `loadSheet` gives the rules of a style sheet that it links. */
export function readHtml(html: string, loadSheet: (href: string) => StyleRule[]): Block[] {
  const root = parseDocument(html, { recognizeSelfClosing: true, recognizeCDATA: true });
  const rules = DomUtils.findAll(({ name }) => name === "link" || name === "style", root.children).flatMap((element) =>
    element.name === "style" ? readStyleSheet(DomUtils.textContent(element)) : loadSheet(element.attribs.href ?? ""),
  );
  const paragraphs: Paragraph[] = [];
  let runs: Run[] = [];
  let opens: Block["opens"];
  const flush = ({ paragraph }: Style): void => {
    if (runs.some(({ text }) => text.trim())) {
      // A heading that is hidden still tells a reading device where a chapter begins.
      const shown =
        paragraph.level && !readPlain(runs) && opens ? runs.map((run) => ({ ...run, isHidden: false })) : runs;
      paragraphs.push({ ...paragraph, runs: shown, opens: paragraph.level ? opens : undefined });
      if (paragraph.level) opens = undefined;
    }
    runs = [];
  };
  const visit = (node: AnyNode, outer: Style, depth: number): void => {
    if (isText(node)) runs.push({ ...outer.look, text: node.data.replace(/[ \t\r\n]+/g, " ") });
    if (node.type === "cdata") for (const child of node.children) visit(child, outer, depth);
    if (!isTag(node) || isNoText(node)) return;
    const { name, attribs } = node;
    const style = readStyle(node, outer, rules);
    const isRule = name === "hr" || /\b(?:scene-?break|ornament)/i.test(attribs.class ?? "");
    if (BLOCK.test(name) || name === "hr") flush(outer);
    if (isRule && runs.length === 0) paragraphs.push({ ...RULE, matter: style.paragraph.matter });
    opens = style.paragraph.opens ?? opens;
    // A drop cap may be a picture.
    const dropCap = name === "img" && /^\P{L}?\p{L}$/u.test(attribs.alt ?? "") ? attribs.alt : undefined;
    const text = name === "br" ? "\n" : /^t[dh]$/.test(name) ? " " : dropCap;
    // Verse often hides its breaks, and sets each line as a block instead.
    if (text) runs.push({ ...outer.look, text });
    const first = paragraphs.length;
    for (const child of node.children) visit(child, style, goDeeper(depth));
    if (BLOCK.test(name)) flush(style);
    if (name === "hgroup") paragraphs.push(...joinGroup(paragraphs.splice(first)));
  };
  const top: Style = { look: {}, paragraph: {} };
  for (const child of root.children) visit(child, top, 0);
  flush(top);
  return toBlocks(paragraphs);
}
