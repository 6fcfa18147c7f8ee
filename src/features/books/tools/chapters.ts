import * as z from "zod";
import { listPage } from "../../../context/pages.ts";
import { InputError } from "../../../lib/errors.ts";
import { Count, Cursor, Name, Query, Text, Verbatim } from "../../../tool/arguments.ts";
import { defineTool, type Tool } from "../../../tool/define.ts";
import { replaceInBook, replaceInChapter, restore } from "../chapters/editing.ts";
import { markersIn } from "../chapters/markers.ts";
import { listDraftPassages } from "../chapters/meaning.ts";
import { diffChapter, readChapter, searchManuscript } from "../chapters/reading.ts";
import { mergeWithNext, placeChapter, removeChapter, splitChapter } from "../chapters/restructure.ts";
import type { BooksContext } from "../context.ts";
import type { Book } from "../folder/book.ts";
import { briefPath, plannedBrief, readBrief } from "../pipeline/briefing.ts";
import { chapterRow, PAGE_TOKENS } from "../pipeline/status.ts";
import {
  ChapterDiff,
  ChapterText,
  type EditedChapter,
  EditResult,
  ManuscriptHits,
  MarkerPage,
  type RemovedChapter,
} from "../results/chapters.ts";
import { ChapterRow } from "../results/shared.ts";
import { inBook, ofChapter } from "./shared.ts";

const plan = {
  synopsis: Text.optional().meta({ doc: "What happens in the chapter." }),
  target_words: Count.optional().meta({ doc: "How many words it is meant to have." }),
  pov: Name.optional().meta({ doc: "Whose point of view it is told from." }),
  position: Count.optional().describe("The number that it gets."),
};

const Edit = z.object({
  ...ofChapter,
  find: Text.optional().describe('Whole words, everywhere in the chapter. chapter may be "all".'),
  replace: Verbatim.optional().meta({ doc: "What to put in place of `find`. An empty text deletes the words." }),
  restore: Name.optional().describe('A version, "previous" or "approved".'),
  title: Name.optional().meta({ doc: "The chapter's new title, or with `split_at` that of the new chapter." }),
  ...plan,
  locked: z.boolean().optional().meta({ doc: "Whether to keep the writer from changing it." }),
  remove: z.boolean().optional().meta({ doc: "Take it out of the book. Its files are kept." }),
  split_at: Query.optional().describe("The words, or line, that open a new chapter."),
  merge_next: z.boolean().optional().meta({ doc: "Join the next chapter to the end of this one." }),
});

function edit(book: Book, input: z.output<typeof Edit>): EditResult {
  const { find, replace, title, synopsis, target_words, pov, locked, position } = input;
  const changes = Object.entries({ title, synopsis, target_words, pov, locked }).filter(
    ([, value]) => value !== undefined,
  );
  const actions = (["find", "restore", "remove", "split_at", "merge_next"] as const).filter((name) => input[name]);
  if (actions.length > 1)
    throw new InputError(`${actions.join(" and ")} cannot be done in one call.`, { next: "Make a call for each." });
  if (find ? replace === undefined : replace)
    throw new InputError("find and replace go together.", { next: 'To delete the words, pass replace="".' });
  if (actions.length + changes.length === 0 && !position)
    throw new InputError("Nothing to change was given.", {
      next: "Pass find and replace, restore, or another argument.",
    });
  if (input.chapter.toLowerCase() === "all") {
    if (!find || changes.length > 0 || position) throw new InputError('chapter="all" takes only find and replace.');
    const rows = replaceInBook(book, find, replace ?? "");
    const { chapters, omitted } = listPage(rows, { maxTokens: PAGE_TOKENS }, (chapters) => ({ chapters }));
    return { chapters, omitted };
  }

  const chapter = book.chapter(input.chapter);
  if (input.remove) {
    removeChapter(book, chapter);
    return {
      removed: chapter.plan.title,
      note: "Its files are kept in the book's removed folder.",
      chapters: book.chapters.length,
    } satisfies RemovedChapter;
  }
  const replaced = find ? replaceInChapter(chapter, find, replace ?? "") : undefined;
  if (input.restore) restore(chapter, input.restore);
  if (input.merge_next) mergeWithNext(book, chapter);
  // With a split, the title is the new chapter's.
  const second = input.split_at ? splitChapter(book, chapter, input.split_at, title) : undefined;
  book.keepReplaced(`${chapter.plan.title} synopsis`, chapter.plan.synopsis, synopsis);
  const isOverridden = (synopsis ?? pov ?? target_words) && readBrief(book, chapter) !== plannedBrief(chapter);
  Object.assign(chapter.plan, Object.fromEntries(changes.filter(([name]) => !second || name !== "title")));
  if (position) placeChapter(book, chapter, position);
  else if (title) book.arrange([...book.chapters]);
  return {
    ...chapterRow(book, chapter),
    replaced,
    version: chapter.draft.version,
    new_chapter: second && chapterRow(book, second),
    warning: isOverridden ? `The writer follows ${briefPath(chapter)}, which was edited by hand.` : undefined,
  } satisfies EditedChapter;
}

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
      const chapter = book.newChapter(given);
      placeChapter(book, chapter, position);
      return chapterRow(book, chapter);
    }),
});

export const getChapter = defineTool({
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

const editChapter = defineTool({
  name: "edit_chapter",
  description: "Change a chapter's text, plan or place. Every version is kept.",
  effect: "destructive",
  input: Edit,
  output: EditResult,
  run: async (input, { library }: BooksContext) => library.write(input.book, (book) => edit(book, input)),
});

export const diffChapterTool = defineTool({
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
    limit: Count.default(10).meta({ doc: "The most passages to show, up to 100." }),
  }),
  output: ManuscriptHits,
  run: async (input, { library, embeddings }: BooksContext) => {
    const { query, before_chapter, limit } = input;
    const similarities = await embeddings.compare(() =>
      library.read(input.book, (book) => ({ query, passages: listDraftPassages(book) })),
    );
    return library.read(input.book, (book) => searchManuscript(book, query, before_chapter, limit, similarities));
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
