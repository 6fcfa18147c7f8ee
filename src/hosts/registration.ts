import { homedir } from "node:os";
import { join } from "node:path";
import type { Config, Flags } from "../config/config.ts";
import { inspectSite, realPath } from "../features/projects/identity/locate.ts";
import { InputError } from "../lib/errors.ts";
import type { HookFormat, Host, Launch } from "./host.ts";
import { lastingDist, nodePath } from "./runtime.ts";
import { SettingsFile } from "./settings/settings-file.ts";
import { type System, thisSystem, windowsAround } from "./systems.ts";

const SERVER_NAME = "throughline";

export interface RegistrationOptions extends Flags {
  /** In the repository's files, in place of the user's own. */
  project?: boolean;
  /** With the Windows host, from inside WSL. */
  windows?: boolean;
}

/** This server's entry and hook in one host's files. They change in memory, until the caller saves `changedFiles`. */
export class Registration {
  readonly servers: SettingsFile;
  readonly #hooks: { file: SettingsFile; format: HookFormat } | undefined;
  readonly #entryPath: string[];
  readonly #host: Host;
  readonly #system: System;

  /** Reads every file first, so that one that cannot be parsed stops all changes. */
  static async open(
    host: Host,
    { settings }: Config,
    { project, windows }: RegistrationOptions,
  ): Promise<Registration> {
    if (project && !host.projectFile)
      throw new InputError(`${host.name} has no settings for one repository.`, { next: "Leave out --project." });
    const system = (windows ? windowsAround : thisSystem)(settings);
    const top = project ? ((await inspectSite(undefined, process.cwd())).repository?.top ?? process.cwd()) : undefined;
    if (top === realPath(system.folders.home))
      throw new InputError("The home folder is not a project.", {
        next: "Go to a repository, or leave out --project.",
      });
    return new Registration(host, system, top);
  }

  private constructor(host: Host, system: System, top: string | undefined) {
    this.#host = host;
    this.#system = system;
    this.servers = new SettingsFile((top && host.projectFile?.(top)) || host.userFile(system.folders));
    this.#hooks = host.hooks && { file: new SettingsFile(host.hooks.file(system.folders, top)), format: host.hooks };
    this.#entryPath = [...host.section(this.servers), SERVER_NAME];
  }

  get changedFiles(): SettingsFile[] {
    return [this.servers, this.#hooks?.file ?? []].flat().filter(({ isChanged }) => isChanged);
  }

  /** The host's commands repeat the `flags` that `install` was given. */
  add(config: Config, flags: Flags): void {
    const launchWith = (...args: string[]): Launch => ({
      command: nodePath(),
      args: [
        join(lastingDist(config.home), "main.js"),
        ...(config.home === join(homedir(), ".throughline") ? [] : ["--home", config.home]),
        ...(flags.dotenv && config.dotenv ? ["--dotenv", config.dotenv] : []),
        ...args,
      ],
    });
    this.#setEntry(launchWith(...(flags.toolsets ? ["--toolsets", config.toolsets.join()] : [])));
    if (!this.#hooks) return;
    const { file, format } = this.#hooks;
    if (config.toolsets.includes("projects"))
      format.add(file, this.#system.commandLine(launchWith("hook", "session-start")));
    else format.remove(file);
  }

  remove(): void {
    this.servers.remove(this.#entryPath);
    this.#hooks?.format.remove(this.#hooks.file);
  }

  #setEntry(own: Launch): void {
    const { openFolder } = this.#host;
    const { env, ...launch } = this.#system.launch({
      ...own,
      env: openFolder ? { CLAUDE_PROJECT_DIR: openFolder } : undefined,
    });
    const before = Object(this.servers.at(this.#entryPath));
    if (before.url || before.httpUrl) {
      throw new InputError(`${this.servers.path} has an entry "${SERVER_NAME}" for a server elsewhere.`, {
        next: "Rename that entry to keep both, or uninstall it first.",
      });
    }
    // What the user has added to the entry stays.
    const entry = { ...before, ...this.#host.entry(launch), ...(env && { env: { ...before.env, ...env } }) };
    this.servers.set(this.#entryPath, entry);
  }
}
