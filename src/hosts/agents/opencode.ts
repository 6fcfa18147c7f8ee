import { existsSync } from "node:fs";
import { join } from "node:path";
import { hooksInPlugin } from "../hooks/plugin-hooks.ts";
import type { Host } from "../host.ts";

const findSettings = (folder: string): string =>
  join(folder, existsSync(join(folder, "opencode.jsonc")) ? "opencode.jsonc" : "opencode.json");

export const opencode: Host = {
  name: "opencode",
  userFile: ({ config }) => findSettings(join(config, "opencode")),
  projectFile: findSettings,
  // Its second version keeps servers a level down.
  section: (file) =>
    file.at(["mcp", "servers"]) && !file.at(["mcp", "servers", "type"]) ? ["mcp", "servers"] : ["mcp"],
  entry: ({ command, args }) => ({ type: "local", command: [command, ...args] }),
  hooks: hooksInPlugin({
    file: ({ config }, top) =>
      join(top ? join(top, ".opencode") : join(config, "opencode"), "plugins", "throughline.js"),
    template: "opencode-plugin.js",
    // The plugin gives these names to the events of either version.
    events: [
      { event: "start", hook: "session-start" },
      { event: "prompt", hook: "prompt" },
      { event: "file", hook: "file" },
      { event: "subagent", hook: "subagent-start" },
      { event: "idle", hook: "capture" },
      { event: "compaction", hook: "capture" },
    ],
  }),
};
