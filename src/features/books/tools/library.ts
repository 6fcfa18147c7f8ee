import * as z from "zod";
import { listPage } from "../../../context/pages.ts";
import { explain } from "../../../lib/errors.ts";
import { Cursor, isNone, limitedList, Name, Path, Text } from "../../../tool/arguments.ts";
import { defineTool, type Tool } from "../../../tool/define.ts";
import type { BooksContext } from "../context.ts";
import type { Book } from "../folder/book.ts";
import { Folder } from "../folder/folder.ts";
import { MANIFEST } from "../folder/formats.ts";
import { nextInBook, PAGE_TOKENS, wordsOfBook } from "../pipeline/status.ts";
import {
  type BookHead,
  BookPage,
  CreatedBook,
  ExportedBook,
  ImportedBook,
  type ListedBook,
  LoadedBook,
} from "../results/library.ts";
import { listDraftPassages } from "../search/meaning.ts";
import { findAgent } from "../templates.ts";
import { inBook } from "./shared.ts";

const MAX_NAMED_FILES = 200;

function describe({ name, folder, manifest, chapters }: Book): BookHead {
  return { book: name, title: manifest.title, path: folder.path, chapters: chapters.length };
}

function describeAdopted(book: Book, unread: string[] | undefined): LoadedBook {
  if (!unread || unread.length + book.chapters.length === 0) return describe(book);
  return {
    ...describe(book),
    adopted: true,
    not_understood: unread.slice(0, MAX_NAMED_FILES),
    omitted: Math.max(0, unread.length - MAX_NAMED_FILES) || undefined,
  };
}

/** A chapter's broken file must not keep the book from loading. */
function loaded(book: Book, adopted: string[] | undefined): LoadedBook {
  try {
    return { ...describeAdopted(book, adopted), ...nextInBook(book) };
  } catch (error) {
    return { ...describeAdopted(book, adopted), warning: explain(error) };
  }
}

const createBookProject = defineTool({
  name: "create_book_project",
  description: "Create a book's folder, or update what you name.",
  effect: "write",
  input: z.object({
    project_name: Name.meta({ doc: "A short name, from which the book's folder is named." }),
    book_title: Name.meta({ doc: "The book's title." }),
    third_agents: limitedList(Name)
      .optional()
      .describe("Passes after the editor: comedy, pacing, continuity, dialogue, line."),
    author: Name.optional().meta({ doc: "Its author, as exports name them." }),
    language: Name.optional().meta({ doc: "Its language, as a tag such as `en` or `de`." }),
    follows: Path.trim().optional().describe("The book that it is the sequel of."),
  }),
  output: CreatedBook,
  run: async ({ project_name, book_title, third_agents, author, language, follows }, { library }: BooksContext) => {
    const path = library.pathFor(project_name);
    const agents = third_agents?.map((name) => findAgent(new Folder(path), name).name);
    const previous = follows && !isNone(follows) ? library.nameBook(library.find(follows)) : undefined;
    return library.load(path, (book, adopted): CreatedBook => {
      const { manifest } = book;
      if (follows) manifest.follows = previous;
      const inherited = previous ? book.earlier.at(-1)?.manifest : undefined;
      Object.assign(manifest, {
        title: book_title,
        third_agents: [...new Set(agents ?? manifest.third_agents)],
        author: author ?? manifest.author ?? inherited?.author,
        language: language ?? manifest.language ?? inherited?.language,
      });
      return { ...loaded(book, adopted), created: !book.folder.has(MANIFEST) };
    });
  },
});

async function loadBook({ library, embeddings }: BooksContext, path: string): Promise<ReturnType<typeof loaded>> {
  const answer = await library.load(path, loaded);
  await embeddings.prepare(() => library.read(path, listDraftPassages));
  return answer;
}

const loadBookProject = defineTool({
  name: "load_book_project",
  description: "Make a book's folder, or a Storywright folder, the default book.",
  effect: "write",
  paths: ["path"],
  input: z.object({ path: Path.trim().meta({ doc: "The book's folder, or its slug." }) }),
  output: LoadedBook,
  run: async ({ path }, context: BooksContext) => loadBook(context, context.library.find(path)),
});

