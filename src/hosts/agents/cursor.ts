import { join } from "node:path";
import { hooksInSettings } from "../hooks/settings-hooks.ts";
import type { Host } from "../host.ts";

export const cursor: Host = {
  name: "cursor",
  userFile: ({ home }) => join(home, ".cursor", "mcp.json"),
  projectFile: (top) => join(top, ".cursor", "mcp.json"),
  section: () => ["mcpServers"],
  entry: (launch) => ({ ...launch }),
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the host expands it
  openFolder: "${workspaceFolder}",
  hooks: hooksInSettings({
    file: ({ home }, top) => join(top ?? home, ".cursor", "hooks.json"),
    events: [
      { event: "sessionStart", hook: "session-start" },
      // It takes no text with a prompt, nor for a subagent.
      { event: "postToolUse", hook: "file", matcher: "Read|Write|Edit|StrReplace" },
      { event: "stop", hook: "capture" },
      { event: "preCompact", hook: "capture" },
      { event: "sessionEnd", hook: "capture" },
    ],
    entry: (command, timeout) => ({ command, timeout }),
    version: 1,
  }),
};
