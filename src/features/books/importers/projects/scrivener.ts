import { basename } from "node:path";
import type { Element } from "domhandler";
import { InputError } from "../../../../lib/errors.ts";
import type { Paragraph, Run } from "../formats/paragraphs.ts";
import { readRtf } from "../formats/rtf.ts";
import { findAll, findChild, goDeeper, listChildren, parseXml, readContent } from "../formats/xml.ts";
import { type Binder, type Item, NOT_IN_DRAFT, readItem, type Unread } from "./binder.ts";
import type { ProjectFiles } from "./files.ts";

/** Scrivener writes these into the text: where styles begin and end, and its inline annotations and footnotes. */
const MARK = /<!?\$Scr\w*(?:::\d+)?>|(\{\\Scrv_(?:annot.{0,200}?\\text=|fn=))|(\\end_Scrv_(?:annot|fn)\})/g;

function withoutMarks(paragraphs: Paragraph[]): Paragraph[] {
  let isInNote = false;
  return paragraphs.map((paragraph) => {
    const whole = paragraph.runs.map(({ text }) => text).join("");
    const kinds = new Array<"prose" | "note" | "mark">(whole.length).fill(isInNote ? "note" : "prose");
    for (const { 0: mark, 1: opening, 2: closing, index } of whole.matchAll(MARK)) {
      isInNote = opening ? true : closing ? false : isInNote;
      if (opening || closing) kinds.fill(isInNote ? "note" : "prose", index);
      kinds.fill("mark", index, index + mark.length);
    }
    let start = 0;
    const runs = paragraph.runs.flatMap((run): Run[] => {
      const own = kinds.slice(start, start + run.text.length);
      const keep = (kind: string): string =>
        run.text
          .split("")
          .filter((_, at) => own[at] === kind)
          .join("");
      start += run.text.length;
      return [
        { ...run, text: keep("prose") },
        { text: keep("note"), isHidden: true },
      ];
    });
    return { ...paragraph, runs };
  });
}

const readTitle = (element: Element): string => readContent(findChild(element, "Title")) ?? "Untitled";
const readInclusion = (element: Element): string | undefined =>
  readContent(findChild(element, "MetaData", "IncludeInCompile"));

/** The documents of the Draft folder that are set to be compiled, as Scrivener 2 and 3 keep them. */
export async function readScrivener(files: ProjectFiles, index: string): Promise<Binder> {
  const roots = listChildren(findAll(parseXml(files.text(index)), "Binder")[0], "BinderItem");
  const draft = roots.find(({ attribs }) => attribs.Type === "DraftFolder");
  if (!draft) throw new InputError(`${files.root}/${index} has no Draft folder.`);
  const unread: Unread[] = roots
    .filter((root) => root !== draft)
    .map((root) => ({ title: readTitle(root), note: NOT_IN_DRAFT }));
  // Scrivener leaves the setting out where it is off.
  const usual = findAll(findChild(draft, "Children"), "BinderItem").some((item) => readInclusion(item) === "Yes")
    ? "No"
    : "Yes";

  const readItems = async (parent: Element, depth: number): Promise<Item[]> => {
    const items: Item[] = [];
    for (const element of listChildren(findChild(parent, "Children"), "BinderItem")) {
      const [name, { UUID, ID, Type }] = [readTitle(element), element.attribs];
      const isIncluded = (readInclusion(element) ?? usual) === "Yes";
      const file = isIncluded
        ? (files.find(`Files/Data/${UUID}/content.rtf`) ?? files.find(`Files/Docs/${ID}.rtf`))
        : undefined;
      const item = await readItem(name, name, unread, async () =>
        file ? (await readRtf(file, files.bytes(file), withoutMarks)).blocks : [],
      );
      const children = await readItems(element, goDeeper(depth));
      if (children.length > 0 || (isIncluded && Type === "Folder")) items.push({ ...item, children });
      else if (isIncluded) items.push(item);
      else unread.push({ title: name, note: "It is set not to be compiled, so it was not read." });
    }
    return items;
  };
  return { items: await readItems(draft, 0), unread, title: basename(index).replace(/\.scrivx$/i, "") };
}
