import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Settings } from "../config/settings.ts";
import { InputError } from "../lib/errors.ts";
import { resolvePath } from "../lib/paths.ts";
import { formatForPosix, formatForWindows } from "./command-line.ts";
import type { Folders, Launch } from "./host.ts";

/** The system that the host runs on. */
export interface System {
  folders: Folders;
  launch(own: Launch): Launch;
  /** For a hook, which a shell runs. */
  commandLine(own: Launch): string;
}

const findPackages = (localAppData: string | undefined, home: string): string =>
  join(localAppData ? resolvePath(localAppData, "/") : join(home, "AppData", "Local"), "Packages");

export function thisSystem(settings: Settings): System {
  const home = homedir();
  const config = settings.system.configFolder ?? join(home, ".config");
  const applications: Partial<Record<NodeJS.Platform, string>> = {
    win32: settings.system.appData ?? join(home, "AppData", "Roaming"),
    darwin: join(home, "Library", "Application Support"),
  };
  const { claudeFolder: claude, codexFolder: codex, geminiHome: gemini, dataFolder: data } = settings.system;
  const packages = process.platform === "win32" ? findPackages(settings.system.localAppData, home) : undefined;
  return {
    folders: {
      home,
      config,
      packages,
      applications: applications[process.platform] ?? config,
      claude,
      codex,
      gemini,
      data,
    },
    launch: (own) => own,
    commandLine: process.platform === "win32" ? formatForWindows : formatForPosix,
  };
}

function windowsFolder(configured: string | undefined, variable: string): string {
  const output = (command: string, ...args: string[]): Buffer =>
    spawnSync(command, args, { timeout: 10_000 }).stdout ?? Buffer.alloc(0);
  // With /u it answers in UTF-16, and so spells any user's name.
  const path = configured ?? output("cmd.exe", "/d", "/u", "/c", `echo %${variable}%`).toString("utf16le").trim();
  if (path.startsWith("/")) return path;
  if (/^[a-z]:\\/i.test(path)) return output("wslpath", "-u", path).toString().trim() || resolvePath(path, "/");
  throw new InputError(`Windows did not say where %${variable}% is.`, {
    next: `Set ${variable} to that folder, and try again.`,
  });
}

/** Windows, as WSL sees it. */
export function windowsAround(settings: Settings): System {
  const distribution = settings.system.wslDistribution;
  if (!distribution) throw new InputError("--windows works only under WSL.", { next: "Leave it out." });
  const home = windowsFolder(settings.system.userProfile, "USERPROFILE");
  // Variables do not cross into WSL by themselves.
  const launch = ({ command, args, env = {} }: Launch): Launch => {
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const start = variables.length > 0 ? ["/usr/bin/env", ...variables, command] : [command];
    return { command: "wsl.exe", args: ["-d", distribution, "-e", ...start, ...args] };
  };
  return {
    folders: {
      home,
      config: join(home, ".config"),
      applications: windowsFolder(settings.system.appData, "APPDATA"),
      packages: findPackages(settings.system.localAppData, home),
      claude: undefined,
      codex: undefined,
    },
    launch,
    commandLine(own) {
      const { command, args } = launch(own);
      // Git's bash rewrites a path that starts with one slash, and Linux reads two as one.
      return formatForWindows({ command, args: args.map((word) => word.replace(/^\//, "//")) });
    },
  };
}
