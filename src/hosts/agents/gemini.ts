import { existsSync } from "node:fs";
import { join } from "node:path";
import { hooksInSettings } from "../hooks/settings-hooks.ts";
import type { Folders, Host } from "../host.ts";
import { antigravity } from "./antigravity.ts";

const findSettings = (folder: string): string => join(folder, ".gemini", "settings.json");
const findHome = ({ home, gemini = home }: Folders): string => gemini;

export const gemini: Host = {
  name: "gemini",
  isPresent(folders) {
    const folder = join(findHome(folders), ".gemini");
    // Antigravity keeps its files in the same folder.
    if (!antigravity.isPresent?.(folders)) return existsSync(folder);
    return ["settings.json", "projects.json"].some((name) => existsSync(join(folder, name)));
  },
  userFile: (folders) => findSettings(findHome(folders)),
  projectFile: findSettings,
  section: () => ["mcpServers"],
  entry: (launch) => ({ ...launch }),
  hooks: hooksInSettings({
    file: (folders, top) => findSettings(top ?? findHome(folders)),
    events: [
      { event: "SessionStart", hook: "session-start" },
      { event: "BeforeAgent", hook: "prompt" },
      { event: "AfterTool", hook: "file", matcher: "read_file|write_file|replace" },
      { event: "AfterAgent", hook: "capture" },
      { event: "PreCompress", hook: "capture" },
      { event: "SessionEnd", hook: "capture" },
    ],
    entry: (command, seconds) => ({ type: "command", command, timeout: seconds * 1000 }),
    isGrouped: true,
  }),
};
