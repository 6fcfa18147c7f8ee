import type { Unzipped } from "fflate";
import { InputError } from "../../../../../lib/errors.ts";
import { EXPORT_PROPERTY } from "../../../export/records.ts";
import type { Block, Document, EditorsMark } from "../../blocks.ts";
import { markQuotations, type Paragraph, readPlain, toBlocks, toNote } from "../paragraphs.ts";
import { findAll, readAttribute, readContent } from "../xml.ts";
import { readXml, unpack } from "../zip.ts";
import { readParagraphs, settle, type WordParagraph } from "./body.ts";
import { adoptOwnChanges, findOwners, groupChanges, isOwnChange, listChanges } from "./changes.ts";
import { describeComments, placeComments, type Remark } from "./comments.ts";
import { Styles } from "./styles.ts";

/** Footnotes, endnotes or comments, by id. */
function readRemarks(files: Unzipped, kind: string, styles: Styles): Map<string, Remark> {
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

/** Less those that have been marked as resolved, which Word says by the id of a comment's last paragraph. */
function readOpenComments(files: Unzipped, comments: Map<string, Remark>): Map<string, Remark> {
  const resolved = findAll(readXml(files, "word/commentsExtended.xml"), "commentEx")
    .filter((state) => /^(?:1|true)$/.test(readAttribute(state, "done") ?? ""))
    .map((state) => readAttribute(state, "paraId") ?? "");
  const open = new Map(comments);
  for (const comment of findAll(readXml(files, "word/comments.xml"), "comment"))
    if (resolved.includes(readAttribute(findAll(comment, "p").at(-1), "paraId") ?? "none"))
      open.delete(readAttribute(comment, "id") ?? "");
  return open;
}

function readExportId(files: Unzipped): string | undefined {
  const properties = findAll(readXml(files, "docProps/custom.xml"), "property");
  return readContent(properties.find((property) => readAttribute(property, "name") === EXPORT_PROPERTY));
}

export function readDocx(
  path: string,
  bytes: Uint8Array,
  { tracked }: { tracked?: string | undefined } = {},
): Document {
  const files = unpack(path, bytes);
  const main = Object.keys(files).find((name) => /^word\/document\d*\.xml$/.test(name));
  if (!main) throw new InputError(`${path} is not a Word document.`, { next: "Save it as .docx." });
  const styles = new Styles(readXml(files, "word/styles.xml"));
  const marked = markQuotations(readParagraphs(readXml(files, main), styles));
  adoptOwnChanges(marked);
  const holdsOpen = tracked === "suggest";
  const paragraphs = settle(marked, ({ deletedBy }) => !holdsOpen || isOwnChange(deletedBy));
  const properties = readXml(files, "docProps/core.xml");
  const [title, author, language] = ["title", "creator", "language"].map((name) =>
    readContent(findAll(properties, name)[0]),
  );
  const comments = readRemarks(files, "comment", styles);
  const body = paragraphs.map(({ end: _, ...paragraph }) => paragraph);
  const blocks = toBlocks([
    ...body,
    ...listNotes(files, paragraphs, styles),
    ...describeComments(paragraphs, comments),
  ]);
  const listMarks = (pieces: Block[][]): EditorsMark[] => {
    const owners = findOwners(marked, blocks, pieces);
    const bySource = new Map(marked.map(({ source }, index) => [source, owners[index]?.piece]));
    return [
      ...(holdsOpen ? listChanges(marked, owners, pieces) : []),
      ...placeComments(paragraphs, readOpenComments(files, comments), pieces, (source) => bySource.get(source) ?? 0),
    ];
  };
  const changesBy = groupChanges(marked).map((change) => change.author);
  return { blocks, title, author, language, markup: { changesBy, exportId: readExportId(files), listMarks } };
}
