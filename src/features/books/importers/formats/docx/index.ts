import type { Unzipped } from "fflate";
import { InputError } from "../../../../../lib/errors.ts";
import type { Document } from "../../blocks.ts";
import { markQuotations, type Paragraph, readPlain, toBlocks, toNote } from "../paragraphs.ts";
import { findAll, readAttribute, readContent } from "../xml.ts";
import { readXml, unpack } from "../zip.ts";
import { readParagraphs, settle, type WordParagraph } from "./body.ts";
import { Styles } from "./styles.ts";

const QUOTED_CHARS = 200;

/** Footnotes, endnotes or comments, by id. */
function readRemarks(files: Unzipped, kind: string, styles: Styles): Map<string, { text: string; author: string }> {
  return new Map(
    findAll(readXml(files, `word/${kind}s.xml`), kind).map((element) => {
      const text = settle(readParagraphs(element, styles), () => true)
        .map(({ runs }) => readPlain(runs))
        .join(" ")
        .trim();
      return [readAttribute(element, "id") ?? "", { text, author: readAttribute(element, "author") || "Unknown" }];
    }),
  );
}

function listNotes(files: Unzipped, paragraphs: WordParagraph[], styles: Styles): Paragraph[] {
  const notes = new Map(["footnote", "endnote"].map((kind) => [`${kind}Reference`, readRemarks(files, kind, styles)]));
  let count = 0;
  return paragraphs.flatMap(({ runs }) =>
    runs.flatMap(({ anchor }, at) => {
      const note = anchor && notes.get(anchor.kind)?.get(anchor.id);
      return note ? toNote(++count, runs.slice(Math.max(0, at - 20), at), note.text) : [];
    }),
  );
}

function listComments(files: Unzipped, paragraphs: WordParagraph[], styles: Styles): Paragraph[] {
  const [quoted, open] = [new Map<string, string>(), new Set<string>()];
  for (const { text, anchor } of paragraphs.flatMap(({ runs }) => runs)) {
    if (anchor?.kind === "commentRangeStart") open.add(anchor.id);
    if (anchor?.kind === "commentRangeEnd") open.delete(anchor.id);
    for (const id of open) quoted.set(id, `${quoted.get(id) ?? ""}${text}`.slice(0, QUOTED_CHARS));
  }
  return Array.from(readRemarks(files, "comment", styles), ([id, { author, text }]) => ({
    runs: [{ text: `${author}${quoted.get(id) ? `, on "${quoted.get(id)}"` : ""}: ${text}` }],
    matter: "Comments",
  }));
}

/** Tracked changes read as accepted. */
export function readDocx(path: string, bytes: Uint8Array): Document {
  const files = unpack(path, bytes);
  const main = Object.keys(files).find((name) => /^word\/document\d*\.xml$/.test(name));
  if (!main) throw new InputError(`${path} is not a Word document.`, { next: "Save it as .docx." });
  const styles = new Styles(readXml(files, "word/styles.xml"));
  const paragraphs = settle(markQuotations(readParagraphs(readXml(files, main), styles)), () => true);
  const properties = readXml(files, "docProps/core.xml");
  const [title, author, language] = ["title", "creator", "language"].map((name) =>
    readContent(findAll(properties, name)[0]),
  );
  const body = paragraphs.map(({ end: _, ...paragraph }) => paragraph);
  const blocks = toBlocks([
    ...body,
    ...listNotes(files, paragraphs, styles),
    ...listComments(files, paragraphs, styles),
  ]);
  return { blocks, title, author, language };
}
