import { listPage } from "../../../context/pages.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, wordsIn } from "../folder/chapter.ts";
import { PHASES, type Phase } from "../folder/formats.ts";
import type { PipelineStatus } from "../results/pipeline.ts";
import type { ChapterRow, Next, Strays } from "../results/shared.ts";
import { assessChapter, openFindings } from "./stage.ts";

export const PAGE_TOKENS = 16_000;

export function nextPhase({ manifest: { planned } }: Book): Phase | undefined {
  return PHASES[planned ? PHASES.indexOf(planned) + 1 : 0];
}

const findFault = ({ fault }: Chapter): string | undefined => fault?.message;

/** For an answer about the whole book. */
export function warnOfFaults(book: Book): string | undefined {
  const faults = book.chapters.flatMap((chapter) => findFault(chapter) ?? []).slice(0, 3);
  return faults.length > 0 ? `${faults.join(" ")} Until then, the text that was last seen is used.` : undefined;
}

export function reportStrays(book: Book): Strays {
  const files = book.strayDrafts();
  const strays = "These files in manuscript belong to no chapter. add_chapter adopts the one with the next number.";
  const warning = [warnOfFaults(book), files.length > 0 && strays].filter(Boolean).join(" ");
  return { stray_files: files.length > 0 ? files : undefined, warning: warning || undefined };
}

/** What to do next in the book as a whole. Chapters go in order, since each is written from those before it. */
export function nextInBook(book: Book): Next {
  const phase = nextPhase(book);
  const isBegun = book.chapters.some((chapter) => findFault(chapter) || chapter.hasText || chapter.record.started);
  if (phase && !isBegun && (book.manifest.planned || book.chapters.length === 0)) {
    return { next_tool: "plan_book", next_arguments: { book: book.name, phase } };
  }
  if (book.chapters.length === 0)
    return { next_tool: null, note: "The book has no chapters. Call add_chapter, or plan_book with phase outline." };
  for (const chapter of book.chapters) {
    const unreadable = findFault(chapter);
    if (unreadable) return { next_tool: null, note: unreadable };
    const { stage, ...next } = assessChapter(book, chapter);
    if (stage !== "approved") return { ...next, note: next.note && `${chapter.name}: ${next.note}` };
  }
  return { next_tool: null, note: "Every chapter is approved. export_manuscript writes the book." };
}

export function chapterRow(book: Book, chapter: Chapter): ChapterRow {
  const note = findFault(chapter);
  if (note)
    return {
      chapter: chapter.label,
      title: chapter.plan.title,
      stage: chapter.approval ? "edited" : "drafted",
      words: 0,
      next_tool: null,
      note,
    };
  const { stage, ...next } = assessChapter(book, chapter);
  const { title, target_words, locked } = chapter.plan;
  const approval = chapter.isApproved ? chapter.approval : undefined;
  return {
    chapter: chapter.label,
    title,
    stage,
    words: wordsIn(chapter.draft),
    target_words,
    locked,
    forced: approval?.forced,
    minor_edit: approval?.how === "minor_edit" || undefined,
    open_suggestions:
      book.suggestions.filter(({ status, chapter_id }) => status === "open" && chapter_id === chapter.plan.id).length ||
      undefined,
    open_findings: openFindings(chapter).length || undefined,
    ...next,
  };
}

export const wordsOfBook = (book: Book): number =>
  book.chapters.reduce((sum, chapter) => sum + (findFault(chapter) ? 0 : wordsIn(chapter.draft)), 0);

export function pipelineStatus(book: Book, cursor: string | undefined): PipelineStatus {
  const { title, third_agents } = book.manifest;
  const head: Omit<PipelineStatus, "chapters"> = {
    book: book.name,
    title,
    third_agents,
    words: wordsOfBook(book),
    ...nextInBook(book),
    ...reportStrays(book),
  };
  const rows = book.chapters.map((chapter) => chapterRow(book, chapter));
  return listPage(rows, { cursor, maxTokens: PAGE_TOKENS }, (chapters): PipelineStatus => ({ ...head, chapters }));
}
