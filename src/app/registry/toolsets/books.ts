import { bookResource, bookTools } from "../../../features/books/tools/index.ts";
import { versionResource } from "../../environment.ts";
import type { ToolsetDeclaration } from "../declaration.ts";
import { bookPrompts } from "../prompts.ts";

export const books: ToolsetDeclaration = {
  tools: bookTools,
  resources: [bookResource, versionResource],
  prompts: bookPrompts,
  instructions: [
    "Books: call get_pipeline_status and follow next_tool with next_arguments. Where there is none, the note says what the author must decide: ask them.",
    "book is a slug or folder, by default the last one loaded. chapter is its number, or an unnumbered one's title.",
    "On status=needs_host, answer the prompt yourself and repeat the call with your answer as text.",
  ].join("\n"),
};
