import { homedir } from "node:os";
import { join } from "node:path";
import type { Config, Flags } from "../config/config.ts";
import { inspectSite, realPath } from "../features/projects/identity/locate.ts";
import { InputError } from "../lib/errors.ts";
import type { Host, InstalledHook, Launch, WantedHook } from "./host.ts";
import { Permissions } from "./permissions.ts";
import { lastingDist, nodePath } from "./runtime.ts";
import { HostFiles } from "./settings/host-files.ts";
import type { SettingsFile } from "./settings/settings-file.ts";
import type { TextFile } from "./settings/text-file.ts";
import { type System, thisSystem, windowsAround } from "./systems.ts";

const SERVER_NAME = "throughline";

export interface ScopeOptions {
  /** In the repository's files, in place of the user's own. */
  project?: boolean;
  /** With the Windows host, from inside WSL. */
  windows?: boolean;
}

/** Whose settings are meant. */
export interface Scope {
  system: System;
  /** The repository's top, or undefined for the user's own settings. */
  top: string | undefined;
}

export async function findScope({ settings }: Config, { project, windows }: ScopeOptions): Promise<Scope> {
  const system = (windows ? windowsAround : thisSystem)(settings);
  const top = project ? ((await inspectSite(undefined, process.cwd())).repository?.top ?? process.cwd()) : undefined;
  if (top === realPath(system.folders.home))
    throw new InputError("The home folder is not a project.", { next: "Go to a repository, or leave out --project." });
  return { system, top };
}

/** What `add` did that the user should hear of. */
export interface Additions {
  allowedTools: string[];
  hasChangedHooks: boolean;
}

/**
 * This server's entry, hooks and permissions in one host's files. They change in memory until the caller saves
 * `changedFiles`, so one file that cannot be changed stops the changes to all.
 */
export class Registration {
  readonly servers: SettingsFile;
  readonly #files = new HostFiles();
  readonly #entryPath: string[];
  readonly #hooksPath: string;
  readonly #host: Host;
  readonly #config: Config;
  readonly #scope: Scope;

  constructor(host: Host, config: Config, scope: Scope) {
    const { system, top } = scope;
    if (top && !host.projectFile)
      throw new InputError(`${host.name} has no settings for one repository.`, { next: "Leave out --project." });
    this.#host = host;
    this.#config = config;
    this.#scope = scope;
    this.servers = this.#files.settings((top && host.projectFile?.(top)) || host.userFile(system.folders));
    this.#entryPath = [...host.section(this.servers), SERVER_NAME];
    this.#hooksPath = host.hooks?.file(system.folders, top) ?? "";
  }

  get changedFiles(): TextFile[] {
    return this.#files.changed;
  }

  get hasServer(): boolean {
    return this.servers.at(this.#entryPath) !== undefined;
  }

  get hooks(): InstalledHook[] {
    return this.#host.hooks?.list(this.#files, this.#hooksPath) ?? [];
  }

  /** The host's commands repeat the `flags` that `install` was given. */
  add(flags: Flags, { captures }: { captures: boolean }): Additions {
    const { home, dotenv, toolsets } = this.#config;
    const { system } = this.#scope;
    const launchWith = (...args: string[]): Launch => ({
      command: nodePath(),
      args: [
        join(lastingDist(home), "main.js"),
        ...(home === join(homedir(), ".throughline") ? [] : ["--home", home]),
        ...(flags.dotenv && dotenv ? ["--dotenv", dotenv.path] : []),
        ...args,
      ],
    });
    this.#setEntry(launchWith(...(flags.toolsets ? ["--toolsets", toolsets.join()] : [])));
    const events = (toolsets.includes("projects") && this.#host.hooks?.events) || [];
    const wanted = events
      .filter(({ hook }) => captures || hook !== "capture")
      .map((event) => {
        const own = launchWith("--agent", this.#host.name, "hook", event.hook);
        return { ...event, launch: system.launch(own), commandLine: system.commandLine(own) };
      });
    const allowedTools = this.#setHooks(wanted);
    return {
      allowedTools,
      hasChangedHooks: wanted.length > 0 && this.changedFiles.some(({ path }) => path === this.#hooksPath),
    };
  }

  remove(): void {
    this.servers.remove(this.#entryPath);
    this.#setHooks([]);
  }

  /** Our permissions come and go with hooks that name their host, which is how we know that we wrote them. */
  #setHooks(wanted: WantedHook[]): string[] {
    const { hooks, permissions: format } = this.#host;
    const wasInstalled = this.hooks.some(({ namesHost }) => namesHost);
    hooks?.write(this.#files, this.#hooksPath, wanted);
    if (!format) return [];
    const where = { path: this.#hooksPath, home: this.#config.home, server: SERVER_NAME };
    const permissions = new Permissions(format, this.#files, where);
    if (wanted.length > 0) return permissions.add(!wasInstalled);
    if (wasInstalled) permissions.remove();
    return [];
  }

  #setEntry(own: Launch): void {
    const { openFolder, failsWithoutFolder } = this.#host;
    const namesFolder = openFolder && (this.#scope.top || !failsWithoutFolder);
    const { env, ...launch } = this.#scope.system.launch({
      ...own,
      env: namesFolder ? { CLAUDE_PROJECT_DIR: openFolder } : undefined,
    });
    const before = Object(this.servers.at(this.#entryPath));
    if (before.url || before.httpUrl || before.serverUrl) {
      throw new InputError(`${this.servers.path} has an entry "${SERVER_NAME}" for a server elsewhere.`, {
        next: "Rename that entry to keep both, or uninstall it first.",
      });
    }
    // What the user has added to the entry stays.
    const entry = { ...before, ...this.#host.entry(launch), ...(env && { env: { ...before.env, ...env } }) };
    this.servers.set(this.#entryPath, entry);
    // An earlier release wrote it everywhere.
    if (openFolder && !namesFolder && before.env?.CLAUDE_PROJECT_DIR === openFolder)
      this.servers.remove([...this.#entryPath, "env", "CLAUDE_PROJECT_DIR"]);
  }
}
