import { join } from "node:path";
import { ALL_TOOLS } from "../app/registry/registry.ts";
import type { PermissionFormat } from "./host.ts";
import type { HostFiles } from "./settings/host-files.ts";
import type { SettingsFile } from "./settings/settings-file.ts";

/** The project tools that neither spend tokens nor remove anything. */
const HARMLESS_TOOLS = ALL_TOOLS.filter(
  (tool) => (tool.toolset === "projects" || tool.isAlwaysLoaded) && tool.effect !== "destructive" && !tool.isOpenWorld,
).map(({ name }) => name);

/** Our rules in a host's list of the tools that it calls without asking. */
export class Permissions {
  readonly #format: PermissionFormat;
  readonly #file: SettingsFile;
  /** By settings file, the rules that the user had written before we would have. Usually there is no such record. */
  readonly #usersOwn: SettingsFile;
  readonly #rules: Map<string, string>;

  constructor(format: PermissionFormat, files: HostFiles, where: { path: string; home: string; server: string }) {
    this.#format = format;
    this.#file = files.settings(where.path);
    this.#usersOwn = files.settings(join(where.home, "state", "own-rules.json"));
    this.#rules = new Map(HARMLESS_TOOLS.map((tool) => [format.rule(where.server, tool), tool]));
  }

  /** Answers with the tools that are newly allowed. Before the first time, every rule in the file is the user's. */
  add(isFirstTime: boolean): string[] {
    const { list, overrides } = this.#format;
    const own = this.#file.listAt(list).filter((rule) => this.#rules.has(String(rule)));
    if (isFirstTime && own.length > 0) this.#usersOwn.set([this.#file.path], own);
    else if (isFirstTime) this.#usersOwn.remove([this.#file.path]);
    const decided = [list, ...overrides].flatMap((path) => this.#file.listAt(path));
    const missing = [...this.#rules].filter(([rule]) => !decided.includes(rule));
    for (const [rule] of missing) this.#file.set([...list, this.#file.listAt(list).length], rule);
    return missing.map(([, tool]) => tool);
  }

  remove(): void {
    const own = this.#usersOwn.listAt([this.#file.path]);
    for (const rule of [...this.#rules.keys()].filter((ours) => !own.includes(ours))) {
      const index = this.#file.listAt(this.#format.list).indexOf(rule);
      if (index >= 0) this.#file.remove([...this.#format.list, index]);
    }
    this.#usersOwn.remove([this.#file.path]);
  }
}
