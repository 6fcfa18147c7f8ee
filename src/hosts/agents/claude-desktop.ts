import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Folders, Host } from "../host.ts";

const SETTINGS = join("Claude", "claude_desktop_config.json");

/** Windows shows a packaged app its private copy of a file in `%APPDATA%`, and the shared file only if it has none. */
function userFile({ applications, packages }: Folders): string {
  const shared = join(applications, SETTINGS);
  if (!packages || !existsSync(packages)) return shared;
  const copies = readdirSync(packages)
    .filter((name) => /^(?:AnthropicPBC\.)?Claude_/i.test(name))
    .map((name) => join(packages, name, "LocalCache", "Roaming", SETTINGS));
  return [...copies, shared].find((path) => existsSync(path)) ?? copies[0] ?? shared;
}

export const claudeDesktop: Host = {
  name: "claude-desktop",
  userFile,
  section: () => ["mcpServers"],
  entry: (launch) => ({ ...launch }),
};
