import { join } from "node:path";
import type { Host } from "../host.ts";

export const gemini: Host = {
  name: "gemini",
  userFile: ({ home }) => join(home, ".gemini", "settings.json"),
  projectFile: (top) => join(top, ".gemini", "settings.json"),
  section: () => ["mcpServers"],
  entry: (launch) => ({ ...launch }),
};
