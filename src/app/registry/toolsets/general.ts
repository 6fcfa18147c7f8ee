import { checkEnvironment } from "../../environment.ts";
import { searchMemory } from "../../search.ts";
import type { ToolsetDeclaration } from "../declaration.ts";

export const general: ToolsetDeclaration = {
  tools: [searchMemory, checkEnvironment],
  alwaysLoaded: [searchMemory],
  instructions: "Your memory between conversations: search_memory before you ask what may be settled.",
  syncs: (member) => (member === searchMemory ? "everything" : undefined),
};
