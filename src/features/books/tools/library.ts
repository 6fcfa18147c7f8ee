import * as z from "zod";
import { listPage } from "../../../context/pages.ts";
import { explain } from "../../../lib/errors.ts";
import { Cursor, limitedList, Name, Path } from "../../../tool/arguments.ts";
import { type Answer, defineTool, type Tool } from "../../../tool/define.ts";
import type { BooksContext } from "../context.ts";
import type { Book } from "../folder/book.ts";
import { Folder } from "../folder/folder.ts";
import { MANIFEST } from "../folder/formats.ts";
import { nextInBook, PAGE_TOKENS, wordsOfBook } from "../pipeline/status.ts";
import { findAgent } from "../templates.ts";
import { inBook } from "./shared.ts";

const MAX_NAMED_FILES = 200;

function describe(book: Book, adopted?: string[]): Answer {
  const { name, folder, manifest, chapters } = book;
  const unread = adopted &&
    adopted.length + chapters.length > 0 && {
      adopted: true,
      not_understood: adopted.slice(0, MAX_NAMED_FILES),
      omitted: Math.max(0, adopted.length - MAX_NAMED_FILES) || undefined,
    };
  return { book: name, title: manifest.title, path: folder.path, chapters: chapters.length, ...unread };
}

/** A chapter's broken file must not keep the book from loading. */
function loaded(book: Book, adopted: string[] | undefined): Answer {
  try {
    return { ...describe(book, adopted), ...nextInBook(book) };
  } catch (error) {
    return { ...describe(book, adopted), warning: explain(error) };
  }
}

export const libraryTools: Tool<BooksContext>[] = [
  defineTool({
    name: "create_book_project",
    description: "Create a book's folder, or update what you name.",
    effect: "write",
    input: z.object({
      project_name: Name,
      book_title: Name,
      third_agents: limitedList(Name)
        .optional()
        .describe("Passes after the editor: comedy, pacing, continuity, dialogue, line."),
      author: Name.optional(),
      language: Name.optional(),
    }),
    run: async ({ project_name, book_title, third_agents, author, language }, { library }: BooksContext) => {
      const path = library.pathFor(project_name);
      const agents = third_agents?.map((name) => findAgent(new Folder(path), name).name);
      return library.load(path, (book, adopted) => {
        const { manifest } = book;
        Object.assign(manifest, {
          title: book_title,
          third_agents: [...new Set(agents ?? manifest.third_agents)],
          author: author ?? manifest.author,
          language: language ?? manifest.language,
        });
        return { ...loaded(book, adopted), created: !book.folder.has(MANIFEST) };
      });
    },
  }),
  defineTool({
    name: "load_book_project",
    description: "Make a book's folder, or a Storywright folder, the default book.",
    effect: "write",
    paths: ["path"],
    input: z.object({ path: Path.trim() }),
    run: async ({ path }, { library }: BooksContext) => library.load(library.find(path), loaded),
  }),
  defineTool({
    name: "load_last_book_project",
    description: "Load the book that was last used.",
    effect: "write",
    input: z.object({}),
    run: async (_input, { library }: BooksContext) => library.load(library.findLast(), loaded),
  }),
  defineTool({
    name: "list_books",
    description: "List books.",
    effect: "read",
    input: z.object({ cursor: Cursor.optional() }),
    run: async ({ cursor }, { library }: BooksContext) => {
      const rows: Answer[] = [];
      for (const path of library.paths()) {
        const row = library.read(path, (book) => ({ ...describe(book), words: wordsOfBook(book) }));
        rows.push(await row.catch((error: unknown) => ({ book: library.nameBook(path), path, error: explain(error) })));
      }
      return listPage(rows, { cursor, maxTokens: PAGE_TOKENS }, (books) => ({ books }));
    },
  }),
  defineTool({
    name: "import_manuscript",
    description: "Make a book of a text, Markdown, DOCX or EPUB file, or a folder of chapters.",
    effect: "write",
    paths: ["path"],
    input: z.object({
      ...inBook,
      path: Path,
      project_name: Name.optional(),
      encoding: Name.optional(),
      dry_run: z.boolean().default(false).describe("Only show the split."),
      update: z.boolean().default(false).describe("Merge a later file into the book."),
    }),
    run: async (input, { library }: BooksContext) =>
      (await import("../importers/index.ts")).importManuscript(library, input),
  }),
  defineTool({
    name: "export_manuscript",
    description: "Write the approved chapters as one file.",
    effect: "write",
    input: z.object({
      ...inBook,
      format: z.enum(["md", "epub", "docx"]).default("md"),
      include_drafts: z.boolean().default(false),
    }),
    run: async ({ book, format, include_drafts }, { library }: BooksContext) =>
      (await import("../export/index.ts")).exportManuscript(library, book, format, include_drafts),
  }),
];
