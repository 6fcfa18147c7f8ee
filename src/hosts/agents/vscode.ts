import { join } from "node:path";
import type { Host } from "../host.ts";

export const vscode: Host = {
  name: "vscode",
  userFile: ({ applications }) => join(applications, "Code", "User", "mcp.json"),
  projectFile: (top) => join(top, ".vscode", "mcp.json"),
  section: () => ["servers"],
  entry: (launch) => ({ type: "stdio", ...launch }),
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the host expands it
  openFolder: "${workspaceFolder}",
};
