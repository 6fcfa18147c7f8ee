import * as z from "zod";
import { appendNote } from "../../features/projects/notes/append.ts";
import { assessNote, changeNote } from "../../features/projects/notes/change.ts";
import { STATES } from "../../features/projects/notes/notes.ts";
import { findSummary, saveSummary } from "../../features/projects/notes/summaries.ts";
import { openProject } from "../../features/projects/projects.ts";
import { NoteArguments } from "../../features/projects/tools.ts";
import { InputError } from "../../lib/errors.ts";
import { shortId } from "../../storage/log/entry.ts";
import { Name, Text } from "../../tool/arguments.ts";
import type { BaseContext } from "../context.ts";
import { defineOperation } from "./operation.ts";

const project_id = Name.optional();

/** A project's names, its whole summary and all its relations, whatever a context has room for. */
export const describeProject = defineOperation({
  effect: "read",
  syncs: "project",
  input: z.object({ project_id }),
  run: (address, { projects }: BaseContext) =>
    projects.read(address, async ({ reader, directory, project, findTree }) => {
      const { summary } = await findSummary(await openProject(reader, project), findTree?.(project));
      const name = ({ id, title }: typeof project) => ({ project_id: id, title: title ?? id });
      return {
        ...name(project),
        summary: summary && { id: shortId(summary.entry.id), text: summary.note, branch: summary.branch?.name },
        hubs: directory.listHubs(project).map(name),
        children: directory.listChildren(project).map(name),
      };
    }),
});
export type DescribedProject = Awaited<ReturnType<typeof describeProject>>;

export const addNote = defineOperation({
  effect: "write",
  syncs: "project",
  masked: ["note", "topic"],
  input: NoteArguments.pick({ project_id: true, kind: true, note: true, topic: true, pinned: true, everywhere: true }),
  run: (input, { projects }: BaseContext) => appendNote(projects, { ...input, isForAllBranches: true }),
});

export const readNoteStanding = defineOperation({
  effect: "read",
  input: z.object({ project_id, id: Name }),
  run: (input, { projects }: BaseContext) => projects.read(input, (reading) => assessNote(reading, input.id)),
});

export const editNote = defineOperation({
  effect: "write",
  syncs: "project",
  masked: ["note"],
  input: z.object({
    project_id,
    id: Name,
    note: Text.optional(),
    status: z.enum(STATES).optional(),
    pinned: z.boolean().optional(),
    replaced_on: Name.optional(),
  }),
  run: (change, { projects }: BaseContext) => changeNote(projects, change),
});

/** Replaces the summary that was shown, which may be a branch's. */
export const editSummary = defineOperation({
  effect: "write",
  syncs: "project",
  masked: ["summary"],
  input: z.object({ project_id, shown: Name.optional(), summary: Text }),
  run: (input, { projects }: BaseContext) =>
    projects.revise(input, async ({ reader, stream, project, findTree }) => {
      const tree = findTree(project);
      const { summary } = await findSummary(await openProject(reader, project), tree);
      if ((summary && shortId(summary.entry.id)) !== input.shown)
        throw new InputError("The summary has changed since the page was shown, so yours was not saved.");
      await saveSummary(stream, input.summary, summary && tree?.isOnBranchOf(summary) ? summary.branch : undefined);
    }),
});