const loadLastBookProject = defineTool({
  name: "load_last_book_project",
  description: "Load the book that was last used.",
  effect: "write",
  input: z.object({}),
  output: LoadedBook,
  run: async (_input, context: BooksContext) => loadBook(context, context.library.findLast()),
});

export const listBooks = defineTool({
  name: "list_books",
  description: "List books.",
  effect: "read",
  input: z.object({ cursor: Cursor.optional() }),
  output: BookPage,
  run: async ({ cursor }, { library }: BooksContext) => {
    const rows: ListedBook[] = [];
    for (const path of library.paths()) {
      const row = library.read(path, (book): ListedBook => ({ ...describe(book), words: wordsOfBook(book) }));
      rows.push(
        await row.catch(
          (error: unknown): ListedBook => ({ book: library.nameBook(path), path, error: explain(error) }),
        ),
      );
    }
    return listPage(rows, { cursor, maxTokens: PAGE_TOKENS }, (books): BookPage => ({ books }));
  },
});

export const importManuscriptTool = defineTool({
  name: "import_manuscript",
  description: "Make a book of a manuscript file, a folder of chapters, or a project such as Scrivener's.",
  effect: "write",
  paths: ["path"],
  input: z.object({
    ...inBook,
    path: Path.meta({
      doc: "A text, Markdown, DOCX, ODT, RTF or EPUB file; a folder of them; or a Scrivener, novelWriter, Manuskript or Leanpub project.",
    }),
    project_name: Name.optional().meta({
      doc: "A short name for the book. By default `book`, or else the file's name.",
    }),
    encoding: Name.optional().meta({
      doc: "A text file's encoding, such as `windows-1252`, if it is not UTF-8.",
    }),
    tracked: z.enum(["suggest", "accept"]).optional().meta({
      doc: "What to do with tracked changes. By default `suggest` with `update`, and else `accept`.",
    }),
    dry_run: z.boolean().default(false).describe("Only show the split."),
    update: z.boolean().default(false).describe("Merge a later file into the book."),
  }),
  output: ImportedBook,
  run: async (input, { library, embeddings }: BooksContext) => {
    const answer = await (await import("../importers/index.ts")).importManuscript(library, input);
    if (!input.dry_run) await embeddings.prepare(() => library.read(answer.book, listDraftPassages));
    return answer;
  },
});

export const exportManuscriptTool = defineTool({
  name: "export_manuscript",
  description: "Write the approved chapters as one file.",
  effect: "write",
  paths: ["cover"],
  input: z.object({
    ...inBook,
    format: z.enum(["md", "epub", "docx"]).default("md").meta({ doc: "The kind of file to write." }),
    include_drafts: z.boolean().default(false).meta({ doc: "Use each chapter's present text, approved or not." }),
    changes_since: Name.optional().describe('DOCX: track changes against an export_id, "last" or a snapshot.'),
    chapters: Name.optional().describe('As "1-3, 7". The options after it are remembered.'),
    paper: z.enum(["letter", "a4"]).optional().meta({ doc: "The page size of a DOCX. At first, Letter." }),
    contact: Text.optional().meta({
      doc: "The lines at the top of a DOCX's title page, beside the rounded word count. `none` clears them.",
    }),
    typographic_quotes: z
      .boolean()
      .optional()
      .meta({ doc: "Set straight quotation marks as the book's language has them." }),
    cover: Path.optional().meta({
      doc: "A PNG or JPEG file, for an EPUB. It is copied into the book. `none` removes it.",
    }),
    front_matter: Text.optional().meta({
      doc: "Markdown for before the first chapter. Each heading opens a page. `none` clears it.",
    }),
    back_matter: Text.optional().meta({ doc: "The same, for after the last." }),
  }),
  output: ExportedBook,
  run: async (input, { library }: BooksContext) =>
    (await import("../export/index.ts")).exportManuscript(library, input),
});

export const libraryTools: Tool<BooksContext>[] = [
  createBookProject,
  loadBookProject,
  loadLastBookProject,
  listBooks,
  importManuscriptTool,
  exportManuscriptTool,
];
