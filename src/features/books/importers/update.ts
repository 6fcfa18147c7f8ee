import { InputError } from "../../../lib/errors.ts";
import { foldQuotes } from "../chapters/alignment.ts";
import { mergeWithNext } from "../chapters/restructure.ts";
import { measureLikeness } from "../export/comparison.ts";
import { type ExportRecord, findExport, listExports } from "../export/records.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, type Prose, toProse } from "../folder/chapter.ts";
import { type Ancestor, type Arrival, findAncestor, listStates, readBase, recordArrivals } from "./ancestor.ts";
import { SCENE_BREAK } from "./blocks.ts";
import { type Candidate, matchPieces } from "./matching.ts";
import type { Piece } from "./split.ts";
import { type Change, mergeInto, readsAlike, takeText } from "./take.ts";

const RECENT_EXPORTS = 5;
const MIN_MATTER_LIKENESS = 0.8;

export interface Applied {
  ancestor: Ancestor;
  changes: Map<Chapter, Change>;
  /** The version under which the file's text of a conflict is kept. */
  conflicts: Map<Chapter, string>;
  /** For each piece, its chapters, which may have been removed here. Our own front and back matter has none. */
  arrivals: Arrival[];
  missing: Chapter[];
  /** The file's new text of chapters that have been removed here. */
  setAside: string[];
  /** The chapters that the file has joined with the next, and those of them that could not follow it. */
  joined: Chapter[];
  leftApart: Chapter[];
  /** How many changes the file had when it last came back, and has no more. */
  takenBack: number;
  /** Another copy changed these chapters. The version is their text without that change. */
  notUndone: Map<Chapter, string>;
}

/** Adds the chapters that only `order` has, each after the one that it follows there. */
function interleave(placed: Chapter[], order: readonly Chapter[]): Chapter[] {
  const all = [...placed];
  const known = new Set(placed);
  for (const [index, chapter] of order.entries()) {
    if (!known.has(chapter)) all.splice(all.findIndex((other) => other === order[index - 1]) + 1, 0, chapter);
  }
  return all;
}

/** Only a DOCX can mark our front and back matter as such. In other formats it is known by its words. */
function createMatterTest(exports: ExportRecord[]): (text: string) => boolean {
  const pages = [...new Set(exports.flatMap(({ matter = [] }) => matter))];
  return (text) => pages.some((page) => measureLikeness(page, text) >= MIN_MATTER_LIKENESS);
}

/** Back matter that has no heading follows the last chapter as if it were a scene of it. */
function withoutBackMatter(text: string, exports: ExportRecord[]): string {
  const start = text.lastIndexOf(`\n\n${SCENE_BREAK}\n\n`);
  return start >= 0 && createMatterTest(exports)(text.slice(start)) ? `${text.slice(0, start)}\n` : text;
}

/** The file's order counts only if the file has changed it. */
function arrange(book: Book, inFile: Chapter[], before: string[]): void {
  const ids = inFile.map(({ plan }) => plan.id);
  const isReordered = ids.filter((id) => before.includes(id)).join() !== before.filter((id) => ids.includes(id)).join();
  book.arrange(
    isReordered || book.chapters.length === 0
      ? interleave(inFile, book.chapters)
      : interleave([...book.chapters], inFile),
  );
}

function listCandidates(book: Book, exports: ExportRecord[], isNamed: boolean): Candidate[] {
  const states = [...(isNamed ? [] : [{}]), ...exports.flatMap(listStates)];
  return [...book.chapters, ...book.removedChapters()].flatMap((chapter) => {
    const state = states.find((each) => readBase(each, [chapter]));
    const prose = state ? readBase(state, [chapter]) : !isNamed && book.byId(chapter.plan.id) && chapter.draft;
    return prose ? { chapter, text: prose.text } : [];
  });
}

/** A merge gives a chapter the other's versions. */
function findMergedInto(book: Book, { record }: Chapter): Chapter | undefined {
  const last = record.versions.at(-1);
  return book.chapters.find((other) =>
    other.record.versions.some(({ version, at, beside }) => beside && version === last?.version && at === last.at),
  );
}

/** Merging would cost a chapter its approval, or pass over one that stands between. */
const canJoin = (chapters: Chapter[]): boolean =>
  chapters.every(
    ({ isApproved, plan, numbering }, index) =>
      isApproved && !plan.locked && numbering.index === (chapters[0]?.numbering.index ?? 0) + index,
  );

function followTitle(chapter: Chapter, { title }: Piece, { exported }: Ancestor): void {
  const sent = exported?.chapters.find(({ id }) => id === chapter.plan.id);
  const isKnown = (known = ""): boolean => foldQuotes(known) === foldQuotes(title ?? "");
  if (title && !isKnown(sent?.title) && !isKnown(chapter.record.imported_title)) chapter.plan.title = title;
  if (!sent) chapter.record.imported_title = title;
}

