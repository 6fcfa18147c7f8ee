import { existsSync, readFileSync } from "node:fs";
import { pack } from "../../../context/pack.ts";
import { InputError } from "../../../lib/errors.ts";
import { countJsonTokens } from "../../../lib/text/tokens.ts";
import { countWords } from "../../../lib/text/words.ts";
import { markersIn, withoutComments } from "../chapters/markers.ts";
import type { Book } from "../folder/book.ts";
import { toSpareName } from "../folder/commit.ts";
import type { Library } from "../library.ts";
import { assessChapter } from "../pipeline/stage.ts";
import { reportStrays } from "../pipeline/status.ts";
import type { ExportedBook, LeftOut } from "../results/library.ts";
import { createEdition, type Edition } from "./edition.ts";

const LIST_TOKENS = 6000;

function renderMarkdown({ title, author, chapters }: Edition): string {
  const literal = (text: string): string => text.replace(/[\\*_]/g, "\\$&");
  // A heading inside a chapter must not pass for a chapter's own.
  const sections = chapters.map(
    ({ heading, text }) => `## ${literal(heading)}\n\n${text.replace(/^#{1,2} (?=\S)/gm, "### ")}`,
  );
  return `${[`# ${literal(title)}`, ...(author ? [literal(author)] : []), ...sections].join("\n\n")}\n`;
}

const WRITERS = {
  md: async (edition: Edition) => renderMarkdown(edition),
  epub: async (edition: Edition) => (await import("./epub.ts")).renderEpub(edition),
  docx: async (edition: Edition) => (await import("./docx.ts")).renderDocx(edition),
};

function gather(book: Book, includeDrafts: boolean): { edition: Edition; report: Omit<ExportedBook, "path"> } {
  const texts = book.chapters.flatMap((chapter) => {
    const prose = includeDrafts && chapter.hasText ? chapter.draft : chapter.approved;
    return prose ? { chapter, ...prose } : [];
  });
  if (texts.length === 0) {
    throw new InputError(`No chapter ${includeDrafts ? "has text" : "is approved"} yet.`, {
      next: includeDrafts ? "Call get_pipeline_status." : "Approve one, or pass include_drafts=true.",
    });
  }
  const leftOut = book.chapters.flatMap((chapter): LeftOut | [] => {
    const version = texts.find((used) => used.chapter === chapter)?.version;
    if (version === chapter.draft.version) return [];
    const reason = version
      ? "Its newer text is not approved, so the approved text was used."
      : chapter.hasText
        ? "It is not approved."
        : "It has no text.";
    return { chapter: chapter.label, title: chapter.plan.title, stage: assessChapter(book, chapter).stage, reason };
  });
  const markers = texts.flatMap(({ chapter, text }) =>
    markersIn(text).map((marker) => ({ chapter: chapter.label, ...marker })),
  );
  const [shownLeftOut, shownMarkers] = [
    pack(leftOut, LIST_TOKENS, countJsonTokens),
    pack(markers, LIST_TOKENS, countJsonTokens),
  ];
  const omitted: ExportedBook["omitted"] =
    shownLeftOut.omitted + shownMarkers.omitted > 0
      ? { left_out: shownLeftOut.omitted, markers: shownMarkers.omitted }
      : undefined;
  const edition = createEdition(book, texts);
  const words = texts.reduce((sum, { text }) => sum + countWords(withoutComments(text)), 0);
  return {
    edition,
    report: {
      chapters: texts.length,
      words,
      left_out: shownLeftOut.kept,
      markers: shownMarkers.kept,
      omitted,
      ...reportStrays(book),
    },
  };
}

export async function exportManuscript(
  library: Library,
  typed: string | undefined,
  format: keyof typeof WRITERS,
  includeDrafts: boolean,
): Promise<ExportedBook> {
  const path = library.find(typed);
  const { edition, report } = await library.read(path, (book) => gather(book, includeDrafts));
  const content = await WRITERS[format](edition);
  const name = `EXPORT-manuscript.${format}`;
  const exported = await library.write(path, ({ folder }): ExportedBook => {
    const isEdited = folder.has(name) && !folder.isGenerated(name);
    folder.generate(name, content);
    return {
      path: folder.absolute(name),
      ...report,
      note: isEdited ? "The earlier export had been edited, so it is kept in history/set-aside." : undefined,
    };
  });
  const spare = toSpareName(exported.path);
  if (
    !existsSync(spare) ||
    !readFileSync(spare).equals(Buffer.from(content)) ||
    readFileSync(exported.path).equals(Buffer.from(content))
  )
    return exported;
  return { ...exported, path: spare, note: `${name} is open in another program, so this export has another name.` };
}
