import { AlignmentType, Document, Header, HeadingLevel, Packer, PageNumber, Paragraph, TextRun } from "docx";
import { countWords } from "../../../lib/text/words.ts";
import type { Edition } from "./edition.ts";
import { isRightToLeft, type Paragraph as ProseParagraph, paragraphsIn, readRuns, xmlSafe } from "./paragraphs.ts";

/** Word measures in twentieths of a point. */
const INCH = 1440;
const DOUBLE = { line: 480, before: 0, after: 0 };
const TYPE = { font: "Times New Roman", size: 24, color: "000000", bold: false };
const PAGE = {
  size: { width: 8.5 * INCH, height: 11 * INCH },
  margin: { top: INCH, bottom: INCH, left: INCH, right: INCH },
};

const centred = (text: string, before = 0): Paragraph =>
  new Paragraph({ text: xmlSafe(text), alignment: AlignmentType.CENTER, spacing: { ...DOUBLE, before } });

function renderParagraph({ kind, runs }: ProseParagraph): Paragraph {
  if (kind === "break") return centred("#");
  const bidirectional = isRightToLeft(readRuns(runs)) || undefined;
  const children = runs.map(
    ({ text, isItalic, isBold, isStruck }) =>
      new TextRun(
        text === "\n"
          ? { break: 1 }
          : {
              text,
              italics: isItalic || undefined,
              bold: isBold || undefined,
              strike: isStruck || undefined,
              rightToLeft: (isRightToLeft(text) ?? bidirectional) || undefined,
            },
      ),
  );
  if (kind === "heading") return new Paragraph({ children, bidirectional, heading: HeadingLevel.HEADING_3 });
  if (kind === "quotation") return new Paragraph({ children, bidirectional, style: "Quote" });
  const isSetOff = runs.some(({ text }) => text === "\n");
  return new Paragraph({ children, bidirectional, indent: isSetOff ? { left: INCH / 2 } : { firstLine: INCH / 2 } });
}

/** Standard manuscript format: 12 point, double-spaced, inch margins, a running head, and each chapter on a new page. */
export function renderDocx({ title, author, language, chapters }: Edition): Promise<Uint8Array> {
  const words = chapters.reduce((sum, { text }) => sum + countWords(text), 0);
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
    new Paragraph({ text: xmlSafe(author ?? "") }),
    new Paragraph({
      text: `About ${(Math.round(words / unit) * unit).toLocaleString("en")} words`,
      alignment: AlignmentType.RIGHT,
    }),
    centred(title, 3 * INCH),
    ...(author ? [centred(`by ${author}`)] : []),
  ];
  const body = chapters.flatMap((chapter, index) => [
    new Paragraph({
      text: xmlSafe(chapter.heading),
      bidirectional: isRightToLeft(chapter.heading) || undefined,
      heading: HeadingLevel.HEADING_1,
      pageBreakBefore: index > 0,
      spacing: { ...DOUBLE, before: 2 * INCH, after: 480 },
    }),
    ...paragraphsIn(chapter.text).map(renderParagraph),
  ]);
  const header = new Paragraph({
    alignment: AlignmentType.RIGHT,
    children: [new TextRun({ children: [runningHead, PageNumber.CURRENT] })],
  });
  return Packer.toBuffer(
    new Document({
      title: xmlSafe(title),
      creator: xmlSafe(author ?? ""),
      styles: {
        default: {
          document: { run: { ...TYPE, language: { value: language } }, paragraph: { spacing: DOUBLE } },
          heading1: heading,
          heading3: heading,
        },
        paragraphStyles: [{ id: "Quote", name: "Quote", paragraph: { indent: { left: INCH / 2 } } }],
      },
      sections: [
        { properties: { page: PAGE }, children: titlePage },
        {
          properties: { page: { ...PAGE, pageNumbers: { start: 1 } } },
          headers: { default: new Header({ children: [header] }) },
          children: body,
        },
      ],
    }),
  );
}
