import * as z from "zod";
import { atMostChars, Name } from "../../../tool/arguments.ts";
import { defineTool } from "../../../tool/define.ts";
import { MAX_COMMENT_CHARS } from "../../../tool/limits.ts";
import { BlockedBy, briefAddress, Priority } from "../arguments.ts";
import type { Projects } from "../projects.ts";
import type { Holders } from "./holders.ts";
import { claimNextTask, findNextTask } from "./next.ts";
import { NextTask, UpdatedTask } from "./results.ts";
import { updateTask } from "./update.ts";

export interface TasksContext {
  projects: Projects;
  holders: Holders;
}

const agent = Name.optional().describe("Your name, if agents share this server.").meta({
  doc: "A name for yourself, where several agents share a server process or a token. It is the claim's holder.",
});

export const nextTask = defineTool({
  name: "next_task",
  description: "The most urgent ready task, with its decisions. claim keeps other agents off it.",
  effect: "write",
  paths: ["path"],
  masked: ["agent"],
  callerName: "agent",
  input: z.object({
    ...briefAddress,
    claim: z.boolean().optional().meta({ doc: "Take it. The claim lapses after 30 minutes without a call from you." }),
    agent,
  }),
  output: NextTask,
  run: (input, { projects, holders }: TasksContext) => {
    if (!input.claim) return projects.read(input, findNextTask);
    const holder = holders.admit(projects.journal.caller, input.agent);
    return projects.revise(input, (writing) => claimNextTask(writing, holder), { locksStore: true });
  },
});

export const updateTaskTool = defineTool({
  name: "update_task",
  description: "Close or change a task by its id, comment on it, or release your claim.",
  effect: "write",
  paths: ["path"],
  masked: ["status", "comment", "agent"],
  callerName: "agent",
  input: z.object({
    ...briefAddress,
    id: Name.meta({ doc: "Any id that the task has had." }),
    status: Name.optional()
      .describe("open, blocked, done or dropped.")
      .meta({ doc: "`open`, `blocked`, `done`, `dropped` or a label of your own." }),
    priority: Priority,
    blocked_by: BlockedBy,
    comment: atMostChars(MAX_COMMENT_CHARS).trim().optional().meta({ doc: "Added to the task's comments." }),
    release: z.boolean().optional().meta({ doc: "Give back your claim on it." }),
    agent,
  }),
  output: UpdatedTask,
  run: (input, { projects, holders }: TasksContext) => {
    const holder = holders.identify(projects.journal.caller, input.agent);
    return updateTask(projects, input, holder);
  },
});
