import { InputError } from "../../../lib/errors.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import type { Resource, Tool } from "../../../tool/define.ts";
import { checkContinuity } from "../bible/continuity.ts";
import { listEntries } from "../bible/entries.ts";
import { factsInForce } from "../bible/facts.ts";
import type { BooksContext } from "../context.ts";
import type { Book } from "../folder/book.ts";
import { wordsIn } from "../folder/chapter.ts";
import { PHASES } from "../folder/formats.ts";
import { entryLine, factLine, formatHeading } from "../pipeline/briefing.ts";
import { assessChapter } from "../pipeline/stage.ts";
import { PAGE_TOKENS } from "../pipeline/status.ts";
import { bibleTools } from "./bible.ts";
import { chapterTools } from "./chapters.ts";
import { libraryTools } from "./library.ts";
import { pipelineTools } from "./pipeline.ts";
import { revisionTools } from "./revision.ts";

export const bookTools: Tool<BooksContext>[] = [
  ...libraryTools,
  ...pipelineTools,
  ...chapterTools,
  ...revisionTools,
  ...bibleTools,
];

const VIEWS = new Map<string, (book: Book) => string[]>(
  Object.entries({
    status: (book: Book) =>
      book.chapters.map((chapter) => {
        const { stage, next_tool, note } = assessChapter(book, chapter);
        return `- ${formatHeading(chapter)}: ${stage}, ${wordsIn(chapter.draft)} words. ${next_tool ? `Next: ${next_tool}.` : (note ?? "")}`;
      }),
    bible: (book: Book) =>
      PHASES.flatMap((phase) => (book.bible(phase) ? `## ${phase}\n\n${book.bible(phase)}\n` : [])),
    characters: (book: Book) => listEntries(book).map((character) => `- ${entryLine(character).replaceAll("\n", " ")}`),
    continuity: (book: Book) => [
      ...factsInForce(book).map((established) => `- ${factLine(established)}`),
      ...checkContinuity(book, undefined).map(
        ({ kind, chapter, message }) => `- **${kind}** in ${chapter}: ${message}`,
      ),
    ],
    chapters: (book: Book) =>
      book.chapters.map((chapter) => `- ${formatHeading(chapter)}. ${chapter.plan.synopsis ?? ""}`),
  }),
);

export const bookResource: Resource<BooksContext> = {
  name: "book",
  description: "The loaded book's status, bible, characters, continuity or chapters.",
  uriTemplate: "storywright://project/{id}",
  list: async () => [...VIEWS.keys()].map((id) => ({ id, title: `Book: ${id}` })),
  read: async (id, { library }) => {
    const view = VIEWS.get(id);
    if (!view) throw new InputError(`There is no resource "${id}".`, { next: `Use ${[...VIEWS.keys()].join(", ")}.` });
    return library.read(undefined, (book) =>
      shorten(`# ${book.manifest.title}: ${id}\n\n${view(book).join("\n") || "Nothing yet."}\n`, PAGE_TOKENS),
    );
  },
};
