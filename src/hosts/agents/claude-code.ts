import { existsSync } from "node:fs";
import { join } from "node:path";
import { hooksInSettings } from "../hooks/settings-hooks.ts";
import type { Folders, Host } from "../host.ts";

const findFolder = ({ home, claude = join(home, ".claude") }: Folders): string => claude;
const userFile = ({ home, claude = home }: Folders): string => join(claude, ".claude.json");

export const claudeCode: Host = {
  name: "claude-code",
  isPresent: (folders) => existsSync(findFolder(folders)) || existsSync(userFile(folders)),
  userFile,
  projectFile: (top) => join(top, ".mcp.json"),
  section: () => ["mcpServers"],
  entry: (launch) => ({ type: "stdio", ...launch }),
  hooks: hooksInSettings({
    file: (folders, top) => join(top ? join(top, ".claude") : findFolder(folders), "settings.json"),
    events: [
      // With no matcher it also runs after a compaction.
      { event: "SessionStart", hook: "session-start" },
      { event: "UserPromptSubmit", hook: "prompt" },
      // Its text arrives with the tool's result either way, and by then a failed edit is known to have touched nothing.
      { event: "PostToolUse", hook: "file", matcher: "Read|Edit|MultiEdit|Write|NotebookEdit" },
      { event: "SubagentStart", hook: "subagent-start" },
      { event: "Stop", hook: "capture" },
      { event: "PreCompact", hook: "capture" },
      // It would wait 1.5 seconds here, but for the timeout in our entry.
      { event: "SessionEnd", hook: "capture" },
    ],
    entry: (command, timeout) => ({ type: "command", command, timeout }),
    isGrouped: true,
  }),
  permissions: {
    list: ["permissions", "allow"],
    overrides: [
      ["permissions", "ask"],
      ["permissions", "deny"],
    ],
    rule: (server, tool) => `mcp__${server}__${tool}`,
  },
};
