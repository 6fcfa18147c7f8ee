import { html } from "hono/html";
import { importUpload, RETURNED_FORMATS, readExportedFile, readExports } from "../../../app/people/manuscript.ts";
import type { ExportRecord } from "../../../features/books/export/records.ts";
import type { ImportedBook } from "../../../features/books/results/library.ts";
import { exportManuscriptTool } from "../../../features/books/tools/library.ts";
import { InputError } from "../../../lib/errors.ts";
import type { Page } from "../ui/document.ts";
import { checkbox, form, hidden, input, row, select, submit } from "../ui/forms.ts";
import {
  type Content,
  card,
  cards,
  columns,
  count,
  link,
  meta,
  moment,
  notice,
  quiet,
  section,
  tag,
  text,
  url,
} from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { dropAgentAdvice, toPlainWords } from "../wording.ts";
import { chapterName, frameBook, linkPlace, openBook } from "./frame.ts";

const SHOWN_EXPORTS = 20;
const FORMATS: [string, string][] = [
  ["docx", "Word"],
  ["epub", "EPUB"],
  ["md", "Markdown"],
];
const MEDIA_TYPES: Record<string, string> = {
  docx: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
  epub: "application/epub+zip",
  md: "text/markdown; charset=utf-8",
};

function renderExportForm(visit: Visit, book: string, exports: ExportRecord[]): Content {
  const bases = exports.map(({ id, at, format }, index): [string, string] => [
    id,
    `${index === 0 ? "The last export" : `Export ${id}`} (${format}, ${at.slice(0, 10)})`,
  ]);
  return form(
    visit,
    "/export",
    { book },
    row(select("Format", "format", FORMATS), input("Only chapters, as in 1-3, 7", "chapters")),
    bases.length > 0 && row(select("In Word, track changes since", "changes_since", [["", "Do not track"], ...bases])),
    row(checkbox("With text that is not approved yet", "include_drafts"), submit("Export")),
  );
}

export async function exchangePage(visit: Visit): Promise<Page> {
  const described = await openBook(visit);
  const { book } = described;
  const exports = (await readExports(visit.context, { book })).slice(0, SHOWN_EXPORTS);
  const items = exports.map(({ id, at, format, chapters }, index) => {
    // Each export takes the place of the last one's file.
    const isOnDisk = exports.findIndex((other) => other.format === format) === index;
    return card(
      meta(
        moment(at),
        tag(format),
        count(chapters.length, "chapter"),
        id,
        isOnDisk && link(url("/download", { book, file: `EXPORT-manuscript.${format}` }), "Download"),
      ),
    );
  });
  const uploading = html`${quiet("Tracked changes and comments become suggestions. Other changes are merged with yours. The limit is 8 MB.")}
    <form method="post" action="/upload" enctype="multipart/form-data">${hidden({ book, back: visit.address })}
    ${row(html`<label>The editor's file <input type="file" name="file" accept="${RETURNED_FORMATS.join()}" required></label>`, submit("Upload"))}</form>`;
  return frameBook(described, "Send and receive", [
    columns(section("Send", renderExportForm(visit, book, exports)), section("Receive", visit.canWrite && uploading)),
    section("Exports", cards(items, "There is none yet.")),
  ]);
}

export async function exportBook(visit: Visit): Promise<Page> {
  const { book, format, chapters, changes_since, include_drafts } = visit.query;
  const made = await visit.call(exportManuscriptTool, { book, format, chapters, changes_since, include_drafts });
  const file = made.path.split(/[\\/]/).at(-1);
  return frameBook(await openBook(visit), "Send and receive", [
    section("Your export is ready", [
      html`<p>${link(url("/download", { book, file }), html`<strong>Download it</strong>`)}: ${count(made.chapters, "chapter")}, ${count(made.words, "word")}.</p>`,
      [made.note, made.warning].map((note) => note && notice(toPlainWords(note))),
    ]),
    section("Left out", cards(made.left_out.map((each) => card(text(each.reason), meta(linkPlace(book, each)))))),
    section(
      "Notes that are still in the text",
      cards(made.markers.map((marker) => card(text(marker.text), meta(linkPlace(book, marker))))),
    ),
  ]);
}

export async function download({ context, query: { book, file = "" } }: Visit): Promise<Response> {
  const { name, bytes } = await readExportedFile(context, { book, file });
  const encoded = encodeURIComponent(name.toWellFormed()).replace(
    /['()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
  const type = MEDIA_TYPES[file.slice(file.lastIndexOf(".") + 1)] ?? "application/octet-stream";
  return new Response(bytes, {
    headers: {
      "content-type": type,
      "content-disposition": `attachment; filename="${file}"; filename*=UTF-8''${encoded}`,
    },
  });
}

function describeUpload({
  book,
  chapters,
  suggestions = 0,
  conflicts = [],
  not_undone = [],
  not_in_file = [],
  snapshot,
  note,
}: ImportedBook): Content {
  const changed = chapters.filter(({ change }) => change === "updated" || change === "added");
  const compare = ({ chapter, version }: (typeof conflicts)[number]): Content =>
    card(link(url("/changes", { book, chapter, from: "current", to: version }), chapterName(chapter)));
  const remarks = dropAgentAdvice(note ?? "");
  const choose = "Your text stays. The file's is set beside it, among the chapter's versions, where you can take it.";
  return [
    section(
      "The file is in",
      html`<p>${count(changed.length, "chapter")} changed. ${link(url("/suggestions", { book }), count(suggestions, "new suggestion"))}.</p>`,
    ),
    remarks && notice(remarks),
    section(
      "Changed",
      cards(
        changed.map(({ chapter, change }) =>
          card(link(url("/changes", { book, chapter }), chapterName(chapter)), meta(change)),
        ),
      ),
    ),
    section(
      "Changed both here and in the file",
      conflicts.length > 0 && [quiet(choose), cards(conflicts.map(compare))],
    ),
    section(
      "Changed by another copy of the export",
      not_undone.length > 0 && [quiet(choose), cards(not_undone.map(compare))],
    ),
    not_in_file.length > 0 &&
      quiet(`Not in the file, and left as they are: ${not_in_file.map(chapterName).join(", ")}.`),
    snapshot &&
      quiet(["To undo it all, restore the snapshot ", link(url("/snapshot", { book, name: snapshot }), snapshot), "."]),
  ];
}

export async function upload(visit: Visit): Promise<Page> {
  if (!visit.upload?.name) throw new InputError("Choose a file first.");
  const imported = await importUpload(visit.context, visit.query.book, visit.upload);
  return frameBook(await openBook(visit), "Send and receive", describeUpload(imported));
}
