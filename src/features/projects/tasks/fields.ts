import { foldName } from "../../../lib/text/fold.ts";
import { compareText } from "../../../storage/log/entry.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { type Note, type NoteBody, PRIORITIES, readCreation, USUAL_PRIORITY } from "../notes/notes.ts";

export type TaskFields = Pick<NoteBody, "priority" | "blockedBy" | "comments" | "created">;

/** By priority. */
const PRIORITY_WORDS = [
  ["critical", "urgent", "highest", "blocker"],
  ["high", "important"],
  ["medium", "normal", "default"],
  ["low", "minor"],
  ["lowest", "trivial", "backlog"],
];

const CLOSING_WORDS = new Map([
  ["completed", "done"],
  ["closed", "done"],
  ["fixed", "done"],
  ["resolved", "done"],
  ["cancelled", "dropped"],
  ["canceled", "dropped"],
]);

/** From `1`, `P1` or `high`. */
export function readPriority(typed: unknown): number | undefined {
  const word = foldName(String(typed));
  return PRIORITIES.find((each) => [`${each}`, `p${each}`, ...(PRIORITY_WORDS[each] ?? [])].includes(word));
}

export const getPriority = ({ priority = USUAL_PRIORITY }: Pick<NoteBody, "priority">): number => priority;

/** The status that a word for a closed task stands for. It is applied on writing, so stored labels stay labels. */
export const readClosingWord = (status: string | undefined): string | undefined =>
  CLOSING_WORDS.get(foldName(status ?? ""));

export function oldestFirst(a: Note, b: Note): number {
  const [first, second] = [readCreation(a), readCreation(b)];
  return compareText(first.at, second.at) || first.clock - second.clock;
}

/** What a task's next version has: what is given, and else what its predecessors had. */
export function inheritTaskFields(given: TaskFields, predecessors: Note[]): TaskFields {
  const tasks = predecessors.filter(({ entry }) => entry.kind === "task");
  const links = given.blockedBy ?? tasks.flatMap(({ blockedBy = [] }) => blockedBy);
  const [oldest] = tasks.toSorted(oldestFirst);
  return {
    priority: given.priority ?? tasks.find(({ priority }) => priority !== undefined)?.priority,
    blockedBy: omitEmpty([...new Map(links.map((link) => [link.task, link])).values()]),
    comments: given.comments ?? tasks.find(({ comments }) => comments)?.comments,
    created: given.created ?? (oldest && readCreation(oldest)),
  };
}
