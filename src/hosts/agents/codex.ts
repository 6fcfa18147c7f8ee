import { join } from "node:path";
import type { Host } from "../host.ts";

export const codex: Host = {
  name: "codex",
  userFile: ({ home, codex = join(home, ".codex") }) => join(codex, "config.toml"),
  projectFile: (top) => join(top, ".codex", "config.toml"),
  section: () => ["mcp_servers"],
  entry: (launch) => ({ ...launch }),
};