/** A copy that lacks another's change may never have had it, or may mean to undo it. The undoing is kept beside. */
function keepUndoing({ ancestor, notUndone }: Applied, chapter: Chapter, { chapters, prose }: Arrival): void {
  const other = ancestor.exported && !ancestor.returned ? listStates(ancestor.exported)[1] : undefined;
  const theirs = other && readBase(other, chapters);
  if (!theirs || theirs.version === readBase(ancestor, chapters)?.version) return;
  const undone = toProse(mergeInto(ancestor, chapter, theirs, prose) ?? chapter.draft.text);
  if (undone.version === chapter.draft.version) return;
  chapter.keep(undone, { by: "import", beside: true });
  notUndone.set(chapter, undone.version);
}

/** Answers whether the book now knows the file's text, so that the next import can start from it. */
function takePiece(book: Book, piece: Piece, arrival: Arrival, applied: Applied): boolean {
  const { ancestor, changes } = applied;
  const { chapters, prose } = arrival;
  const base = readBase(ancestor, chapters) ?? readBase({}, chapters);
  const present = chapters.filter((chapter) => book.chapters.includes(chapter));
  const [first] = chapters;
  const chapter = present[0] ?? (first && findMergedInto(book, first));
  if (!chapter) {
    if (first && !(base && readsAlike(ancestor, first, base, prose)))
      applied.setAside.push(book.folder.setAside(`${first.plan.id}.md`, piece.text));
    return false;
  }
  const keepChange = (changed: Chapter, change: Change): void => {
    if (change === "conflict") applied.conflicts.set(changed, prose.version);
    if (change !== "unchanged" || !changes.has(changed)) changes.set(changed, change);
  };
  if (present.length > 1 && !canJoin(present)) {
    chapter.keep(prose, { by: "import", beside: true });
    for (const each of present) keepChange(each, each === chapter ? "conflict" : "unchanged");
    applied.leftApart.push(chapter);
    return false;
  }
  for (const _ of present.slice(1)) mergeWithNext(book, chapter);
  if (present.length > 1) {
    applied.joined.push(chapter);
    keepChange(chapter, "updated");
  }
  keepChange(chapter, takeText(book, ancestor, chapter, base, prose));
  keepUndoing(applied, chapter, arrival);
  if (chapter === first) followTitle(chapter, piece, ancestor);
  return true;
}

/** Takes over what has changed in a manuscript since it was last read or written. What was done to the book meanwhile stays. */
export function applyManuscript(book: Book, pieces: Piece[], exportId?: string): Applied {
  const named = exportId ? findExport(book, exportId) : undefined;
  const exports = named ? [named] : listExports(book).slice(0, RECENT_EXPORTS);
  const candidates = book.chapters.length > 0 ? listCandidates(book, exports, Boolean(named)) : [];
  const matched = candidates.length > 0 ? matchPieces(candidates, pieces) : new Map<Piece, Chapter[]>();
  if (matched.size === 0 && book.chapters.some(({ hasText }) => hasText)) {
    throw new InputError(`No chapter of that file is like any of ${book.manifest.title}.`, {
      next: "Pass the right book, or import it without update.",
    });
  }
  const read = (piece: Piece): Prose => toProse(withoutBackMatter(piece.text, exports));
  const arrivals = new Map(pieces.map((piece) => [piece, { chapters: matched.get(piece) ?? [], prose: read(piece) }]));
  const known = [...arrivals.values()].filter(({ chapters }) => chapters.length > 0);
  const applied: Applied = {
    ...findAncestor(exports, Boolean(named), known),
    arrivals: [...arrivals.values()],
    changes: new Map(),
    conflicts: new Map(),
    notUndone: new Map(),
    missing: [],
    setAside: [],
    joined: [],
    leftApart: [],
  };
  const isMatter = createMatterTest(exports);
  const taken = [...arrivals].flatMap(([piece, arrival]) => {
    if (arrival.chapters.length > 0) return takePiece(book, piece, arrival, applied) ? arrival : [];
    if (isMatter(piece.text)) return [];
    const chapter = book.newChapter({ title: "Chapter 0", numbered: piece.numbered });
    takeText(book, applied.ancestor, chapter, undefined, arrival.prose);
    followTitle(chapter, piece, applied.ancestor);
    applied.changes.set(chapter, "added");
    arrival.chapters.push(chapter);
    return arrival;
  });
  recordArrivals(book, applied.ancestor, taken);
  const inFile = [...applied.changes.keys()];
  applied.missing = candidates
    .map(({ chapter }) => chapter)
    .filter((chapter) => book.chapters.includes(chapter) && !applied.changes.has(chapter));
  arrange(book, inFile, named?.chapters.map(({ id }) => id) ?? book.manifest.imported_order ?? []);
  if (!named) book.manifest.imported_order = inFile.map(({ plan }) => plan.id);
  return applied;
}
