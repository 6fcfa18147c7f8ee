import * as z from "zod";
import { listPage } from "../../../context/pages.ts";
import { InputError } from "../../../lib/errors.ts";
import { findQuotation } from "../../../lib/text/quotation.ts";
import { Cursor, limitedList, Name, Query, Text } from "../../../tool/arguments.ts";
import { defineTool, type Tool } from "../../../tool/define.ts";
import { saveCharacter } from "../bible/characters.ts";
import { checkContinuity } from "../bible/continuity.ts";
import { recordFact } from "../bible/facts.ts";
import { BIBLE_SECTIONS, readBible } from "../chapters/reading.ts";
import type { BooksContext } from "../context.ts";
import type { Fact } from "../folder/formats.ts";
import { PAGE_TOKENS } from "../pipeline/status.ts";
import { inBook, ofChapter } from "./shared.ts";

function parseStatus(word: string | undefined): Fact["status"] {
  const status = word?.toLowerCase().replace(/^(?:paid.?off|pay.?off|done|closed|resolved)$/, "paid");
  if (status === undefined || status === "open" || status === "paid" || status === "dropped") return status;
  throw new InputError("status must be one of open, paid, dropped.");
}

export const bibleTools: Tool<BooksContext>[] = [
  defineTool({
    name: "add_character",
    description: "Add a character, or update what you name.",
    effect: "write",
    input: z.object({
      ...inBook,
      name: Name,
      description: Text.optional(),
      aliases: limitedList(Name).optional(),
      voice: Text.optional(),
    }),
    run: async (input, { library }: BooksContext) =>
      library.write(input.book, (book) => ({ name: input.name, created: saveCharacter(book, input) })),
  }),
  defineTool({
    name: "get_bible",
    description: "Read the plan, the characters and the current facts.",
    effect: "read",
    input: z.object({ ...inBook, section: z.enum(BIBLE_SECTIONS).optional(), cursor: Cursor.optional() }),
    run: async ({ book, section, cursor }, { library }: BooksContext) =>
      library.read(book, (opened) => readBible(opened, section, cursor)),
  }),
  defineTool({
    name: "record_fact",
    description: "Record what a chapter establishes, for all later ones.",
    effect: "write",
    input: z.object({
      ...ofChapter,
      fact: Text,
      quote: Query.optional(),
      about: limitedList(Name).optional(),
      secret: z.boolean().optional(),
      replaces: Name.optional().describe("Id of a fact that stops holding here."),
      status: Name.optional().describe("open for a set-up, paid for its pay-off, dropped to withdraw."),
    }),
    run: async (input, { library }: BooksContext) =>
      library.write(input.book, (book) => {
        const chapter = book.chapter(input.chapter);
        const { id } = recordFact(book, chapter, { ...input, status: parseStatus(input.status) });
        const isAbsent = input.quote && chapter.hasText && !findQuotation(chapter.draft.text, input.quote);
        return {
          id,
          chapter: chapter.label,
          warning: isAbsent ? `The quotation is not in ${chapter.name}.` : undefined,
        };
      }),
  }),
  defineTool({
    name: "check_continuity",
    description: "Find facts edited away and their ripples, misspelled names and open set-ups.",
    effect: "read",
    input: z.object({ ...inBook, chapter: Name.optional(), cursor: Cursor.optional() }),
    run: async ({ book, chapter, cursor }, { library }: BooksContext) =>
      library.read(book, (opened) => {
        const all = checkContinuity(opened, chapter ? opened.chapter(chapter) : undefined);
        const counts: Record<string, number> = {};
        for (const { kind } of all) counts[kind] = (counts[kind] ?? 0) + 1;
        return listPage(all, { cursor, maxTokens: PAGE_TOKENS / 2 }, (findings) => ({ findings, counts }));
      }),
  }),
];
