import { join } from "node:path";
import type { Host } from "../host.ts";

export const cursor: Host = {
  name: "cursor",
  userFile: ({ home }) => join(home, ".cursor", "mcp.json"),
  projectFile: (top) => join(top, ".cursor", "mcp.json"),
  section: () => ["mcpServers"],
  entry: (launch) => ({ ...launch }),
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the host expands it
  openFolder: "${workspaceFolder}",
};
