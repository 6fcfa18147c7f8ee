import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Config, type Flags, loadConfig } from "../../config/config.ts";
import { inspectSite, realPath } from "../../features/projects/identity/locate.ts";
import { HOSTS, type Host, type Launch, SERVER_NAME, valueAt } from "../../hosts/hosts.ts";
import { copyRuntimeTo, DIST, lastingDist, nodePath } from "../../hosts/runtime.ts";
import { SettingsFile } from "../../hosts/settings/settings-file.ts";
import { type System, thisSystem, windowsAround } from "../../hosts/systems.ts";
import { InputError } from "../../lib/errors.ts";
import { Masker } from "../../tool/masking/masker.ts";
import { print, warn } from "./terminal.ts";

const HOOKS = ["hooks", "SessionStart"];
const OUR_HOOK = /(?:main\.js|throughline).* hook session-start$/;
const HOOK_SECONDS = 10;

export interface Options extends Flags {
  project?: boolean;
  dryRun?: boolean;
  windows?: boolean;
}

interface Target {
  config: Config;
  host: Host;
  system: System;
  servers: SettingsFile;
  /** Where our entry is in it. */
  entry: string[];
  hooks: SettingsFile | undefined;
}

/** Reads every file first, so that one that cannot be parsed stops all changes. */
async function resolveTarget(typed: string, options: Options): Promise<Target> {
  const squashed = (name: string): string => name.toLowerCase().replace(/[^a-z]|cli$/g, "");
  const [name, host] = Object.entries(HOSTS).find(([known]) => squashed(known) === squashed(typed)) ?? [];
  if (!host) throw new InputError(`There is no host "${typed}".`, { next: `Use ${Object.keys(HOSTS).join(", ")}.` });
  if (options.project && !host.projectFile)
    throw new InputError(`${name} has no settings for one repository.`, { next: "Leave out --project." });
  const config = loadConfig(options);
  const system = (options.windows ? windowsAround : thisSystem)(config.settings);
  const top = options.project
    ? ((await inspectSite(undefined, process.cwd())).repository?.top ?? process.cwd())
    : undefined;
  if (top === realPath(system.folders.home))
    throw new InputError("The home folder is not a project.", { next: "Go to a repository, or leave out --project." });
  const servers = new SettingsFile((top && host.projectFile?.(top)) || host.userFile(system.folders));
  const hooks = host.hooksFile && new SettingsFile(host.hooksFile(system.folders, top));
  return { config, host, system, servers, entry: [...host.section(servers.at([])), SERVER_NAME], hooks };
}

/** Where our hook is, with the place of its group. */
function hookIn(file: SettingsFile): (string | number)[] | undefined {
  const listAt = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  for (const [position, group] of listAt(file.at(HOOKS)).entries()) {
    const index = listAt(valueAt(group, ["hooks"])).findIndex((hook) =>
      OUR_HOOK.test(String(valueAt(hook, ["command"]))),
    );
    if (index >= 0) return [...HOOKS, position, "hooks", index];
  }
  return undefined;
}

async function apply({ config, servers, hooks }: Target, { dryRun }: Options): Promise<boolean> {
  const changed = [servers, hooks ?? []].flat().filter(({ isChanged }) => isChanged);
  const masker = await Masker.create(config.settings.redact);
  for (const file of changed) {
    if (!dryRun) file.save();
    print(dryRun ? `Would change ${file.path}:\n${masker.text(file.difference())}` : `Changed ${file.path}.`);
  }
  if (changed.length === 0) print(`Nothing to change in ${servers.path}.`);
  return changed.length > 0 && !dryRun;
}

export async function install(typed: string, options: Options): Promise<void> {
  const target = await resolveTarget(typed, options);
  const { config, host, system, servers, entry, hooks } = target;
  const dist = lastingDist(config.home);
  const launchWith = (...args: string[]): Launch => ({
    command: nodePath(),
    args: [
      join(dist, "main.js"),
      ...(config.home === join(homedir(), ".throughline") ? [] : ["--home", config.home]),
      ...(options.dotenv && config.dotenv ? ["--dotenv", config.dotenv] : []),
      ...args,
    ],
  });
  const own = launchWith(...(options.toolsets ? ["--toolsets", config.toolsets.join()] : []));
  const { env, ...launch } = system.launch({
    ...own,
    env: host.openFolder ? { CLAUDE_PROJECT_DIR: host.openFolder } : undefined,
  });
  const before = Object(servers.at(entry));
  if (before.url || before.httpUrl) {
    throw new InputError(`${servers.path} has an entry "${SERVER_NAME}" for a server elsewhere.`, {
      next: "Rename that entry to keep both, or uninstall it first.",
    });
  }
  // What the user has added to the entry stays.
  servers.set(entry, { ...before, ...host.entry(launch), ...(env && { env: { ...before.env, ...env } }) });

  const known = hooks && hookIn(hooks);
  const command = system.commandLine(launchWith("hook", "session-start"));
  if (!config.toolsets.includes("projects")) known && hooks.remove(known);
  else if (known) hooks.set([...known, "command"], command);
  // With no matcher it also runs after a compaction.
  else hooks?.set([...HOOKS, -1], { hooks: [{ type: "command", command, timeout: HOOK_SECONDS }] });

  const dotenv = join(config.home, ".env");
  if (!existsSync(dotenv)) print(`${options.dryRun ? "Would create" : "Created"} ${dotenv}, for keys and settings.`);
  if (!options.dryRun) {
    mkdirSync(config.home, { recursive: true, mode: 0o700 });
    if (!existsSync(dotenv)) writeFileSync(dotenv, readFileSync(join(DIST, ".env.example")), { mode: 0o600 });
    copyRuntimeTo(dist);
  }
  if (!(await apply(target, options))) return;
  print("Restart the host to use Throughline.");
  if (options.project) warn("The entry names paths on this machine, so think before you commit it.");
}

export async function uninstall(typed: string, options: Options): Promise<void> {
  const target = await resolveTarget(typed, options);
  const { config, servers, entry, hooks } = target;
  servers.remove(entry);
  const known = hooks && hookIn(hooks);
  if (known) hooks.remove(hooks.at([...known.slice(0, -1), "length"]) === 1 ? known.slice(0, -2) : known);
  if (await apply(target, options)) print(`Your memory stays in ${config.home}.`);
}
