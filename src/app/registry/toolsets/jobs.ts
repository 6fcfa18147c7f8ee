import { jobTools } from "../../../models/models.ts";
import type { ToolsetDeclaration } from "../declaration.ts";

export const jobs: ToolsetDeclaration = {
  tools: jobTools,
  instructions: "On status=running, call get_job.",
};
