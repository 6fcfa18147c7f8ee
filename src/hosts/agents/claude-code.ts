import { join } from "node:path";
import type { HookFormat, Host } from "../host.ts";
import type { SettingsFile } from "../settings/settings-file.ts";

const GROUPS = ["hooks", "SessionStart"];
const OUR_COMMAND = /(?:main\.js|throughline).* hook session-start$/;
const HOOK_SECONDS = 10;

/** The path of our hook, and of the group of hooks that it is in. */
function findOurHook(file: SettingsFile) {
  for (const position of file.listAt(GROUPS).keys()) {
    const group = [...GROUPS, position];
    const members = file.listAt([...group, "hooks"]);
    const index = members.findIndex((_, at) => OUR_COMMAND.test(String(file.at([...group, "hooks", at, "command"]))));
    if (index >= 0) return { group, hook: [...group, "hooks", index], isAlone: members.length === 1 };
  }
  return undefined;
}

const hooks: HookFormat = {
  file: ({ home, claude = join(home, ".claude") }, top) => join(top ? join(top, ".claude") : claude, "settings.json"),
  add(file, command) {
    const found = findOurHook(file);
    if (found) file.set([...found.hook, "command"], command);
    // With no matcher it also runs after a compaction.
    else file.set([...GROUPS, -1], { hooks: [{ type: "command", command, timeout: HOOK_SECONDS }] });
  },
  remove(file) {
    const found = findOurHook(file);
    if (found) file.remove(found.isAlone ? found.group : found.hook);
  },
};

export const claudeCode: Host = {
  name: "claude-code",
  userFile: ({ home, claude = home }) => join(claude, ".claude.json"),
  projectFile: (top) => join(top, ".mcp.json"),
  section: () => ["mcpServers"],
  entry: (launch) => ({ type: "stdio", ...launch }),
  hooks,
};
