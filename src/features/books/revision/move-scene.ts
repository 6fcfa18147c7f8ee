import { InputError } from "../../../lib/errors.ts";
import { findQuotation, lineAt, type Span, sentenceAt } from "../../../lib/text/quotation.ts";
import { stated } from "../bible/continuity.ts";
import { listNames, mentionFinder } from "../bible/entries.ts";
import { listFacts } from "../bible/facts.ts";
import { describeWhole, RippleFinder } from "../bible/ripples.ts";
import { applyEdits, type Edit, shiftSpan, sliceSpan } from "../chapters/alignment.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { Fact, Learning, Manifest } from "../folder/formats.ts";
import { SCENE_BREAK } from "../importers/blocks.ts";
import { assessChapter } from "../pipeline/stage.ts";
import type { EarlyMention, MovedScene } from "../results/revision.ts";
import { locateMarks, moveMark, type Place } from "./anchors.ts";
import { findScene, listScenes } from "./passage.ts";

const CAUSE = "scene";
const MAX_MENTIONS = 40;
const MAX_MENTIONS_EACH = 3;

/** A place in the book, by which two can be compared. */
type Point = [chapter: Chapter, offset: number];
const compare = ([a, aOffset]: Point, [b, bOffset]: Point): number =>
  a.numbering.index - b.numbering.index || aOffset - bOffset;
const contains = ({ start, end }: Span, offset: number): boolean => start <= offset && offset < end;

/** The scene with one of the breaks beside it. */
function planRemoval(text: string, number: number): Edit {
  const [previous, scene, next] = [-2, -1, 0].map((step) => listScenes(text)[number + step]);
  if (!scene || !(next ?? previous)) throw new Error("A chapter's only scene was to be moved");
  return next
    ? { start: scene.start, end: next.start, text: "" }
    : { start: previous?.end ?? 0, end: scene.end, text: "" };
}

function planInsertion(text: string, scene: string, position: number | undefined): Edit {
  const scenes = listScenes(text);
  const [first, second] = scenes;
  const gap = first && second ? text.slice(first.end, second.start) : `\n\n${SCENE_BREAK}\n\n`;
  const [next, last] = [scenes[(position ?? Number.NaN) - 1], scenes.at(-1)];
  if (next) return { start: next.start, end: next.start, text: scene + gap };
  if (last) return { start: last.end, end: last.end, text: gap + scene };
  return { start: text.trimEnd().length, end: text.length, text: `${text.trim() ? "\n\n" : ""}${scene}\n` };
}

function findFirstMentions(book: Book): Map<string, Point> {
  return new Map(
    book.entries.flatMap((character) => {
      const find = mentionFinder(listNames(book, character));
      const chapter = book.chapters.find(({ draft }) => find(draft.text) >= 0);
      return chapter ? [[character.name, [chapter, find(chapter.draft.text)]]] : [];
    }),
  );
}

const cite = ([chapter, offset]: Point, message: string, fact_id?: string): EarlyMention => ({
  chapter: chapter.label,
  line: lineAt(chapter.draft.text, offset),
  quote: sentenceAt(chapter.draft.text, offset),
  fact_id,
  message,
});

/** The scene and the text that it passed have changed places: what the later one establishes, the earlier now mentions. */
function findEarlyFacts(book: Book, moved: Place, left: Point): EarlyMention[] {
  const start: Point = [moved.chapter, moved.start];
  const isInScene = ([chapter, offset]: Point): boolean => chapter === moved.chapter && contains(moved, offset);
  const isPassed = (point: Point): boolean =>
    !isInScene(point) && compare(point, left) >= 0 !== compare(point, start) >= 0;
  const [isEarlier, isLater] = compare(start, left) > 0 ? [isPassed, isInScene] : [isInScene, isPassed];
  const finder = new RippleFinder(book);
  return listFacts(book).flatMap(({ fact, chapter, from }) => {
    if (from) return [];
    const offset = fact.quote ? findQuotation(chapter.draft.text, fact.quote)?.start : undefined;
    if (offset === undefined ? chapter === moved.chapter || !isLater([chapter, 0]) : !isLater([chapter, offset]))
      return [];
    const covers = (...point: Point): boolean => isEarlier(point);
    const ripples = finder.find({
      changes: describeWhole(fact),
      related: fact.fact,
      subjects: finder.listSubjects(fact),
      covers,
    });
    const message = `This touches on ${stated(fact)}, which now happens later, in ${chapter.name}.`;
    return ripples
      .filter((ripple) => covers(ripple.chapter, ripple.offset))
      .slice(0, MAX_MENTIONS_EACH)
      .map((ripple) => cite([ripple.chapter, ripple.offset], message, fact.id));
  });
}

type SceneMove = NonNullable<Manifest["scene_moves"]>[number];

