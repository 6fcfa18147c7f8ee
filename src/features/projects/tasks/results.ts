import type * as z from "zod";
import { fields, flag, list, number, result, text } from "../../../tool/results.ts";
import { freedTasks, projectId, ShownNote, TaskLine } from "../results.ts";

const Blocker = result(() => ({
  ...fields(TaskLine),
  branch: text("The unmerged branch on which it is closed. It blocks everywhere else until that is merged.").optional(),
}));

const WaitingTask = result(() => ({
  ...fields(TaskLine),
  claimed_by: fields(ShownNote).claimed_by,
  blocked_by: list(Blocker, "The first of the tasks that it waits for.").optional(),
}));
export type WaitingTask = z.output<typeof WaitingTask>;

export const NextTask = result(() => ({
  project_id: projectId(),
  task: ShownNote.nullable().describe("The most urgent ready task that nobody else has claimed, or null."),
  decisions: list(ShownNote, "The current decisions that share the task's words or files, nearest first."),
  reason: text("Why there is no task.").optional(),
  waiting: list(WaitingTask, "With no task, the most urgent of those that are claimed or blocked.").optional(),
  omitted: number("How many more of those there are.").optional(),
}));
export type NextTask = z.output<typeof NextTask>;

export const UpdatedTask = result(() => ({
  id: text("The task's id now. Its earlier ids still name it."),
  project_id: text("The project that holds it."),
  note: fields(TaskLine).note,
  status: text("Its status now."),
  priority: number("Its priority now."),
  blocked_by: fields(ShownNote).blocked_by,
  claimed_by: fields(ShownNote).claimed_by,
  released: flag("Its claim was given back."),
  unchanged: flag("It already stood so, and nothing was written."),
  freed: freedTasks(),
}));
export type UpdatedTask = z.output<typeof UpdatedTask>;
