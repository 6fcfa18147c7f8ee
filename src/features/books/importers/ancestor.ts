import { align, type Hunk } from "../chapters/alignment.ts";
import { measureOwnHeading } from "../export/edition.ts";
import { type ExportRecord, saveExport } from "../export/records.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, keepText, NO_TEXT, type Prose, toProse } from "../folder/chapter.ts";
import { listPrintedChanges, type Printing } from "./merge.ts";

/** What a file was before its latest changes: the author's own last import, an export, or a copy of one that came back. */
export interface Ancestor {
  exported?: ExportRecord | undefined;
  /** One of the export's `returns`. */
  returned?: Record<string, string> | undefined;
}

/** One chapter of the file, and the book's chapters whose text it holds. */
export interface Arrival {
  chapters: Chapter[];
  prose: Prose;
}

function findVersion({ exported, returned }: Ancestor, { plan, record }: Chapter): string | undefined {
  if (!exported) return record.imported;
  return returned?.[plan.id] ?? exported.chapters.find(({ id }) => id === plan.id)?.version;
}

/** The text that some chapters had there, as one. */
export function readBase(ancestor: Ancestor, chapters: Chapter[]): Prose | undefined {
  const texts = chapters.flatMap((chapter) => {
    const version = findVersion(ancestor, chapter);
    return version && version !== NO_TEXT ? chapter.prose(version) : [];
  });
  return texts.length > 1 ? toProse(`${texts.map(({ text }) => text.trim()).join("\n\n")}\n`) : texts[0];
}

export function describePrinting({ exported }: Ancestor, { plan, record }: Chapter): Printing | undefined {
  if (!exported) return undefined;
  const since = record.versions.filter(({ at, beside }) => at > exported.at && !beside);
  return {
    measureOwnHeading: (text) => measureOwnHeading(plan, text),
    isTypeset: exported.typeset === true,
    hasOnlyAccepted:
      since.some(({ cause }) => cause === "suggestion") &&
      since.every(({ cause }) => cause === "suggestion" || cause === "merge"),
  };
}

/** An export, and then its copies that came back, the latest first. */
export const listStates = (exported: ExportRecord): Ancestor[] => [
  { exported },
  ...(exported.returns ?? []).toReversed().map((returned) => ({ exported, returned })),
];

function listHunks({ exported }: Ancestor, base: Prose | undefined, { text, version }: Prose): Hunk[] {
  const hunks = align(base?.text ?? "", text, `${base?.version} ${version}`);
  return hunks.filter(({ only }) => !only || (only === "quotes" && !exported?.typeset));
}

function measureDistance(ancestor: Ancestor, arrivals: Arrival[]): number {
  return arrivals
    .flatMap(({ chapters, prose }) => listHunks(ancestor, readBase(ancestor, chapters), prose))
    .reduce((sum, { from, to }) => sum + from.end - from.start + to.end - to.start, 0);
}

/** Each change to the export, in a form that is equal in any copy that has it. */
function listChanges(exported: ExportRecord, arrivals: Arrival[]): string[] {
  return arrivals.flatMap(({ chapters, prose }) => {
    const [first, base] = [chapters[0], readBase({ exported }, chapters)?.text ?? ""];
    const changes = first ? listPrintedChanges(base, prose.text, describePrinting({ exported }, first)) : [];
    return changes.map((change) => `${first?.plan.id} ${change}`);
  });
}

/** A file that has most of the changes of a returned copy is that copy again. Any other is a copy of its own. */
function chooseCopy(exported: ExportRecord, arrivals: Arrival[]): { ancestor: Ancestor; takenBack: number } {
  const copies = listStates(exported).slice(1);
  const changes = new Set(copies.length > 0 ? listChanges(exported, arrivals) : []);
  const [best] = copies
    .map((ancestor) => {
      const then = arrivals.flatMap(({ chapters }) => {
        const prose = readBase(ancestor, chapters);
        return prose ? { chapters, prose } : [];
      });
      const theirs = listChanges(exported, then);
      const shared = theirs.filter((change) => changes.has(change)).length;
      return { ancestor, shared, takenBack: theirs.length - shared };
    })
    .filter(({ shared, takenBack }) => shared >= takenBack)
    .sort((a, b) => b.shared - a.shared);
  return best ?? { ancestor: { exported }, takenBack: 0 };
}

/** A file that does not say which export it is may be a recent one all the same: some programs drop the id. */
export function findAncestor(
  exports: ExportRecord[],
  isNamed: boolean,
  arrivals: Arrival[],
): { ancestor: Ancestor; takenBack: number } {
  const rivals: Ancestor[] = isNamed || exports.length === 0 ? [] : [{}, ...exports.flatMap(listStates)];
  const distances = rivals.map((rival) => measureDistance(rival, arrivals));
  const exported = isNamed ? exports[0] : rivals[distances.indexOf(Math.min(...distances))]?.exported;
  return exported ? chooseCopy(exported, arrivals) : { ancestor: {}, takenBack: 0 };
}

/** Makes the file the ancestor of its own next state. */
export function recordArrivals(book: Book, { exported, returned }: Ancestor, arrivals: Arrival[]): void {
  const versions: Record<string, string> = {};
  for (const { chapters, prose } of arrivals.filter((arrival) => arrival.prose.version !== NO_TEXT)) {
    if (exported && listChanges(exported, [{ chapters, prose }]).length === 0) continue;
    keepText(book.folder, prose);
    for (const [index, { plan, record }] of chapters.entries()) {
      versions[plan.id] = index === 0 ? prose.version : NO_TEXT;
      if (!exported) record.imported = versions[plan.id];
    }
  }
  const isChanged = Object.keys(versions).length > 0;
  if (!exported || !(isChanged || returned)) return;
  const others = (exported.returns ?? []).filter((other) => other !== returned);
  saveExport(book, { ...exported, returns: isChanged ? [...others, versions] : others });
}
