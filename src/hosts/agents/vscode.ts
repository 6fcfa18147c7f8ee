import { existsSync } from "node:fs";
import { join } from "node:path";
import { hooksInSettings } from "../hooks/settings-hooks.ts";
import type { Host } from "../host.ts";

export const vscode: Host = {
  name: "vscode",
  isPresent: ({ applications }) => existsSync(join(applications, "Code")),
  userFile: ({ applications }) => join(applications, "Code", "User", "mcp.json"),
  projectFile: (top) => join(top, ".vscode", "mcp.json"),
  section: () => ["servers"],
  entry: (launch) => ({ type: "stdio", ...launch }),
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the host expands it
  openFolder: "${workspaceFolder}",
  failsWithoutFolder: true,
  hooks: hooksInSettings({
    file: ({ home }, top) => join(top ? join(top, ".github") : join(home, ".copilot"), "hooks", "throughline.json"),
    // Nothing reads its transcripts, so there is no capture.
    events: [
      { event: "SessionStart", hook: "session-start" },
      { event: "PostToolUse", hook: "file" },
    ],
    entry: (command, timeout) => ({ type: "command", command, timeout }),
  }),
};
