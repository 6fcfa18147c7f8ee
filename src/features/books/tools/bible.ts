import * as z from "zod";
import { listPage } from "../../../context/pages.ts";
import { InputError } from "../../../lib/errors.ts";
import { findQuotation } from "../../../lib/text/quotation.ts";
import { Cursor, limitedList, Name, Query, Text } from "../../../tool/arguments.ts";
import { defineTool, type Tool } from "../../../tool/define.ts";
import { saveCharacter } from "../bible/characters.ts";
import { checkContinuity } from "../bible/continuity.ts";
import { recordFact } from "../bible/facts.ts";
import { BIBLE_SECTIONS, readBible } from "../bible/reading.ts";
import type { BooksContext } from "../context.ts";
import type { Fact } from "../folder/formats.ts";
import { PAGE_TOKENS, warnOfFaults } from "../pipeline/status.ts";
import { BiblePage, ContinuityPage, RecordedFact, SavedCharacter } from "../results/bible.ts";
import { inBook, ofChapter } from "./shared.ts";

function parseStatus(word: string | undefined): Fact["status"] {
  const status = word?.toLowerCase().replace(/^(?:paid.?off|pay.?off|done|closed|resolved)$/, "paid");
  if (status === undefined || status === "open" || status === "paid" || status === "dropped") return status;
  throw new InputError("status must be one of open, paid, dropped.");
}

const addCharacter = defineTool({
  name: "add_character",
  description: "Add a character, or update what you name.",
  effect: "write",
  input: z.object({
    ...inBook,
    name: Name.meta({ doc: "The character's name." }),
    description: Text.optional().meta({ doc: "Who they are." }),
    aliases: limitedList(Name).optional().meta({ doc: "Their other names." }),
    voice: Text.optional().meta({ doc: "How they speak." }),
  }),
  output: SavedCharacter,
  run: async (input, { library }: BooksContext) =>
    library.write(input.book, (book): SavedCharacter => ({ name: input.name, created: saveCharacter(book, input) })),
});

export const getBible = defineTool({
  name: "get_bible",
  description: "Read the plan, the characters and the current facts.",
  effect: "read",
  input: z.object({
    ...inBook,
    section: z.enum(BIBLE_SECTIONS).optional().meta({ doc: "Read only this part." }),
    cursor: Cursor.optional(),
  }),
  output: BiblePage,
  run: async ({ book, section, cursor }, { library }: BooksContext) =>
    library.read(book, (opened) => readBible(opened, section, cursor)),
});

const recordFactTool = defineTool({
  name: "record_fact",
  description: "Record what a chapter establishes, for all later ones.",
  effect: "write",
  input: z.object({
    ...ofChapter,
    fact: Text.meta({ doc: "What is so, in one sentence." }),
    quote: Query.optional().meta({
      doc: "The words of the chapter that establish it. `check_continuity` notices if they are edited away.",
    }),
    about: limitedList(Name).optional().meta({ doc: "Who or what it is about." }),
    secret: z.boolean().optional().meta({ doc: "Tells the writer not to reveal it." }),
    replaces: Name.optional().describe("Id of a fact that stops holding here."),
    status: Name.optional().describe("open for a set-up, paid for its pay-off, dropped to withdraw."),
  }),
  output: RecordedFact,
  run: async (input, { library }: BooksContext) =>
    library.write(input.book, (book): RecordedFact => {
      const chapter = book.chapter(input.chapter);
      const { id } = recordFact(book, chapter, { ...input, status: parseStatus(input.status) });
      const isAbsent = input.quote && chapter.hasText && !findQuotation(chapter.draft.text, input.quote);
      return {
        id,
        chapter: chapter.label,
        warning: isAbsent ? `The quotation is not in ${chapter.name}.` : undefined,
      };
    }),
});

export const checkContinuityTool = defineTool({
  name: "check_continuity",
  description: "Find facts edited away and their ripples, misspelled names and open set-ups.",
  effect: "read",
  input: z.object({
    ...inBook,
    chapter: Name.optional().meta({ doc: "Check only this chapter, and what its facts touch in later ones." }),
    cursor: Cursor.optional(),
  }),
  output: ContinuityPage,
  run: async ({ book, chapter, cursor }, { library }: BooksContext) =>
    library.read(book, (opened) => {
      const all = checkContinuity(opened, chapter ? opened.chapter(chapter) : undefined);
      const counts: Record<string, number> = {};
      for (const { kind } of all) counts[kind] = (counts[kind] ?? 0) + 1;
      return listPage(
        all,
        { cursor, maxTokens: PAGE_TOKENS / 2 },
        (findings): ContinuityPage => ({ findings, counts, warning: warnOfFaults(opened) }),
      );
    }),
});

export const bibleTools: Tool<BooksContext>[] = [addCharacter, getBible, recordFactTool, checkContinuityTool];
