import { packSections, type Section, type Truncatable } from "../../../context/sections.ts";
import { BudgetError } from "../../../lib/errors.ts";
import { countJsonTokens, shorten } from "../../../lib/text/tokens.ts";
import { shortId } from "../../../storage/log/entry.ts";
import { openAnnex } from "../annexes.ts";
import { normaliseCitation } from "../code/cited-files.ts";
import { isLive, type Note, type NotePartition } from "../notes/notes.ts";
import { briefNote } from "../notes/show.ts";
import { findSummary } from "../notes/summaries.ts";
import { openProject, type Reading } from "../projects.ts";
import type { Child, OtherBranch, ProjectContext, RecentWork, Remark, SectionName, ShownNote } from "../results.ts";
import { USER_ID } from "../user.ts";
import type { Wanted } from "./candidates.ts";
import { findChangedFiles } from "./changed-files.ts";
import { gatherConversation } from "./conversation.ts";
import { type Gathered, gatherChildren, gatherInherited, gatherNotes } from "./gather.ts";
import { isLine, toLine } from "./lines.ts";
import { gatherBranches } from "./other-branches.ts";
import { gatherRecentWork } from "./recent-work.ts";
import { createMarker, type Marker } from "./unsettled.ts";

/** No note is shown in fewer tokens, which bounds how many are worth loading. */
const MIN_NOTE_TOKENS = 16;
/** A section that shares the budget seldom has room for more notes than one for so many tokens. */
const USUAL_NOTE_TOKENS = 80;
const MAX_NOTE_TOKENS = 400;
const MAX_WARNINGS = 10;

const isSettled = ({ state, isConflict }: NotePartition): boolean => isLive(state) && !isConflict;
const unpinned = (kind: string) => (partition: NotePartition) =>
  isSettled(partition) && !partition.isPinned && partition.kind === kind;

/** A project's own sections, in order of importance, with their shares of the budget. */
const OWN_SECTIONS: { name: SectionName; share: number; holds(partition: NotePartition): boolean }[] = [
  { name: "pinned", share: 4, holds: (partition) => isSettled(partition) && partition.isPinned },
  { name: "decisions", share: 5, holds: unpinned("decision") },
  { name: "tasks", share: 4, holds: unpinned("task") },
  { name: "conflicts", share: 2, holds: (partition) => partition.isConflict },
  { name: "risks", share: 2, holds: unpinned("risk") },
  { name: "memos", share: 2, holds: unpinned("memo") },
];
const SHARES = {
  summary: 4,
  inherited: 3,
  children: 3,
  conversation: 2,
  work: 3,
  private: 1,
  branches: 1,
  warnings: 1,
};
/** What was said must never crowd out what holds. */
const MAX_WORK_PART = 0.25;
const MAX_WORK_TEXT_TOKENS = 160;

/** What packing hands back: each section's items say where in the context they go. */
type Item = string | ShownNote | Child | Remark | RecentWork | OtherBranch;
type Part = Section<Item> & Gathered<Item> & { name: SectionName };

type Gathering = { parts: Part[]; summary: Note | undefined; work: RecentWork[] };

function createPart(name: SectionName, share: number, gathered: Gathered<Item>, yields = false): Part {
  return { name, share, ...gathered, yields, maxTextTokens: MAX_NOTE_TOKENS };
}

function createNotePart(name: SectionName, share: number, gathered: Gathered<ShownNote>, yields = false): Part {
  const part = createPart(name, share, gathered, yields);
  return name === "decisions" || name === "inherited"
    ? { ...part, lines: gathered.items.map((item) => () => toLine(item)) }
    : part;
}

function nextCalls(projectId: string, omitted: string[], summaryId: string | undefined): string {
  const kinds = omitted.filter((name) => /^(?:decision|task|risk|memo)s$/.test(name)).map((name) => name.slice(0, -1));
  const kind = kinds.length === 1 && omitted.length === 1 ? `, kind="${kinds[0]}"` : "";
  return [
    `list_project_notes(project_id=${JSON.stringify(projectId)}${kind})`,
    ...(omitted.includes("inherited") ? [`the same for each hub, or for ${USER_ID}`] : []),
    ...(omitted.includes("work") ? ["list_threads()"] : []),
    ...(omitted.includes("warnings") ? ["throughline share --dry-run"] : []),
    ...(omitted.includes("children") ? ["list_project_contexts()"] : []),
    `add id to read a shortened note whole${summaryId ? ` (summary: ${summaryId})` : ""}`,
  ].join("; ");
}

