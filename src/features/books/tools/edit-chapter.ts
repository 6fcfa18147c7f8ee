import * as z from "zod";
import { pack } from "../../../context/pack.ts";
import { listPage } from "../../../context/pages.ts";
import { InputError } from "../../../lib/errors.ts";
import { countJsonTokens } from "../../../lib/text/tokens.ts";
import { Name, Query, Text, Verbatim } from "../../../tool/arguments.ts";
import { defineTool } from "../../../tool/define.ts";
import { checkTime } from "../bible/story-time.ts";
import { listSentenceChanges, replaceInBook, replaceInChapter, restore } from "../chapters/editing.ts";
import { mergeWithNext, placeChapter, removeChapter, splitChapter } from "../chapters/restructure.ts";
import type { BooksContext } from "../context.ts";
import type { Book } from "../folder/book.ts";
import { plannedBrief, readBrief } from "../pipeline/briefing.ts";
import { assessChapter } from "../pipeline/stage.ts";
import { chapterRow } from "../pipeline/status.ts";
import { type EditedChapter, type EditReport, EditResult, type RemovedChapter } from "../results/chapters.ts";
import { type Renamed, rename } from "../revision/rename.ts";
import { withUndo } from "../revision/snapshots.ts";
import { ofChapter, plan } from "./shared.ts";

const LIST_TOKENS = 6000;

const Edit = z.object({
  ...ofChapter,
  find: Text.optional().describe('Whole words, everywhere in the chapter. chapter may be "all".'),
  replace: Verbatim.optional().meta({ doc: "What to put in place of `find`. An empty text deletes the words." }),
  rename: z.boolean().optional().describe("find is a name: also its plurals and capitals, and the plan."),
  dry_run: z.boolean().optional().meta({ doc: "Change nothing, and show each change in its sentence." }),
  restore: Name.optional().describe('A version, "previous" or "approved".'),
  title: Name.optional().meta({ doc: "The chapter's new title, or with `split_at` that of the new chapter." }),
  ...plan,
  locked: z.boolean().optional().meta({ doc: "Whether to keep the writer from changing it." }),
  remove: z.boolean().optional().meta({ doc: "Take it out of the book. Its files are kept." }),
  split_at: Query.optional().describe("The words, or line, that open a new chapter."),
  merge_next: z.boolean().optional().meta({ doc: "Join the next chapter to the end of this one." }),
});

type Edit = z.output<typeof Edit>;

function reportDoubts(renamed: Renamed | undefined): EditReport {
  if (!renamed) return {};
  const { kept, omitted } = pack(renamed.doubtful, LIST_TOKENS, countJsonTokens);
  return { doubtful: kept, omitted_doubtful: omitted || undefined };
}

function editAll(book: Book, find: string, replace: string, isRename: boolean | undefined): EditResult {
  const renamed = isRename ? rename(book, undefined, find, replace) : undefined;
  const rows = Array.from(renamed?.counts ?? replaceInBook(book, find, replace), ([chapter, replaced]) => ({
    chapter: chapter.label,
    replaced,
    stage: assessChapter(book, chapter).stage,
  }));
  const { chapters, omitted } = listPage(rows, { maxTokens: LIST_TOKENS }, (chapters) => ({ chapters }));
  return { chapters, omitted, ...reportDoubts(renamed) };
}

function edit(book: Book, input: Edit): EditResult {
  const { find, replace, title, synopsis, target_words, pov, locked, position, time, plant } = input;
  const changes = Object.entries({ title, synopsis, target_words, pov, locked, time, plant }).filter(
    ([, value]) => value !== undefined,
  );
  const actions = (["find", "restore", "remove", "split_at", "merge_next"] as const).filter((name) => input[name]);
  if (actions.length > 1)
    throw new InputError(`${actions.join(" and ")} cannot be done in one call.`, { next: "Make a call for each." });
  if (find ? replace === undefined : replace || input.rename)
    throw new InputError("find and replace go together.", { next: 'To delete the words, pass replace="".' });
  if (actions.length + changes.length === 0 && !position)
    throw new InputError("Nothing to change was given.", {
      next: "Pass find and replace, restore, or another argument.",
    });
  if (input.chapter.toLowerCase() === "all") {
    if (!find || changes.length > 0 || position) throw new InputError('chapter="all" takes only find and replace.');
    return editAll(book, find, replace ?? "", input.rename);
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
  const renamed = find && input.rename ? rename(book, chapter, find, replace ?? "") : undefined;
  const replaced = renamed
    ? (renamed.counts.get(chapter) ?? 0)
    : find
      ? replaceInChapter(chapter, find, replace ?? "")
      : undefined;
  if (input.restore) restore(chapter, input.restore);
  if (input.merge_next) mergeWithNext(book, chapter);
  // With a split, the title is the new chapter's.
  const second = input.split_at ? splitChapter(book, chapter, input.split_at, title) : undefined;
  book.keepReplaced(`${chapter.plan.title} synopsis`, chapter.plan.synopsis, synopsis);
  const isOverridden = (synopsis ?? pov ?? target_words ?? plant) && readBrief(book, chapter) !== plannedBrief(chapter);
  Object.assign(chapter.plan, Object.fromEntries(changes.filter(([name]) => !second || name !== "title")));
  if (time) chapter.plan.time = checkTime(time);
  if (position) placeChapter(book, chapter, position);
  else if (title) book.arrange([...book.chapters]);
  return {
    ...chapterRow(book, chapter),
    replaced,
    ...reportDoubts(renamed),
    version: chapter.draft.version,
    new_chapter: second && chapterRow(book, second),
    warning: isOverridden ? `The writer follows ${chapter.briefPath}, which was edited by hand.` : undefined,
  } satisfies EditedChapter;
}

/** Makes the edit in memory, to tell what it would do. */
function preview(book: Book, input: Edit): EditResult {
  const before = book.chapters.map((chapter) => ({ chapter, label: chapter.label, text: chapter.draft.text }));
  const result = edit(book, input);
  const all = before.flatMap(({ chapter, label, text }) =>
    listSentenceChanges(text, chapter.draft.text).map((change) => ({ chapter: label, ...change })),
  );
  const { kept, omitted } = pack(all, LIST_TOKENS, countJsonTokens);
  return { ...result, dry_run: true, changes: kept, omitted_changes: omitted || undefined };
}

function editWithUndo(book: Book, input: Edit): EditResult {
  const isWhole = input.chapter.toLowerCase() === "all";
  if (!(isWhole || input.remove || input.split_at || input.merge_next || input.position)) return edit(book, input);
  // Across the book, the bible changes too.
  return withUndo(book, input.rename ? "rename" : "edit", () => edit(book, input), isWhole ? 0 : input.remove ? 1 : 2);
}

export const editChapter = defineTool({
  name: "edit_chapter",
  description: "Change a chapter's text, plan or place. Every version is kept.",
  effect: "destructive",
  input: Edit,
  output: EditResult,
  run: async (input, { library }: BooksContext) =>
    input.dry_run
      ? library.read(input.book, (book) => preview(book, input))
      : library.write(input.book, (book) => editWithUndo(book, input)),
});
