import type { HookName } from "./hooks/protocol.ts";
import type { HostFiles } from "./settings/host-files.ts";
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
  /** Where Windows keeps the private files of packaged (MSIX) apps. */
  packages?: string | undefined;
  /** `CLAUDE_CONFIG_DIR`, in place of `~/.claude`. */
  claude: string | undefined;
  /** `CODEX_HOME`, in place of `~/.codex`. */
  codex: string | undefined;
  /** `GEMINI_CLI_HOME`, in place of the home folder: `.gemini` is inside it. */
  gemini?: string | undefined;
  /** `XDG_DATA_HOME`, in place of `~/.local/share`. */
  data?: string | undefined;
}

/** One of a host's events, and the hook that it runs. */
export interface HookEvent {
  hook: HookName;
  /** The host's own name for it. */
  event: string;
  /** For an event about tools: the pattern of those that it is for. */
  matcher?: string;
  /** How long the host is to wait, where it allows less than usual. */
  seconds?: number;
}

export interface WantedHook extends HookEvent {
  launch: Launch;
  /** The same, for a shell. */
  commandLine: string;
}

export interface InstalledHook {
  hook: string;
  /** False for a command that an earlier release wrote, or a person. */
  namesHost: boolean;
}

/** How a host is told to run our hooks. */
export interface HookFormat {
  /** `top` is the repository's, when the hooks are for that repository alone. */
  file(folders: Folders, top: string | undefined): string;
  events: HookEvent[];
  /** Ours alone. */
  list(files: HostFiles, path: string): InstalledHook[];
  /** Leaves exactly these of ours in the file, and all that is not ours. */
  write(files: HostFiles, path: string, wanted: WantedHook[]): void;
}

/** Where a host lists the tools that it calls without asking. The list is in the file of its hooks. */
export interface PermissionFormat {
  list: string[];
  /** The lists by which the user has said otherwise. */
  overrides: string[][];
  rule(server: string, tool: string): string;
}

/** A program that runs an agent and starts MCP servers for it. */
export interface Host {
  /** As `install` takes it. */
  name: string;
  /** Whether it has been used here. By default, whether the folder of its `userFile` exists. */
  isPresent?(folders: Folders): boolean;
  userFile(folders: Folders): string;
  /** From the top of the repository. */
  projectFile?(top: string): string;
  /** Where a file keeps its servers. */
  section(file: SettingsFile): string[];
  entry(launch: Launch): Record<string, unknown>;
  /** What it expands to its open folder. The others start a server there, or have none. */
  openFolder?: string;
  /** In a window with no folder, it refuses to start a server whose entry has `openFolder`. */
  failsWithoutFolder?: boolean;
  hooks?: HookFormat;
  permissions?: PermissionFormat;
  /** What the user must still do before new or changed hooks run. */
  hooksNotice?: string;
}
