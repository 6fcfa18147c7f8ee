import type { Element } from "domhandler";
import { type Block, SCENE_BREAK } from "../blocks.ts";
import { findAll, findChild, goDeeper, parseXml, readContent } from "../formats/xml.ts";
import { readHeading } from "../headings.ts";
import { type Binder, type Item, NOT_IN_DRAFT, readItem, type Unread } from "./binder.ts";
import type { ProjectFiles } from "./files.ts";

const MARKS: Record<string, string> = { i: "*", b: "**", s: "~~" };

/** Older projects have as elements what newer ones have as attributes. */
const readField = (item: Element, name: string): string | undefined =>
  item.attribs[name] ?? findChild(item, "name")?.attribs[name] ?? readContent(findChild(item, name));

function isInNovel(item: Element): boolean {
  const isActive = !/^(?:no|false)$/i.test(readField(item, "active") ?? readField(item, "exported") ?? "");
  return isActive && readField(item, "layout") !== "NOTE";
}

/** Comments, tags and the header are no text. Each line of a paragraph is a line in the book. */
function readBlocks(source: string, replacements: Map<string, string>): Block[] {
  const lines = source
    .replace(/^\+\+\+\n.*?\n\+\+\+\n/s, "")
    .split("\n")
    .filter((line) => !/^(?:%|@\w+:|\[(?:new ?page|vspace)[\]:])/i.test(line));
  return lines.flatMap((line, index): Block | [] => {
    const [, hashes, bang, title] = line.match(/^(#{1,4})(!?) +(.*)/) ?? [];
    const text = (title ?? line)
      .trim()
      .replace(/^>{1,2} ?| ?<{1,2}$/g, "")
      .replace(/\[br\]/gi, "  \n")
      .replace(
        /\[(?:footnote|field):\w+\]|\[\/?(i|b|s|u|m|sup|sub)\]/gi,
        (_, code = "") => MARKS[code.toLowerCase()] ?? "",
      )
      .replace(/<(\w+)>/g, (whole, key) => replacements.get(key) ?? whole);
    if (!text) return [];
    const isNextLine = !hashes && /^[^#]/.test(lines[index - 1]?.trim() ?? "");
    return {
      text,
      plain: text,
      level: hashes?.length,
      isBold: Boolean(bang),
      isNextLine,
      isQuotation: /^>(?!>)/.test(line),
    };
  });
}

/** In novelWriter the headings make the structure, and the documents do not: 1 is a title or part, 2 a chapter, 3 a scene. */
function toChapters(documents: Item[]): Item[] {
  const hasLevel = (level: number): boolean =>
    documents.some(({ blocks }) => blocks.some((block) => block.level === level));
  const chapterLevel = [2, 3].find(hasLevel);
  if (!chapterLevel) return documents;
  const items: Item[] = [];
  let matter: string | undefined = "Front matter";
  for (const block of documents.flatMap(({ blocks }) => blocks)) {
    const { level = Number.POSITIVE_INFINITY, plain } = block;
    if (level <= chapterLevel) matter = level < chapterLevel ? plain : undefined;
    if (level <= chapterLevel || items.length === 0) {
      const isUnnumbered = block.isBold || readHeading(plain)?.kind === "unnumbered";
      items.push({ name: matter ? "Contents" : plain, blocks: [], isUnnumbered });
    }
    const isScene = level === 3 && chapterLevel === 2;
    if (isScene && (items.at(-1)?.blocks.length ?? 0) > 1)
      items.at(-1)?.blocks.push({ text: SCENE_BREAK, plain: "", matter });
    items.at(-1)?.blocks.push({ ...block, matter: matter ?? (isScene ? "Scene titles" : undefined) });
  }
  return items;
}

/** The active documents of a project's first novel. */
export async function readNovelWriter(files: ProjectFiles, index: string): Promise<Binder> {
  const root = parseXml(files.text(index));
  const all = findAll(root, "item");
  const listUnder = (parent: string | undefined): Element[] =>
    all
      .filter(({ attribs }) => (attribs.parent?.replace(/^None$/, "") || undefined) === parent)
      .sort((a, b) => Number(a.attribs.order) - Number(b.attribs.order));
  const readName = (item: Element): string => readContent(findChild(item, "name")) ?? "Untitled";
  const novel = listUnder(undefined).find((item) => readField(item, "class") === "NOVEL");
  const unread: Unread[] = listUnder(undefined)
    .filter((item) => item !== novel)
    .map((item) => ({ title: readName(item), note: NOT_IN_DRAFT }));
  const replacements = new Map(
    findAll(findAll(root, "autoReplace")[0], "entry").map((entry) => [
      entry.attribs.key ?? "",
      readContent(entry) ?? "",
    ]),
  );

  const flatten = (item: Element, depth: number): Element[] => [
    item,
    ...listUnder(item.attribs.handle ?? "").flatMap((child) => flatten(child, goDeeper(depth))),
  ];
  const documents: Item[] = [];
  for (const item of novel ? flatten(novel, 0).filter((each) => readField(each, "type") === "FILE") : []) {
    const [name, stem] = [readName(item), `content/${item.attribs.handle}`];
    const file = files.find(`${stem}.nwd`) ?? files.find(`${stem}.md`);
    if (!isInNovel(item)) unread.push({ title: name, note: NOT_IN_DRAFT });
    else if (file) documents.push(await readItem(name, name, unread, () => readBlocks(files.text(file), replacements)));
  }
  const [project] = findAll(root, "project");
  const [title, author] = [findChild(project, "title") ?? findChild(project, "name"), findChild(project, "author")].map(
    readContent,
  );
  return {
    items: toChapters(documents),
    unread,
    title,
    author,
    language:
      readContent(findAll(root, "language")[0])
        ?.replace("_", "-")
        .replace(/^None$/, "") || undefined,
  };
}
