import * as z from "zod";
import { Count, Cursor, commaSeparated, Name, Query, Text } from "../../../tool/arguments.ts";
import { defineTool, type Tool } from "../../../tool/define.ts";
import type { BooksContext } from "../context.ts";
import { runStep } from "../pipeline/step.ts";
import {
  KeptPassages,
  ListedSnapshot,
  MovedScene,
  Resolution,
  RestoreResult,
  RevisionResult,
  SuggestionPage,
} from "../results/revision.ts";
import { keepPassage } from "../revision/kept.ts";
import { moveScene } from "../revision/move-scene.ts";
import { ACTIONS, resolveSuggestions } from "../revision/resolve.ts";
import { reviserStep } from "../revision/reviser.ts";
import { listSnapshots, restoreBook, takeSnapshot, withUndo } from "../revision/snapshots.ts";
import { listSuggestions } from "../revision/suggestions.ts";
import { inBook, ofChapter, step } from "./shared.ts";

const narrowing = {
  chapter: Name.optional().meta({ doc: "Only those of this chapter." }),
  author: Name.optional().meta({ doc: "Only those by this author." }),
};

const revisePassage = defineTool({
  name: "revise_passage",
  description: "Rewrite one passage, scene or finding's place, as a suggestion.",
  effect: "write",
  isOpenWorld: true,
  input: z.object({
    ...inBook,
    chapter: ofChapter.chapter.optional(),
    quote: Query.optional().describe('The passage, or "first words … last words".'),
    scene: Count.optional().meta({ doc: "A scene's number in the chapter, in place of `quote`." }),
    finding: Name.optional().meta({ doc: "The id of a finding or a comment, which gives the passage and the notes." }),
    notes: Text.optional().meta({ doc: "What the author wants changed." }),
    ...step,
  }),
  output: RevisionResult,
  run: (input, context: BooksContext, call) => runStep(context, reviserStep(input), input, call),
});

export const listSuggestionsTool = defineTool({
  name: "list_suggestions",
  description: "List suggested changes and editors' comments.",
  effect: "read",
  input: z.object({
    ...inBook,
    ...narrowing,
    status: z
      .enum(["open", "accepted", "rejected", "dismissed"])
      .default("open")
      .meta({ doc: "Which to list. `dismissed` lists the findings that were." }),
    cursor: Cursor.optional(),
  }),
  output: SuggestionPage,
  run: (input, { library }: BooksContext) => library.read(input.book, (book) => listSuggestions(book, input)),
});

export const resolveSuggestion = defineTool({
  name: "resolve_suggestion",
  description: "Accept or reject suggestions, or dismiss findings, as the author decides.",
  effect: "destructive",
  input: z.object({
    ...inBook,
    id: commaSeparated(Name, 'Ids, or "all".').refine((ids) => ids.length > 0, "is empty"),
    action: z.enum(ACTIONS).meta({
      doc: "`dismiss` silences a finding until its text changes. `reopen` undoes that, or a rejection.",
    }),
    ...narrowing,
  }),
  output: Resolution,
  run: (input, { library }: BooksContext) =>
    library.write(input.book, (book) => {
      const resolve = (): Resolution => resolveSuggestions(book, input);
      return input.action === "accept" ? withUndo(book, "suggestions", resolve) : resolve();
    }),
});

const keepPassageTool = defineTool({
  name: "keep_passage",
  description: "Protect the author's words from the writer and reviser.",
  effect: "write",
  input: z.object({
    ...ofChapter,
    quote: Query.meta({ doc: 'The passage, or "first words … last words".' }),
    release: z.boolean().optional().meta({ doc: "Stop protecting every kept passage that `quote` touches." }),
  }),
  output: KeptPassages,
  run: ({ book: typed, chapter, quote, release = false }, { library }: BooksContext) =>
    library.write(typed, (book) => keepPassage(book, book.chapter(chapter), quote, release)),
});

const moveSceneTool = defineTool({
  name: "move_scene",
  description: "Move a scene with its facts, and see what is now mentioned too early.",
  effect: "destructive",
  input: z.object({
    ...ofChapter,
    scene: Count.meta({ doc: "The scene's number in the chapter." }),
    to_chapter: Name.meta({ doc: "The chapter that it goes to, which may be the same." }),
    position: Count.optional().meta({ doc: "The number that it gets there. By default, it goes last." }),
  }),
  output: MovedScene,
  run: ({ book: typed, chapter, scene, to_chapter, position }, { library }: BooksContext) =>
    library.write(typed, (book) =>
      withUndo(book, "move", () => moveScene(book, book.chapter(chapter), scene, book.chapter(to_chapter), position)),
    ),
});

export const snapshotBook = defineTool({
  name: "snapshot_book",
  description: "Mark the whole book as it is now.",
  effect: "write",
  input: z.object({ ...inBook, name: Name.meta({ doc: "A name that no snapshot of the book has." }) }),
  output: ListedSnapshot,
  run: ({ book, name }, { library }: BooksContext) => library.write(book, (opened) => takeSnapshot(opened, name)),
});

export const restoreBookTool = defineTool({
  name: "restore_book",
  description: "Return to a snapshot. With no name, list them.",
  effect: "destructive",
  input: z.object({ ...inBook, name: Name.optional().meta({ doc: "The snapshot's name." }) }),
  output: RestoreResult,
  run: ({ book, name }, { library }: BooksContext) =>
    name
      ? library.write(book, (opened) => restoreBook(opened, name))
      : library.read(book, (opened) => ({ snapshots: listSnapshots(opened) })),
});

export const revisionTools: Tool<BooksContext>[] = [
  revisePassage,
  listSuggestionsTool,
  resolveSuggestion,
  keepPassageTool,
  moveSceneTool,
  snapshotBook,
  restoreBookTool,
];
