import { existsSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { pack } from "../../../context/pack.ts";
import { InputError } from "../../../lib/errors.ts";
import { countJsonTokens } from "../../../lib/text/tokens.ts";
import { countWords } from "../../../lib/text/words.ts";
import { isNone } from "../../../tool/arguments.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { markersIn, withoutComments } from "../chapters/markers.ts";
import type { Book } from "../folder/book.ts";
import { toSpareName } from "../folder/commit.ts";
import type { Library } from "../library.ts";
import { assessChapter } from "../pipeline/stage.ts";
import { reportStrays } from "../pipeline/status.ts";
import type { ExportedBook, LeftOut } from "../results/library.ts";
import { explainHalfMoves } from "../revision/move-scene.ts";
import { createEdition, type Edition } from "./edition.ts";
import { type ExportRecord, saveExport } from "./records.ts";
import { prepareReview } from "./review.ts";
import { applySettings, type Settings, selectChapters } from "./settings.ts";

const LIST_TOKENS = 6000;

function renderMarkdown({ title, author, front, chapters, back }: Edition): string {
  const literal = (text: string): string => text.replace(/[\\*_]/g, "\\$&");
  // A heading inside a chapter must not pass for a chapter's own.
  const sections = [...front, ...chapters, ...back].map(
    ({ heading, text }) =>
      `${heading ? `## ${literal(heading)}` : "---"}\n\n${text.replace(/^#{1,2} (?=\S)/gm, "### ")}`,
  );
  return `${[`# ${literal(title)}`, ...(author ? [literal(author)] : []), ...sections].join("\n\n")}\n`;
}

const WRITERS = {
  md: async (edition: Edition) => renderMarkdown(edition),
  epub: async (edition: Edition) => (await import("./epub.ts")).renderEpub(edition),
  docx: async (edition: Edition) => (await import("./docx.ts")).renderDocx(edition),
};

export interface Exporting extends Settings {
  chapters?: string | undefined;
  book?: string | undefined;
  format: keyof typeof WRITERS;
  include_drafts: boolean;
  changes_since?: string | undefined;
}

function gather(
  book: Book,
  input: Exporting,
): { edition: Edition; record: ExportRecord; report: Omit<ExportedBook, "path"> } {
  const { format, include_drafts: includeDrafts, changes_since: since } = input;
  if (since && format !== "docx")
    throw new InputError("Only a DOCX can hold tracked changes.", { next: 'Pass format="docx".' });
  const chosen = selectChapters(book, input.chapters);
  const all = book.chapters.flatMap((chapter) => {
    const prose = includeDrafts && chapter.hasText ? chapter.draft : chapter.approved;
    if (prose === chapter.draft) chapter.keepDraft();
    return prose ? { chapter, plan: chapter.plan, label: chapter.label, ...prose } : [];
  });
  const texts = all.filter(({ chapter }) => chosen.includes(chapter));
  if (texts.length === 0) {
    throw new InputError(
      `No chapter ${input.chapters ? "of that range " : ""}${includeDrafts ? "has text" : "is approved"} yet.`,
      {
        next: includeDrafts ? "Call get_pipeline_status." : "Approve one, or pass include_drafts=true.",
      },
    );
  }
  const leftOut = chosen.flatMap((chapter): LeftOut | [] => {
    const version = texts.find((used) => used.chapter === chapter)?.version;
    if (version === chapter.draft.version) return [];
    const reason = version
      ? "Its newer text is not approved, so the approved text was used."
      : chapter.hasText
        ? "It is not approved."
        : "It has no text.";
    return {
      chapter: chapter.label,
      title: chapter.plan.title,
      stage: assessChapter(book, chapter).stage,
      reason: [reason, ...explainHalfMoves(book, chapter)].join(" "),
    };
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
  const sumWords = (some: typeof all): number =>
    some.reduce((sum, { text }) => sum + countWords(withoutComments(text)), 0);
  const words = sumWords(texts);
  const edition = createEdition(book, texts, {
    ...applySettings(book, input),
    words: input.chapters ? sumWords(all) : words,
  });
  const review = since ? prepareReview(book, edition, since, includeDrafts) : undefined;
  const unchanged = edition.chapters.filter((now) => review?.earlier.some((then) => isDeepStrictEqual(then, now)));
  const chapters = texts.map(({ plan: { id, title }, version }, index) => ({
    id,
    title,
    version,
    heading: edition.chapters[index]?.heading ?? title,
  }));
  return {
    edition: { ...edition, review },
    record: {
      id: edition.id,
      at: new Date().toISOString(),
      format,
      typeset: edition.isTypeset || undefined,
      matter: omitEmpty([...edition.front, ...edition.back].map(({ text }) => text)),
      chapters,
    },
    report: {
      export_id: edition.id,
      changed_chapters:
        review && new Set([...review.earlier, ...edition.chapters].map(({ id }) => id)).size - unchanged.length,
      comments: review?.comments.length,
      chapters: texts.length,
      words,
      left_out: shownLeftOut.kept,
      markers: shownMarkers.kept,
      omitted,
      ...reportStrays(book),
    },
  };
}

export async function exportManuscript(library: Library, input: Exporting): Promise<ExportedBook> {
  const { format } = input;
  const path = library.find(input.book);
  const cover = input.cover && !isNone(input.cover) ? library.resolve(input.cover) : input.cover;
  const { edition, record, report } = await library.write(path, (book) => gather(book, { ...input, cover }));
  const content = await WRITERS[format](edition);
  const name = `EXPORT-manuscript.${format}`;
  const exported = await library.write(path, (book): ExportedBook => {
    const { folder } = book;
    saveExport(book, record);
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