/** The chapters of a move whose approved text is still from before it. */
const listHalves = (book: Book, { from, to, at }: SceneMove): Chapter[] =>
  [from, to]
    .flatMap((id) => book.byId(id) ?? [])
    .filter(({ record }) => !record.approvals.some((approval) => approval.at >= at && !approval.carried_over));

/** What an export of approved text gets wrong, because this chapter is the only one of a move that still waits. */
export function explainHalfMoves(book: Book, chapter: Chapter): string[] {
  return (book.manifest.scene_moves ?? []).flatMap((move) => {
    const [waiting, other] = listHalves(book, move);
    const [source, target] = [book.byId(move.from), book.byId(move.to)];
    if (waiting !== chapter || other || !source || !target) return [];
    if (chapter === target) return `The scene that was moved here from ${source.name} is not in this export.`;
    return chapter.approval ? `The scene that was moved to ${target.name} is in this export twice.` : [];
  });
}

export function moveScene(
  book: Book,
  source: Chapter,
  number: number,
  target: Chapter,
  position: number | undefined,
): MovedScene {
  const span = findScene(source, number);
  if (listScenes(source.draft.text).length === 1)
    throw new InputError(`That is the only scene of ${source.name}.`, {
      next: "Call edit_chapter with position or merge_next.",
    });
  const scene = sliceSpan(source.draft.text, span);
  const [marks, introductions] = [locateMarks(book), findFirstMentions(book)];
  const isOfScene = ({ chapter_id, quote }: Fact | Learning): boolean =>
    chapter_id === source.plan.id && findQuotation(scene, quote ?? "") !== undefined;
  const facts = book.facts.filter(isOfScene);

  const removal = planRemoval(source.draft.text, number);
  const emptied = applyEdits(source.draft.text, [removal]);
  const receiving = target === source ? emptied.text : target.draft.text;
  const insertion = planInsertion(receiving, scene, position);
  const filled = applyEdits(receiving, [insertion]);
  const start = insertion.start + insertion.text.lastIndexOf(scene);
  const follow = ({ chapter, ...old }: Place): Place => {
    if (chapter === source && contains(span, old.start))
      return {
        chapter: target,
        start: start + old.start - span.start,
        end: start + Math.min(old.end, span.end) - span.start,
      };
    const shifted = shiftSpan(chapter === source ? emptied.hunks : [], old);
    return { chapter, ...shiftSpan(chapter === target ? filled.hunks : [], shifted) };
  };
  const followPoint = ([chapter, offset]: Point): Point => {
    const place = follow({ chapter, start: offset, end: offset });
    return [place.chapter, place.start];
  };

  // With one side unapproved, exports would otherwise have the scene twice or not at all.
  const staysApproved = source.isApproved && (target.approved !== undefined || !target.hasText);
  const isTargetEdited = target.hasText && !target.isApproved;
  if (staysApproved && isTargetEdited && target.approved) {
    const { text } = target.approved;
    target.amendApproved(applyEdits(text, [planInsertion(text, scene, position)]).text, CAUSE);
  }
  if (target !== source) source.amend(emptied.text, CAUSE, staysApproved);
  target.amend(filled.text, CAUSE, staysApproved && !isTargetEdited);
  const isPending = !staysApproved && target !== source && Boolean(source.approval ?? target.approval);
  if (isPending) {
    const move = { from: source.plan.id, to: target.plan.id, at: new Date().toISOString() };
    book.manifest.scene_moves = [
      ...(book.manifest.scene_moves ?? []).filter((old) => listHalves(book, old).length > 0),
      move,
    ];
  }
  for (const owned of [...facts, ...book.learnings.filter(isOfScene)]) owned.chapter_id = target.plan.id;
  for (const mark of marks) if ([source, target].includes(mark.place.chapter)) moveMark(book, mark, follow(mark.place));

  const gap = shiftSpan(target === source ? filled.hunks : [], { start: removal.start, end: removal.start });
  const earlyNames = [...findFirstMentions(book)].flatMap(([name, first]) => {
    const introduction = followPoint(introductions.get(name) ?? first);
    const message = `${name} is now mentioned here first, before being introduced in ${introduction[0].name}.`;
    return compare(first, introduction) < 0 ? cite(first, message) : [];
  });
  const early = [
    ...findEarlyFacts(book, { chapter: target, start, end: start + scene.length }, [source, gap.start]),
    ...earlyNames,
  ];
  return {
    chapter: target.label,
    scene: listScenes(target.draft.text).findIndex((each) => contains(each, start)) + 1,
    facts_moved: facts.map(({ id }) => id),
    mentioned_early: early.slice(0, MAX_MENTIONS),
    omitted: Math.max(0, early.length - MAX_MENTIONS) || undefined,
    chapters: [...new Set([source, target])].map((chapter) => ({
      chapter: chapter.label,
      stage: assessChapter(book, chapter).stage,
    })),
    warning: isPending
      ? "Approve both chapters before you export, or the scene is in it twice or not at all."
      : undefined,
  };
}
