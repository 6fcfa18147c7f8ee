import { existsSync } from "node:fs";
import { join } from "node:path";

export const SERVER_NAME = "throughline";

/** How to start this server. */
export interface Launch {
  command: string;
  args: string[];
  env?: Record<string, string> | undefined;
}

/** Where the user of the system that the host runs on keeps things. */
export interface Folders {
  home: string;
  /** `%APPDATA%`, `~/Library/Application Support` or `~/.config`. */
  applications: string;
  /** `~/.config`, on every system. */
  config: string;
  claude: string | undefined;
  codex: string | undefined;
}

export interface Host {
  userFile(folders: Folders): string;
  /** From the top of the repository. */
  projectFile?(top: string): string;
  /** Where a file keeps its servers. */
  section(settings: unknown): string[];
  entry(launch: Launch): Record<string, unknown>;
  /** What it expands to its open folder. The others start a server there, or have none. */
  openFolder?: string;
  hooksFile?(folders: Folders, top: string | undefined): string;
}

const usual = { section: () => ["mcpServers"], entry: (launch: Launch) => ({ ...launch }) };
const typed = (launch: Launch) => ({ type: "stdio", ...launch });
// biome-ignore lint/suspicious/noTemplateCurlyInString: the host expands it
const WORKSPACE = "${workspaceFolder}";

const opencodeFileIn = (folder: string): string =>
  join(folder, existsSync(join(folder, "opencode.jsonc")) ? "opencode.jsonc" : "opencode.json");

/** A value in parsed settings, if they have that shape. */
export function valueAt(settings: unknown, path: (string | number)[]): unknown {
  return path.reduce(
    (value, key) => (typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined),
    settings,
  );
}

export const HOSTS: Record<string, Host> = {
  "claude-code": {
    ...usual,
    entry: typed,
    userFile: ({ home, claude = home }) => join(claude, ".claude.json"),
    projectFile: (top) => join(top, ".mcp.json"),
    hooksFile: ({ home, claude = join(home, ".claude") }, top) =>
      join(top ? join(top, ".claude") : claude, "settings.json"),
  },
  "claude-desktop": {
    ...usual,
    userFile: ({ applications }) => join(applications, "Claude", "claude_desktop_config.json"),
  },
  cursor: {
    ...usual,
    userFile: ({ home }) => join(home, ".cursor", "mcp.json"),
    projectFile: (top) => join(top, ".cursor", "mcp.json"),
    openFolder: WORKSPACE,
  },
  vscode: {
    section: () => ["servers"],
    entry: typed,
    userFile: ({ applications }) => join(applications, "Code", "User", "mcp.json"),
    projectFile: (top) => join(top, ".vscode", "mcp.json"),
    openFolder: WORKSPACE,
  },
  codex: {
    ...usual,
    section: () => ["mcp_servers"],
    userFile: ({ home, codex = join(home, ".codex") }) => join(codex, "config.toml"),
    projectFile: (top) => join(top, ".codex", "config.toml"),
  },
  gemini: {
    ...usual,
    userFile: ({ home }) => join(home, ".gemini", "settings.json"),
    projectFile: (top) => join(top, ".gemini", "settings.json"),
  },
  opencode: {
    // Its second version keeps servers a level down.
    section: (settings) =>
      valueAt(settings, ["mcp", "servers"]) && !valueAt(settings, ["mcp", "servers", "type"])
        ? ["mcp", "servers"]
        : ["mcp"],
    entry: ({ command, args }) => ({ type: "local", command: [command, ...args] }),
    userFile: ({ config }) => opencodeFileIn(join(config, "opencode")),
    projectFile: opencodeFileIn,
  },
};
