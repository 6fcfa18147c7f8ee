import { type AnyNode, type Element, isTag, isText } from "domhandler";
import { InputError } from "../../../../lib/errors.ts";
import type { Document } from "../blocks.ts";
import { type Look, markQuotations, type Paragraph, type Run, readStyleName, toBlocks, toNote } from "./paragraphs.ts";
import { findAll, findChild, goDeeper, localName, readAttribute, readContent } from "./xml.ts";
import { readXml, unpack } from "./zip.ts";

const MAX_ANCESTORS = 20;
const MIN_INDENT_INCHES = 0.25;
const INCHES: Record<string, number> = { in: 1, cm: 1 / 2.54, mm: 1 / 25.4, pt: 1 / 72 };
const CHARACTERS: Record<string, string> = { s: " ", tab: " ", "line-break": "\n" };
/** Deleted text, the readings above characters, pictures' descriptions and declarations. */
const NO_TEXT = /^(?:tracked-changes|ruby-text|title|desc|binary-data|forms|.*-decls|.*-source|hidden-text)$/;

/** A style and its ancestors, nearest first. */
function listLineage(styles: Map<string, Element>, family: string, name: string | undefined): Element[] {
  const lineage: Element[] = [];
  for (let style = styles.get(`${family} ${name}`); style && lineage.length < MAX_ANCESTORS; ) {
    lineage.push(style);
    style = styles.get(`${family} ${readAttribute(style, "parent-style-name")}`);
  }
  return lineage;
}

const readProperty = (lineage: Element[], group: string, name: string): string | undefined =>
  lineage.map((style) => readAttribute(findChild(style, `${group}-properties`), name)).find(Boolean);

function readLook(lineage: Element[], outer: Look): Look {
  const says = (name: string, words: RegExp): boolean | undefined => {
    const value = readProperty(lineage, "text", name);
    return value === undefined ? undefined : words.test(value);
  };
  return {
    isItalic: says("font-style", /italic|oblique/) ?? outer.isItalic,
    isBold: says("font-weight", /bold|[6-9]00/) ?? outer.isBold,
    isStruck: says("text-line-through-style", /^(?!none)/) ?? outer.isStruck,
    isHidden: says("display", /none/) ?? outer.isHidden,
  };
}

function readLayout(element: Element, lineage: Element[]): Omit<Paragraph, "runs"> {
  const names = lineage.map((style) => (readAttribute(style, "name") ?? "").replaceAll("_20_", " "));
  const [, size = 0, unit = ""] = readProperty(lineage, "paragraph", "margin-left")?.match(/^([\d.]+)(\w+)/) ?? [];
  const isHanging = readProperty(lineage, "paragraph", "text-indent")?.startsWith("-");
  return {
    isCentred: readProperty(lineage, "paragraph", "text-align") === "center",
    opensPage:
      readProperty(lineage, "paragraph", "break-before") === "page" ||
      Boolean(readAttribute(lineage[0], "master-page-name")),
    isIndented: Number(size) * (INCHES[unit] ?? 0) >= MIN_INDENT_INCHES && !isHanging,
    ...names.map(readStyleName).find((meaning) => Object.keys(meaning).length > 0),
    ...(localName(element) === "h" && { level: Math.min(6, Number(readAttribute(element, "outline-level")) || 1) }),
  };
}

const readRemark = (element: Element): string => findAll(element, "p").map(readContent).join(" ");

/** Tracked changes read as accepted. */
export function readOdt(path: string, bytes: Uint8Array): Document {
  const files = unpack(path, bytes);
  if (findAll(readXml(files, "META-INF/manifest.xml"), "encryption-data").length > 0)
    throw new InputError(`${path} is encrypted.`, { next: "Save a copy without a password." });
  const content = readXml(files, "content.xml");
  const body = findChild(content, "document-content", "body", "text");
  if (!body) throw new InputError(`${path} is not an OpenDocument text.`);
  const defined = [readXml(files, "styles.xml"), content].flatMap((root) => findAll(root, "style"));
  const styles = new Map(
    defined.map((style) => [`${readAttribute(style, "family")} ${readAttribute(style, "name")}`, style]),
  );

  const [paragraphs, notes, comments]: [Paragraph[], Paragraph[], Paragraph[]] = [[], [], []];
  const visit = (node: AnyNode, runs: Run[], look: Look, matter: string | undefined, depth: number): void => {
    if (isText(node)) runs.push({ ...look, text: node.data.replace(/[ \t\r\n]+/g, " ") });
    if (!isTag(node) || NO_TEXT.test(localName(node))) return;
    const name = localName(node);
    if (name === "note") notes.push(toNote(notes.length + 1, runs, readRemark(node)));
    else if (name === "annotation")
      comments.push({
        runs: [{ text: `${readContent(findChild(node, "creator")) ?? "Unknown"}: ${readRemark(node)}` }],
        matter: "Comments",
      });
    else if (Object.hasOwn(CHARACTERS, name)) runs.push({ ...look, text: CHARACTERS[name] ?? "" });
    else {
      const isParagraph = name === "p" || name === "h";
      const lineage = listLineage(styles, isParagraph ? "paragraph" : "text", readAttribute(node, "style-name"));
      const own: Run[] = isParagraph ? [] : runs;
      const inner = readLook(
        lineage,
        name === "section" && readAttribute(node, "display") === "none" ? { isHidden: true } : look,
      );
      for (const child of node.children)
        visit(child, own, inner, name === "table-of-content" ? "Contents" : matter, goDeeper(depth));
      if (isParagraph) paragraphs.push({ matter, ...readLayout(node, lineage), runs: own });
    }
  };
  visit(body, [], {}, undefined, 0);
  const meta = readXml(files, "meta.xml");
  const [title, author, language] = ["title", "initial-creator", "language"].map((name) =>
    readContent(findAll(meta, name)[0]),
  );
  const changesBy = findAll(body, "changed-region").map(
    (region) => readContent(findAll(region, "creator")[0]) ?? "Unknown",
  );
  const blocks = toBlocks([...markQuotations(paragraphs), ...notes, ...comments]);
  return { blocks, title, author, language, markup: { changesBy } };
}
