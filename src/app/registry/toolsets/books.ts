import { bookResource, bookTools } from "../../../features/books/tools/index.ts";
import { versionResource } from "../../environment.ts";
import type { ToolsetDeclaration } from "../declaration.ts";
import { bookPrompts } from "../prompts.ts";

export const books: ToolsetDeclaration = {
  tools: bookTools,
  resources: [bookResource, versionResource],
  prompts: bookPrompts,
  instructions:
    "Books: follow get_pipeline_status's next_tool, or else ask the author. On needs_host, answer the prompt yourself and repeat the call with text.",
};
