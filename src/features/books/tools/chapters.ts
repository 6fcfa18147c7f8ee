import * as z from "zod";
import { listPage } from "../../../context/pages.ts";
import { Count, Cursor, Name, Query } from "../../../tool/arguments.ts";
import { defineTool, type Tool } from "../../../tool/define.ts";
import { checkTime } from "../bible/story-time.ts";
import { markersIn } from "../chapters/markers.ts";
import { diffChapter, readChapter } from "../chapters/reading.ts";
import { placeChapter } from "../chapters/restructure.ts";
import type { BooksContext } from "../context.ts";
import { chapterRow, PAGE_TOKENS } from "../pipeline/status.ts";
import { ChapterDiff, ChapterText, ManuscriptHits, MarkerPage } from "../results/chapters.ts";
import { ChapterRow } from "../results/shared.ts";
import { listDraftPassages } from "../search/meaning.ts";
import { searchExactly, searchManuscript } from "../search/search.ts";
import { editChapter } from "./edit-chapter.ts";
import { inBook, ofChapter, plan } from "./shared.ts";

const addChapter = defineTool({
  name: "add_chapter",
  description: "Add a chapter, by default at the end.",
  effect: "write",
  input: z.object({
    ...inBook,
    title: Name.meta({ doc: "The chapter's title." }),
    ...plan,
    numbered: z.boolean().default(true).meta({ doc: "False for a prologue, an interlude or an epilogue." }),
  }),
  output: ChapterRow,
  run: async ({ book: typed, position, ...given }, { library }: BooksContext) =>
    library.write(typed, (book) => {
      const chapter = book.newChapter({ ...given, time: given.time && checkTime(given.time) });
      placeChapter(book, chapter, position);
      return chapterRow(book, chapter);
    }),
});

const getChapter = defineTool({
  name: "get_chapter",
  description: "Read a chapter or a version of it, with its versions and reviews.",
  effect: "read",
  input: z.object({
    ...ofChapter,
    version: Name.optional().meta({
      doc: "A version's number or hash, `previous` or `approved`. By default, the draft.",
    }),
    cursor: Cursor.optional(),
  }),
  output: ChapterText,
  run: async (input, { library }: BooksContext) =>
    library.look(input.book, (book) => readChapter(book, book.chapter(input.chapter), input.version, input.cursor)),
});

const diffChapterTool = defineTool({
  name: "diff_chapter",
  description: "Compare two versions word by word. By default the draft and the one before.",
  effect: "read",
  input: z.object({
    ...ofChapter,
    from: Name.optional().meta({
      doc: "The earlier version: a number, a hash, `previous` or `approved`. By default, the one before `to`.",
    }),
    to: Name.optional().meta({ doc: "The later version. By default, the draft." }),
    cursor: Cursor.optional(),
  }),
  output: ChapterDiff,
  run: async (input, { library }: BooksContext) =>
    library.look(input.book, (book) => diffChapter(book.chapter(input.chapter), input)),
});

export const searchManuscriptTool = defineTool({
  name: "search_manuscript",
  description: "Search a book's prose, best match first.",
  effect: "read",
  input: z.object({
    ...inBook,
    query: Query.meta({ doc: "Plain words, or a question." }),
    before_chapter: Name.optional().meta({ doc: "Search only the chapters before this one." }),
    limit: Count.optional().meta({
      doc: "The most passages to show: by default 10, and up to 100. With `exact`, as many as fit.",
    }),
    exact: z.boolean().optional().describe("Every occurrence of the phrase, in order."),
    cursor: Cursor.optional(),
  }),
  output: ManuscriptHits,
  run: async (input, { library, embeddings }: BooksContext) => {
    const { query } = input;
    if (input.exact) return library.read(input.book, (book) => searchExactly(book, input));
    const similarities = await embeddings.compare(() =>
      library.read(input.book, (book) => ({ query, passages: listDraftPassages(book) })),
    );
    return library.read(input.book, (book) => searchManuscript(book, input, similarities));
  },
});

const scanMarkers = defineTool({
  name: "scan_markers",
  description: "List TODO, TK, FIXME, bracketed notes and comments in the prose.",
  effect: "read",
  input: z.object({ ...inBook, cursor: Cursor.optional() }),
  output: MarkerPage,
  run: async ({ book, cursor }, { library }: BooksContext) =>
    library.read(book, ({ chapters }) => {
      const all = chapters.flatMap(({ label, draft }) =>
        markersIn(draft.text).map((marker) => ({ chapter: label, ...marker })),
      );
      return listPage(all, { cursor, maxTokens: PAGE_TOKENS / 2 }, (markers): MarkerPage => ({ markers }));
    }),
});

export const chapterTools: Tool<BooksContext>[] = [
  addChapter,
  getChapter,
  editChapter,
  diffChapterTool,
  searchManuscriptTool,
  scanMarkers,
];
