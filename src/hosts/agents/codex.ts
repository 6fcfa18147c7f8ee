import { join } from "node:path";
import { hooksInSettings } from "../hooks/settings-hooks.ts";
import type { Host } from "../host.ts";

export const codex: Host = {
  name: "codex",
  userFile: ({ home, codex = join(home, ".codex") }) => join(codex, "config.toml"),
  projectFile: (top) => join(top, ".codex", "config.toml"),
  section: () => ["mcp_servers"],
  entry: (launch) => ({ ...launch }),
  hooks: hooksInSettings({
    file: ({ home, codex = join(home, ".codex") }, top) => join(top ? join(top, ".codex") : codex, "hooks.json"),
    events: [
      { event: "SessionStart", hook: "session-start" },
      { event: "UserPromptSubmit", hook: "prompt" },
      { event: "PostToolUse", hook: "file", matcher: "apply_patch|Bash" },
      { event: "SubagentStart", hook: "subagent-start" },
      { event: "Stop", hook: "capture" },
      { event: "PreCompact", hook: "capture" },
      { event: "SessionEnd", hook: "capture", seconds: 3 },
    ],
    entry: (command, timeout) => ({ type: "command", command, timeout }),
    isGrouped: true,
    // It records trust by a hook's place in its list, so the user's own must not move.
    goesLast: true,
  }),
  hooksNotice: "Codex skips hooks until you trust them: start it, and trust them once under /hooks.",
};
