import { threadResource, threadTools } from "../../../features/threads/tools.ts";
import type { ToolsetDeclaration } from "../declaration.ts";

export const threads: ToolsetDeclaration = {
  tools: threadTools,
  resources: [threadResource],
  instructions: "chat talks to another model; pass its thread_id back to go on.",
  syncs: (member) => (member === threadResource ? "every thread" : "thread"),
};
