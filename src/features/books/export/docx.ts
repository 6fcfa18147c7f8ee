import {
  AlignmentType,
  CommentRangeEnd,
  CommentRangeStart,
  CommentReference,
  DeletedTextRun,
  Document,
  Header,
  HeadingLevel,
  InsertedTextRun,
  type IParagraphOptions,
  type IRunOptions,
  Packer,
  PageNumber,
  Paragraph,
  type ParagraphChild,
  TextRun,
} from "docx";
import type { Edition, Section } from "./edition.ts";
import { isRightToLeft, paragraphsIn, xmlSafe } from "./paragraphs.ts";
import { EXPORT_PROPERTY, MATTER_STYLE, OWN_CHANGES } from "./records.ts";
import { type Line, type Piece, setLines } from "./tracking.ts";

/** Word measures in twentieths of a point. */
const INCH = 1440;
const DOUBLE = { line: 480, before: 0, after: 0 };
const TYPE = { font: "Times New Roman", size: 24, color: "000000", bold: false };
const PAPERS = { letter: { width: 8.5 * INCH, height: 11 * INCH }, a4: { width: 11_906, height: 16_838 } };
const MARGIN = { top: INCH, bottom: INCH, left: INCH, right: INCH };
const MATTER = MATTER_STYLE.replace(" ", "");

const setApart = (text: string, layout: IParagraphOptions): Paragraph =>
  new Paragraph({ text: xmlSafe(text), style: MATTER, ...layout });
const centred = (text: string, before = 0): Paragraph =>
  setApart(text, { alignment: AlignmentType.CENTER, spacing: { ...DOUBLE, before } });

type Revision = { id: number; author: string; date: string };

function renderPiece(piece: Piece, isReversed: boolean | undefined, revise: () => Revision): ParagraphChild[] {
  if ("opens" in piece) return [new CommentRangeStart(piece.opens)];
  if ("closes" in piece)
    return [new CommentRangeEnd(piece.closes), new TextRun({ children: [new CommentReference(piece.closes)] })];
  const { text, isItalic, isBold, isStruck, change } = piece;
  const run: IRunOptions =
    text === "\n"
      ? { break: 1 }
      : {
          text,
          italics: isItalic || undefined,
          bold: isBold || undefined,
          strike: isStruck || undefined,
          rightToLeft: (isRightToLeft(text) ?? isReversed) || undefined,
        };
  if (!change) return [new TextRun(run)];
  return [new (change === "inserted" ? InsertedTextRun : DeletedTextRun)({ ...run, ...revise() })];
}

function renderLine({ kind, pieces, change }: Line, isFirst: boolean, revise: () => Revision): Paragraph {
  const text = pieces.map((piece) => ("text" in piece ? piece.text : "")).join("");
  const bidirectional = isRightToLeft(text) || undefined;
  const layouts: Record<Line["kind"], IParagraphOptions> = {
    chapter: {
      heading: HeadingLevel.HEADING_1,
      pageBreakBefore: !isFirst,
      spacing: { ...DOUBLE, before: 2 * INCH, after: 480 },
    },
    heading: { heading: HeadingLevel.HEADING_3 },
    quotation: { style: "Quote" },
    break: { alignment: AlignmentType.CENTER },
    prose: { indent: text.includes("\n") ? { left: INCH / 2 } : { firstLine: INCH / 2 } },
  };
  return new Paragraph({
    ...layouts[kind],
    bidirectional,
    run: change && { [change === "inserted" ? "insertion" : "deletion"]: revise() },
    children: pieces.flatMap((piece) => renderPiece(piece, bidirectional, revise)),
  });
}

function renderSection({ heading = "", text }: Section, revise: () => Revision): Paragraph[] {
  const body = paragraphsIn(text).map(
    ({ runs }) =>
      new Paragraph({ style: MATTER, children: runs.flatMap((run) => renderPiece(run, undefined, revise)) }),
  );
  return [
    setApart(heading, {
      alignment: AlignmentType.CENTER,
      pageBreakBefore: true,
      spacing: { ...DOUBLE, before: 2 * INCH },
    }),
    ...body,
  ];
}

/** Standard manuscript format: 12 point, double-spaced, inch margins, a running head, and each chapter on a new page. */
export function renderDocx(edition: Edition): Promise<Uint8Array> {
  const { id, title, author, language, words, review } = edition;
  const page = { size: PAPERS[edition.paper], margin: MARGIN };
  const unit = words < 1000 ? 1 : words < 20_000 ? 100 : 1000;
  const runningHead = xmlSafe(
    [
      author
        ?.replace(/,? (?:[JS]r\.?|II+|IV)$/, "")
        .split(" ")
        .at(-1),
      title.toUpperCase(),
      "",
    ]
      .filter((part) => part !== undefined)
      .join(" / "),
  );
  const heading = { run: TYPE, paragraph: { alignment: AlignmentType.CENTER, keepNext: true, spacing: DOUBLE } };
  const titlePage = [
    ...(edition.contact ?? author ?? "").split(/\r?\n/).map((line) => setApart(line, { spacing: { line: 240 } })),
    setApart(`About ${(Math.round(words / unit) * unit).toLocaleString("en")} words`, {
      alignment: AlignmentType.RIGHT,
    }),
    centred(title, 3 * INCH),
    ...(author ? [centred(`by ${author}`)] : []),
  ];
  const comments = (review?.comments ?? []).map((comment, id) => ({
    id,
    author: xmlSafe(comment.author),
    date: new Date(comment.at),
    children: [new Paragraph({ text: xmlSafe(comment.text) })],
  }));
  let revisions = comments.length;
  const changed = {
    author: xmlSafe(author ?? "Author") + OWN_CHANGES,
    date: `${new Date().toISOString().slice(0, 19)}Z`,
  };
  const revise = (): Revision => ({ id: revisions++, ...changed });
  const [front = [], back = []] = [edition.front, edition.back].map((sections) =>
    sections.flatMap((section) => renderSection(section, revise)),
  );
  const body = setLines(edition).map((line, index) => renderLine(line, index === 0, revise));
  const header = new Paragraph({
    alignment: AlignmentType.RIGHT,
    children: [new TextRun({ children: [runningHead, PageNumber.CURRENT] })],
  });
  return Packer.toBuffer(
    new Document({
      title: xmlSafe(title),
      creator: xmlSafe(author ?? ""),
      customProperties: [{ name: EXPORT_PROPERTY, value: id }],
      comments: { children: comments },
      styles: {
        default: {
          document: { run: { ...TYPE, language: { value: language } }, paragraph: { spacing: DOUBLE } },
          heading1: heading,
          heading3: heading,
        },
        paragraphStyles: [
          { id: "Quote", name: "Quote", paragraph: { indent: { left: INCH / 2 } } },
          { id: MATTER, name: MATTER_STYLE },
        ],
      },
      sections: [
        { properties: { page }, children: [...titlePage, ...front] },
        {
          properties: { page: { ...page, pageNumbers: { start: 1 } } },
          headers: { default: new Header({ children: [header] }) },
          children: [...body, ...back],
        },
      ],
    }),
  );
}
