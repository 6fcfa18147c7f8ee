import { Parser } from "htmlparser2";
import { type Block, isSceneBreak, SCENE_BREAK } from "./blocks.ts";

const BLOCK =
  /^(?:p|div|h[1-6]|li|blockquote|section|article|header|footer|aside|nav|tr|dt|dd|pre|figcaption|body|hgroup)$/;
const UNSEEN = /^(?:head|script|style|svg)$/;
const ITALIC = /(?:font-style:\s*italic|\bitalic)/i;
/** By an element's name, `#`, id and EPUB type. */
const MATTER: [RegExp, string][] = [
  [/#(?:foot|end)note-\d| .*\b(?:foot|end|rear)note\b/, "Footnotes"],
  [/^nav#/, "Contents"],
  [/ .*\bfrontmatter\b/, "Front matter"],
  [/ .*\bbackmatter\b/, "Back matter"],
];

interface Run {
  text: string;
  isItalic: boolean;
  isBold: boolean;
}

/** What an element passes on to all that is inside it. */
interface Style {
  isItalic?: boolean;
  isBold?: boolean;
  isCentred?: boolean;
  isUnseen?: boolean;
  level?: number;
  matter?: string | undefined;
}

function readStyle(name: string, attributes: Record<string, string>, outer: Style, italicClasses: Set<string>): Style {
  const { class: classes = "", style = "", id = "", "epub:type": type = "", href = "" } = attributes;
  const isMarked = ITALIC.test(`${style} ${classes}`) || classes.split(/\s+/).some((each) => italicClasses.has(each));
  return {
    isItalic: outer.isItalic || /^(?:em|i|cite)$/.test(name) || isMarked,
    isBold: outer.isBold || /^(?:strong|b)$/.test(name),
    isCentred: outer.isCentred || /cent(?:er|re)/i.test(`${name} ${classes} ${style} ${attributes.align}`),
    isUnseen:
      outer.isUnseen ||
      UNSEEN.test(name) ||
      /^#(?:foot|end)note-ref|^#comment/.test(href) ||
      /\b(?:backlink|pagebreak)\b/.test(type),
    level: Number(name.match(/^h([1-6])$/)?.[1]) || outer.level,
    matter: MATTER.find(([pattern]) => pattern.test(`${name}#${id} ${type}`))?.[1] ?? outer.matter,
  };
}

/** Marks go inside the spaces around a run, and outside its punctuation only where Markdown would still see them. */
function markdownOfRuns(runs: Run[]): string {
  return runs
    .map(({ text, isItalic, isBold }, index) => {
      const mark = "*".repeat((isItalic ? 1 : 0) + (isBold ? 2 : 0));
      const escaped = text.replace(/[\\*_]/g, "\\$&");
      const touches = (neighbour = ""): string =>
        /[\p{L}\p{N}]/u.test(neighbour) ? String.raw`[^\p{L}\p{N}]` : String.raw`\s`;
      const edges = `^(${touches(runs[index - 1]?.text.slice(-1))}*)(.*?)(${touches(runs[index + 1]?.text.charAt(0))}*)$`;
      const [, before, core, after] = (mark && escaped.match(new RegExp(edges, "su"))) || [];
      return core ? `${before}${mark}${core}${mark}${after}` : escaped;
    })
    .join("")
    .replace(/ *\n */g, "  \n")
    .replace(/ {2,}(?!\n| )/g, " ")
    .trim()
    .replace(/^[#>]|^[-=](?=[-= ]*$)/gm, "\\$&");
}

/** The paragraphs of an HTML document. `italicClasses` are those that its style sheets set in italics. */
export function blocksOfHtml(html: string, italicClasses = new Set<string>()): Block[] {
  const blocks: Block[] = [];
  const styles: Style[] = [];
  let runs: Run[] = [];
  let opensPage = true;
  const flush = (): void => {
    const { level, isCentred, matter } = styles.at(-1) ?? {};
    const plain = runs
      .map(({ text }) => text)
      .join("")
      .replace(/\s+/g, " ")
      .trim();
    const isBold = runs.every((run) => run.isBold || !run.text.trim());
    if (isSceneBreak(plain)) blocks.push({ text: SCENE_BREAK, plain: "", matter });
    else if (plain)
      blocks.push({
        text: markdownOfRuns(runs).replace(level ? / *\n/g : /$^/, " "),
        plain,
        level,
        isBold,
        isCentred,
        opensPage,
        matter,
      });
    opensPage &&= !plain;
    runs = [];
  };
  const add = (text: string): void => {
    const { isItalic = false, isBold = false, isUnseen } = styles.at(-1) ?? {};
    const last = runs.at(-1);
    if (isUnseen) return;
    if (last?.isItalic === isItalic && last.isBold === isBold) last.text += text;
    else runs.push({ text, isItalic, isBold });
  };
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        if (BLOCK.test(name) || name === "hr") flush();
        styles.push(readStyle(name, attributes, styles.at(-1) ?? {}, italicClasses));
        if (name === "br") add("\n");
        // A drop cap may be a picture.
        if (name === "img" && /^\P{L}?\p{L}$/u.test(attributes.alt ?? "")) add(attributes.alt ?? "");
        if (name === "td" || name === "th") add(" ");
        if (name === "hr" && attributes.class === "page") opensPage = true;
        else if (name === "hr" || /\b(?:scene-?break|ornament)/i.test(attributes.class ?? ""))
          blocks.push({ text: SCENE_BREAK, plain: "", matter: styles.at(-1)?.matter });
      },
      ontext: (text) => add(text.replace(/[ \t\r\n]+/g, " ")),
      onclosetag(name) {
        if (BLOCK.test(name)) flush();
        styles.pop();
      },
    },
    { recognizeSelfClosing: true, recognizeCDATA: true },
  );
  parser.end(html);
  flush();
  return blocks.filter(({ text }, index) => text !== SCENE_BREAK || blocks[index - 1]?.text !== SCENE_BREAK);
}
