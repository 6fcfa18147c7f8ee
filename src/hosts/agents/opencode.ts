import { existsSync } from "node:fs";
import { join } from "node:path";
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
};
