import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../host.ts";

export const antigravity: Host = {
  name: "antigravity",
  isPresent: ({ home }) =>
    ["config", "antigravity", "antigravity-cli"].some((name) => existsSync(join(home, ".gemini", name))),
  userFile: ({ home }) => join(home, ".gemini", "config", "mcp_config.json"),
  projectFile: (top) => join(top, ".agents", "mcp_config.json"),
  section: () => ["mcpServers"],
  entry: (launch) => ({ ...launch }),
};
