import type { Element, ParentNode } from "domhandler";
import { DomUtils } from "htmlparser2";
import type { Paragraph, Run } from "../paragraphs.ts";
import { findChild, goDeeper, listChildren, localName, readAttribute } from "../xml.ts";
import type { Styles } from "./styles.ts";

/** Who has inserted or deleted something with Track Changes on. One person may delete what another has inserted. */
export interface Tracking {
  insertedBy?: string | undefined;
  deletedBy?: string | undefined;
  /** The name that the two ends of a move share. */
  move?: string | undefined;
}

export interface WordRun extends Run, Tracking {
  /** It has no text, and stands where a note is referred to, or a comment begins or ends. */
  anchor?: { kind: string; id: string };
}

export interface WordParagraph extends Paragraph {
  runs: WordRun[];
  /** Of the mark that ends it. */
  end: Tracking;
}

const CHARACTERS: Record<string, string> = {
  tab: " ",
  ptab: " ",
  br: "\n",
  cr: "\n",
  noBreakHyphen: "\u2011",
  softHyphen: "\u00ad",
};
const ANCHOR = /^(?:(?:foot|end)noteReference|commentRange(?:Start|End)|commentReference)$/;
/** Properties, the readings above characters, a field's code, and the second copy of a text box. */
const NO_TEXT = /^(?:\w+Pr|rt|instrText|delInstrText|Fallback)$/;

function readTracking(element: Element, outer: Tracking, move: string | undefined): Tracking {
  const name = localName(element);
  if (!/^(?:ins|del|moveTo|moveFrom)$/.test(name)) return outer;
  const author = readAttribute(element, "author") || "Unknown";
  const moved = name.startsWith("move") ? { move } : {};
  return {
    ...outer,
    ...moved,
    ...(name === "ins" || name === "moveTo" ? { insertedBy: author } : { deletedBy: author }),
  };
}

/** The paragraphs of a document's body, of a note or of a comment, with every tracked change still open. */
export function readParagraphs(root: ParentNode | undefined, styles: Styles): WordParagraph[] {
  const paragraphs: WordParagraph[] = [];
  let runs: WordRun[] = [];
  let opensPage = false;
  let move: string | undefined;
  const addParagraph = (properties: Element | undefined, end: Tracking): void => {
    const paragraph = styles.readParagraph(properties);
    paragraphs.push({ ...paragraph, source: Symbol(), opensPage: opensPage || paragraph.opensPage, runs, end });
    [runs, opensPage] = [[], false];
  };
  const visit = (
    element: Element,
    properties: Element | undefined,
    outer: Omit<WordRun, "text">,
    depth: number,
  ): void => {
    const name = localName(element);
    if (NO_TEXT.test(name)) return;
    if (/^move(?:From|To)RangeStart$/.test(name)) move = readAttribute(element, "name");
    if (ANCHOR.test(name)) runs.push({ text: "", anchor: { kind: name, id: readAttribute(element, "id") ?? "" } });
    else if (name === "t" || name === "delText")
      runs.push({ ...outer, text: DomUtils.textContent(element).replace(/\n/g, " ") });
    else if (name === "br" && readAttribute(element, "type") === "page") {
      if (runs.some(({ text }) => text.trim())) addParagraph(properties, {});
      opensPage = true;
    } else if (Object.hasOwn(CHARACTERS, name)) runs.push({ ...outer, text: CHARACTERS[name] ?? "" });
    else if (name === "p") {
      // A text box's paragraphs stand inside another's.
      const around = properties === undefined && !runs.some(({ text }) => text) ? [] : runs.splice(0);
      const own = findChild(element, "pPr");
      for (const child of listChildren(element)) visit(child, own ?? element, {}, goDeeper(depth));
      addParagraph(
        own,
        listChildren(findChild(own, "rPr")).reduce<Tracking>((end, mark) => readTracking(mark, end, move), {}),
      );
      const section = findChild(own, "sectPr");
      opensPage = section !== undefined && readAttribute(findChild(section, "type"), "val") !== "continuous";
      runs = around;
    } else {
      const look = name === "r" ? styles.readLook(properties, findChild(element, "rPr")) : {};
      const inner = { ...readTracking(element, outer, move), ...look };
      for (const child of listChildren(element)) visit(child, properties, inner, goDeeper(depth));
    }
  };
  for (const child of listChildren(root)) visit(child, undefined, {}, 0);
  return paragraphs;
}

/** The paragraphs as they read with some changes accepted, and the others rejected. */
export function settle(paragraphs: WordParagraph[], isAccepted: (change: Tracking) => boolean): WordParagraph[] {
  const isThere = (part: Tracking): boolean =>
    part.insertedBy || part.deletedBy ? (isAccepted(part) ? !part.deletedBy : !part.insertedBy) : true;
  const settled: WordParagraph[] = [];
  let open: WordParagraph | undefined;
  for (const paragraph of paragraphs) {
    const runs = paragraph.runs.filter(isThere);
    // Where its end is gone, a paragraph runs on into the next.
    if (open?.runs.some(({ text }) => text.trim())) for (const run of runs) open.runs.push(run);
    else
      open = {
        ...paragraph,
        opensPage: paragraph.opensPage || open?.opensPage,
        runs: [...(open?.runs ?? []), ...runs],
      };
    if (!isThere(paragraph.end)) continue;
    settled.push(open);
    open = undefined;
  }
  return open ? [...settled, open] : settled;
}
