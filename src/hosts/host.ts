import type { SettingsFile } from "./settings/settings-file.ts";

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
  /** `CLAUDE_CONFIG_DIR`, in place of `~/.claude`. */
  claude: string | undefined;
  /** `CODEX_HOME`, in place of `~/.codex`. */
  codex: string | undefined;
  /** `GEMINI_CLI_HOME`, in place of the home folder: `.gemini` is inside it. */
  gemini?: string | undefined;
  /** `XDG_DATA_HOME`, in place of `~/.local/share`. */
  data?: string | undefined;
}

/** How a host is told to run our command when a conversation starts. */
export interface HookFormat {
  /** `top` is the repository's, when the hook is for that repository alone. */
  file(folders: Folders, top: string | undefined): string;
  /** Adds the hook, or updates the command of the one that is there. */
  add(file: SettingsFile, command: string): void;
  remove(file: SettingsFile): void;
}

/** A program that runs an agent and starts MCP servers for it. */
export interface Host {
  /** As `install` takes it. */
  name: string;
  userFile(folders: Folders): string;
  /** From the top of the repository. */
  projectFile?(top: string): string;
  /** Where a file keeps its servers. */
  section(file: SettingsFile): string[];
  entry(launch: Launch): Record<string, unknown>;
  /** What it expands to its open folder. The others start a server there, or have none. */
  openFolder?: string;
  hooks?: HookFormat;
}
