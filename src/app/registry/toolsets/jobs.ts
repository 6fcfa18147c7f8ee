import { jobTools } from "../../../models/models.ts";
import type { ToolsetDeclaration } from "../declaration.ts";

export const jobs: ToolsetDeclaration = {
  tools: jobTools,
  instructions: "When a call answers status=running, collect it with get_job.",
};
