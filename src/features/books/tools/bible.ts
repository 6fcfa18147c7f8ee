import * as z from "zod";
import { listPage } from "../../../context/pages.ts";
import { InputError } from "../../../lib/errors.ts";
import { findQuotation } from "../../../lib/text/quotation.ts";
import { Cursor, limitedList, Name, Query, Text } from "../../../tool/arguments.ts";
import { defineTool, type Tool } from "../../../tool/define.ts";
import { checkContinuity } from "../bible/continuity.ts";
import { saveEntry } from "../bible/entries.ts";
import { type FactInput, recordFact } from "../bible/facts.ts";
import { recordLearning } from "../bible/knowledge.ts";
import { findMentions } from "../bible/mentions.ts";
import { BIBLE_SECTIONS, readBible } from "../bible/reading.ts";
import type { BooksContext } from "../context.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import { ENTRY_KINDS, type Fact } from "../folder/formats.ts";
import { readChapters } from "../pipeline/read-through.ts";
import { PAGE_TOKENS, warnOfFaults } from "../pipeline/status.ts";
import { BiblePage, ContinuityPage, Mentions, ReadingResult, RecordedFact, SavedCharacter } from "../results/bible.ts";
import { StyleReport } from "../results/style.ts";
import { checkStyle } from "../style/report.ts";
import { inBook, ofChapter, step } from "./shared.ts";

function parseStatus(word: string | undefined): Fact["status"] {
  const status = word?.toLowerCase().replace(/^(?:paid.?off|pay.?off|done|closed|resolved)$/, "paid");
  if (status === undefined || status === "open" || status === "paid" || status === "dropped") return status;
  throw new InputError("status must be one of open, paid, dropped.");
}

type Recording = Omit<FactInput, "fact" | "status"> & Partial<Record<"fact" | "status" | "learns", string | undefined>>;

function record(book: Book, chapter: Chapter, { fact, learns, status, ...input }: Recording): Fact {
  if (learns) return recordLearning(book, chapter, learns, { by: input.known_by ?? [], quote: input.quote });
  if (!fact) throw new InputError("fact is required.", { next: "Pass it, or learns with the id of one." });
  return recordFact(book, chapter, { ...input, fact, status: parseStatus(status) });
}

const addCharacter = defineTool({
  name: "add_character",
  description: "Add a character, place, thing or group, or update what you name.",
  effect: "write",
  input: z.object({
    ...inBook,
    name: Name.meta({ doc: "Its name." }),
    kind: z.enum(ENTRY_KINDS).optional().meta({ doc: "What it is. By default, a character." }),
    description: Text.optional().meta({ doc: "Who they are." }),
    aliases: limitedList(Name).optional().meta({ doc: "Their other names." }),
    voice: Text.optional().meta({ doc: "How they speak." }),
    secret: Text.optional().describe("A twist, kept from the writer until chapter secret_until."),
    secret_until: Name.optional().meta({
      doc: "The chapter in which it comes out. Without one, the writer is never told.",
    }),
  }),
  output: SavedCharacter,
  run: async (input, { library }: BooksContext) =>
    library.write(input.book, (book): SavedCharacter => ({ name: input.name, created: saveEntry(book, input) })),
});

export const getBible = defineTool({
  name: "get_bible",
  description: "Read the plan, cast, facts or timeline, or what holds of someone and what they know.",
  effect: "read",
  input: z.object({
    ...inBook,
    section: z.enum(BIBLE_SECTIONS).optional().meta({ doc: "Read only this part." }),
    about: Name.optional().meta({
      doc: "Only what is about this character, place, thing or group, and what they know.",
    }),
    as_of: Name.optional().describe("A chapter."),
    cursor: Cursor.optional(),
  }),
  output: BiblePage,
  run: async (input, { library }: BooksContext) => library.read(input.book, (book) => readBible(book, input)),
});

export const recordFactTool = defineTool({
  name: "record_fact",
  description: "Record what a chapter establishes, for all later ones.",
  effect: "write",
  input: z.object({
    ...ofChapter,
    fact: Text.optional().meta({ doc: "What is so, in one sentence. It is required, except with `learns`." }),
    quote: Query.optional().meta({
      doc: "The words of the chapter that establish it. `check_continuity` notices if they are edited away.",
    }),
    about: limitedList(Name).optional().meta({ doc: "Who or what it is about." }),
    secret: z.boolean().optional().meta({ doc: "Tells the writer not to reveal it." }),
    replaces: Name.optional().describe("Id of a fact that stops holding here."),
    status: Name.optional().describe("open for a set-up, paid for its pay-off, dropped to withdraw."),
    known_by: limitedList(Name)
      .optional()
      .meta({ doc: "Who knows it, or with `learns` who learns it. Without it, nobody is said not to know." }),
    learns: Name.optional().describe("Id of a fact that known_by learn here."),
    time: Name.optional().describe('A date or "day 12", and any label.'),
  }),
  output: RecordedFact,
  run: async (input, { library }: BooksContext) =>
    library.write(input.book, (book): RecordedFact => {
      const chapter = book.chapter(input.chapter);
      const { id, known_by } = record(book, chapter, input);
      const isAbsent = input.quote && chapter.hasText && !findQuotation(chapter.draft.text, input.quote);
      const warnings = [
        isAbsent && `The quotation is not in ${chapter.name}.`,
        input.learns &&
          !known_by &&
          "The fact has no known_by, so nobody is said not to know it before. Record it again with known_by.",
      ];
      return {
        id,
        chapter: chapter.label,
        warning: warnings.filter(Boolean).join(" ") || undefined,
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

const readChapterTool = defineTool({
  name: "read_chapter",
  description: 'Have a model read a chapter, or "all", into the bible.',
  effect: "write",
  isOpenWorld: true,
  input: z.object({
    ...ofChapter,
    confirm: z
      .boolean()
      .optional()
      .meta({ doc: 'With `chapter="all"`, read the book. Without it, the call only estimates the tokens.' }),
    ...step,
  }),
  output: ReadingResult,
  run: (input, context: BooksContext, call) => readChapters(context, input, call),
});

export const findMentionsTool = defineTool({
  name: "find_mentions",
  description: "Where a name first and last appears, and how often in each chapter.",
  effect: "read",
  input: z.object({
    ...inBook,
    name: Name.meta({ doc: "A name or an alias. It need not be in the bible." }),
    cursor: Cursor.optional(),
  }),
  output: Mentions,
  run: async ({ book, name, cursor }, { library }: BooksContext) =>
    library.read(book, (opened) => findMentions(opened, name, cursor)),
});

export const checkStyleTool = defineTool({
  name: "check_style",
  description: "Report pet words, repeats, echoes, sentence lengths, dialogue and drift.",
  effect: "read",
  input: z.object({
    ...inBook,
    chapter: Name.optional().meta({ doc: "Only this chapter. By default, the book." }),
    cursor: Cursor.optional(),
  }),
  output: StyleReport,
  run: async ({ book, chapter = "all", cursor }, { library }: BooksContext) =>
    library.read(book, (opened) =>
      checkStyle(opened, chapter.toLowerCase() === "all" ? undefined : opened.chapter(chapter), cursor),
    ),
});

export const bibleTools: Tool<BooksContext>[] = [
  addCharacter,
  getBible,
  recordFactTool,
  checkContinuityTool,
  readChapterTool,
  findMentionsTool,
  checkStyleTool,
];
