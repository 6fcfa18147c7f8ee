import { checkEnvironment } from "../../environment.ts";
import { searchMemory } from "../../search.ts";
import type { ToolsetDeclaration } from "../declaration.ts";

export const general: ToolsetDeclaration = {
  tools: [searchMemory, checkEnvironment],
  instructions:
    "Throughline is your memory between conversations. Call search_memory before you ask the user something that may have been settled.",
  syncs: (member) => (member === searchMemory ? "everything" : undefined),
};