async function gatherParts(reading: Reading, wanted: Wanted, maxTokens: number, mark: Marker): Promise<Gathering> {
  const own = await openProject(reading.reader, reading.project);
  const isAsked = Boolean(wanted.focus || wanted.files?.length);
  const tree = reading.findTree?.(reading.project);
  // All at once, so that a distant database is sent their queries together.
  const [{ summary, rivals }, ownParts, inherited, children, conversation, work, hostMemory, branches, warnings = []] =
    await Promise.all([
      findSummary(own, tree),
      Promise.all(
        OWN_SECTIONS.map(async ({ name, share, holds }) =>
          createNotePart(
            name,
            share,
            mark(await gatherNotes(reading, own, holds, wanted)),
            name === "memos" && !isAsked,
          ),
        ),
      ),
      gatherInherited(reading, own, wanted),
      gatherChildren(reading, wanted.limit),
      gatherConversation(own),
      gatherRecentWork(reading),
      openAnnex(reading.reader, reading.project.streamId, "memory").then((annex) =>
        gatherNotes(reading, annex, isSettled, wanted),
      ),
      gatherBranches(own?.stream, tree),
      reading.listWarnings?.(),
    ]);
  const conflicts = ownParts.find(({ name }) => name === "conflicts");
  if (conflicts) conflicts.total += rivals.length;
  conflicts?.items.push(...rivals.map((rival) => briefNote(rival, {})));
  const summaries: Truncatable<string>[] = summary ? [(textTokens) => shorten(summary.note, textTokens)] : [];
  const family = [
    createNotePart("inherited", SHARES.inherited, mark(inherited)),
    createPart("children", SHARES.children, children),
    createPart("branches", SHARES.branches, branches),
    createPart("warnings", SHARES.warnings, {
      items: warnings.slice(0, MAX_WARNINGS).map((warning) => (textTokens) => shorten(warning, textTokens)),
      total: warnings.length,
    }),
  ];
  return {
    parts: [
      {
        ...createPart("summary", SHARES.summary, { items: summaries, total: summaries.length }),
        maxTextTokens: maxTokens,
      },
      ...ownParts.toSpliced(-1, 0, ...family),
      // Less what the list's own name and brackets take.
      {
        ...createPart("work", SHARES.work, work, true),
        maxTokens: maxTokens * MAX_WORK_PART - 5,
        maxTextTokens: MAX_WORK_TEXT_TOKENS,
      },
      createPart("private", SHARES.private, hostMemory, true),
      createPart("conversation", SHARES.conversation, conversation, true),
    ],
    summary,
    work: work.found,
  };
}

async function regatherDecisions(
  reading: Reading,
  gathering: Gathering,
  wanted: Wanted,
  mark: Marker,
): Promise<Gathering> {
  const own = await openProject(reading.reader, reading.project);
  const decisions = await gatherNotes(reading, own, unpinned("decision"), wanted);
  const parts = gathering.parts.map((part) =>
    part.name === "decisions" ? createNotePart(part.name, part.share, mark(decisions)) : part,
  );
  return { ...gathering, parts };
}

function fill(context: ProjectContext, section: SectionName, item: Item): void {
  if (typeof item === "string" && section === "warnings") context.warnings = [...(context.warnings ?? []), item];
  else if (typeof item === "string") context.currentContext = item;
  else if ("notes" in item) context.branches = [...(context.branches ?? []), item];
  else if ("project_id" in item) context.children.push(item);
  else if ("thread_id" in item) context.recentWork.push(item);
  else if ("role" in item) context.recentConversation.unshift(item);
  else if (section === "inherited" || section === "conflicts") context[section].push(item);
  else if (section === "decisions" || item.kind === "decision") context.latestDecisions.push(item);
  else if (section === "tasks" || item.kind === "task") context.openTasks.push(item);
  else context.notes.push(item);
}

/** What was kept in order of rank, in the order in which it is shown. Lines come last. */
function arrange(kept: Item[], places: number[] | undefined): Item[] {
  if (!places) return kept;
  return kept
    .map((item, rank) => ({ item, group: Number(isLine(item)), place: places[rank] ?? Number.MAX_SAFE_INTEGER }))
    .sort((a, b) => a.group - b.group || a.place - b.place)
    .map(({ item }) => item);
}

