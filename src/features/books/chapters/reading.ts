import { pack } from "../../../context/pack.ts";
import { textPage } from "../../../context/pages.ts";
import { countJsonTokens } from "../../../lib/text/tokens.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, NO_TEXT, wordsIn } from "../folder/chapter.ts";
import type { Version } from "../folder/formats.ts";
import { assessChapter } from "../pipeline/stage.ts";
import { PAGE_TOKENS } from "../pipeline/status.ts";
import type { ChapterDiff, ChapterText, ShownReview, ShownVersion } from "../results/chapters.ts";
import { isDismissed, listFindings } from "../revision/dismissals.ts";
import { showKept } from "../revision/kept.ts";
import { listScenes } from "../revision/passage.ts";
import { changedWords, differences, differencesText } from "./differences.ts";
import { findVersion } from "./editing.ts";

const HISTORY_TOKENS = 2500;

/** The latest that fit, oldest first. */
function takeLatest<Item>(items: Item[], maxTokens: number): Item[] {
  return pack(items.toReversed(), maxTokens, countJsonTokens).kept.reverse();
}

export function readChapter(
  book: Book,
  chapter: Chapter,
  typed: string | undefined,
  cursor: string | undefined,
): ChapterText {
  chapter.keepDraft();
  const { record, plan, approval } = chapter;
  const prose = typed ? chapter.prose(findVersion(chapter, typed).version) : chapter.draft;
  const versions = record.versions.map(
    (version, index): ShownVersion => ({
      number: index + 1,
      ...version,
      approved: version.version === approval?.version || undefined,
    }),
  );
  const reviews = record.reviews.map((whole): ShownReview => {
    const { facts: _, liked: __, report, ...review } = whole;
    const findings = listFindings(chapter, whole).map((found) => {
      const { reviewer: _, ...finding } = found;
      return { ...finding, dismissed: isDismissed(chapter, found) || undefined };
    });
    return {
      ...review,
      findings: pack(findings, HISTORY_TOKENS - 200, countJsonTokens).kept,
      report: `history/reports/${report}.md`,
    };
  });
  const history: Pick<ChapterText, "versions" | "reviews" | "approval" | "kept"> = cursor
    ? {}
    : {
        versions: takeLatest(versions, HISTORY_TOKENS),
        reviews: takeLatest(reviews, HISTORY_TOKENS),
        approval,
        kept: omitEmpty(showKept(book, chapter)),
      };
  const head: Omit<ChapterText, "text"> = {
    chapter: chapter.label,
    title: plan.title,
    stage: assessChapter(book, chapter).stage,
    version: prose.version,
    words: wordsIn(prose),
    scenes: listScenes(prose.text).length,
    path: book.folder.absolute(chapter.draftPath),
  };
  const omitted = {
    versions: versions.length - (history.versions ?? versions).length,
    reviews: reviews.length - (history.reviews ?? reviews).length,
  };
  return textPage(
    prose.text,
    cursor,
    PAGE_TOKENS,
    (text, next_cursor): ChapterText => ({
      ...head,
      text,
      ...history,
      omitted: omitted.versions + omitted.reviews > 0 ? omitted : undefined,
      next_cursor,
    }),
  );
}

export interface Comparing {
  from?: string | undefined;
  to?: string | undefined;
}

/** By default the draft, and the text that it took the place of. What was only set beside a draft is never that. */
export function chooseVersions(chapter: Chapter, { from, to }: Comparing): { before?: Version; version: string } {
  chapter.keepDraft();
  const after = to ? findVersion(chapter, to) : undefined;
  const version = after?.version ?? chapter.draft.version;
  const { versions } = chapter.record;
  const earlier = (after ? versions.slice(0, versions.indexOf(after)) : versions).findLast(
    (other) => !other.beside && other.version !== version,
  );
  return { before: from ? findVersion(chapter, from) : earlier, version };
}

export function diffChapter(
  chapter: Chapter,
  { cursor, ...named }: Comparing & { cursor?: string | undefined },
): ChapterDiff {
  const { before, version } = chooseVersions(chapter, named);
  if (!before)
    return {
      chapter: chapter.label,
      diff: "",
      note: version === NO_TEXT ? "It has no text yet." : "It has no earlier version.",
    };
  const parts = differences(chapter.prose(before.version).text, chapter.prose(version).text);
  const head: Omit<ChapterDiff, "diff"> = {
    chapter: chapter.label,
    from: before.version,
    to: version,
    changed_words: changedWords(parts),
  };
  return textPage(
    differencesText(parts),
    cursor,
    PAGE_TOKENS,
    (diff, next_cursor): ChapterDiff => ({ ...head, diff, next_cursor }),
  );
}
