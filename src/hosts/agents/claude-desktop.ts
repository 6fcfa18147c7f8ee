import { join } from "node:path";
import type { Host } from "../host.ts";

export const claudeDesktop: Host = {
  name: "claude-desktop",
  userFile: ({ applications }) => join(applications, "Claude", "claude_desktop_config.json"),
  section: () => ["mcpServers"],
  entry: (launch) => ({ ...launch }),
};