/** What is true of a project now, within a budget. `typedFiles` are the files at hand. */
export async function resume(
  reading: Reading,
  focus: string | undefined,
  maxTokens: number,
  typedFiles: string[] = [],
): Promise<ProjectContext> {
  const files = typedFiles.map(
    (file) => reading.findTree?.(reading.project)?.cite(file) ?? normaliseCitation(file, undefined),
  );
  const wanted: Wanted = { focus, files, limit: Math.ceil(maxTokens / USUAL_NOTE_TOKENS) };
  const mark = await createMarker(reading);
  const usual = await gatherParts(reading, wanted, maxTokens, mark);
  // With more decisions than were loaded, there is no need to pack them to see that they are crowded.
  const hasUnloaded = usual.parts.some(({ name, items, total }) => name === "decisions" && total > items.length);
  const trial = hasUnloaded ? undefined : packContext(reading.project, usual, maxTokens);
  const isCrowded = !trial || trial.omitted.decisions !== undefined || trial.latestDecisions.some(isLine);
  if (isCrowded && files.length === 0) wanted.changedFiles = await findChangedFiles(reading, usual.work);
  const few = wanted.changedFiles?.length ? await regatherDecisions(reading, usual, wanted, mark) : usual;
  const context = trial && few === usual ? trial : packContext(reading.project, few, maxTokens);

  const ranDry = ({ name, items, total }: Part): boolean =>
    name !== "warnings" && total > items.length && context.omitted[name] === total - items.length;
  if (!few.parts.some(ranDry)) return context;
  const many = await gatherParts(
    reading,
    { ...wanted, limit: Math.ceil(maxTokens / MIN_NOTE_TOKENS) },
    maxTokens,
    mark,
  );
  return packContext(reading.project, many, maxTokens);
}

function packContext(
  { id, title }: Reading["project"],
  { parts, summary }: Gathering,
  maxTokens: number,
): ProjectContext {
  const summaryId = summary && shortId(summary.entry.id);
  const empty = (): ProjectContext => ({
    project_id: id,
    title: title ?? id,
    currentContext: "",
    sharedSummary: summary?.entry.isOverlaid,
    latestDecisions: [],
    openTasks: [],
    notes: [],
    recentConversation: [],
    recentWork: [],
    inherited: [],
    children: [],
    conflicts: [],
    omitted: {},
  });

  const assemble = (room: number, hasAdvice: boolean): ProjectContext => {
    const context = empty();
    const shown = packSections(parts, room).map(({ kept }) => kept);
    for (const [index, { name, total, places }] of parts.entries()) {
      const kept = shown[index] ?? [];
      for (const item of arrange(kept, places)) fill(context, name, item);
      if (total > kept.length) context.omitted[name] = total - kept.length;
    }
    const isSummaryCut = summaryId && context.currentContext !== parts[0]?.items[0]?.(maxTokens * 2);
    const names = Object.keys(context.omitted);
    const isAnyCut = shown.flat().some((item) => typeof item === "object" && "shortened" in item);
    if (hasAdvice && (names.length > 0 || isSummaryCut || isAnyCut)) {
      context.omitted.next = nextCalls(id, names, isSummaryCut ? summaryId : undefined);
    }
    return context;
  };

  // What was not even loaded is sure to be omitted. Allowing for that usually saves packing twice.
  const unloaded = parts.filter(({ items, total }) => total > items.length);
  const measureFrame = (hasAdvice: boolean): number => {
    const counts = Object.fromEntries(unloaded.map(({ name, items, total }) => [name, total - items.length]));
    const next = hasAdvice && unloaded.length > 0 ? nextCalls(id, Object.keys(counts), undefined) : undefined;
    return countJsonTokens({ ...empty(), omitted: { ...counts, next } });
  };

  // What `omitted` costs in all is known only after packing, so the room shrinks by each overshoot until all fits.
  for (const hasAdvice of [true, false]) {
    for (let room = maxTokens - measureFrame(hasAdvice); ; ) {
      const context = assemble(Math.max(0, room), hasAdvice);
      const overshoot = countJsonTokens(context) - maxTokens;
      if (overshoot <= 0) return context;
      if (room <= 0) break;
      room -= overshoot + 4;
    }
  }
  const least = Math.ceil(countJsonTokens(assemble(0, false)));
  throw new BudgetError("This project's context", least);
}
