import type { Config } from "../config/config.ts";
import { inspectSite } from "../features/projects/identity/locate.ts";
import { errorMessage } from "../lib/errors.ts";
import { readLastRun } from "./hooks/last-run.ts";
import type { Host } from "./host.ts";
import { HOSTS, isPresent } from "./hosts.ts";
import { Registration, type Scope } from "./registration.ts";
import { thisSystem } from "./systems.ts";

export interface HookStatus {
  name: string;
  installed: boolean;
  /** Null if it has never run in this host. */
  last_run: string | null;
}

export interface HostStatus {
  name: string;
  found: boolean;
  /** Its settings, or this repository's, have our entry. */
  server: boolean;
  hooks: HookStatus[];
  /** Why its settings cannot be read. */
  error: string | undefined;
}

function inspectHost(host: Host, config: Config, scope: Scope): HostStatus {
  const installed = new Set<string>();
  let server = false;
  let error: string | undefined;
  try {
    for (const top of new Set([undefined, host.projectFile && scope.top])) {
      const registration = new Registration(host, config, { ...scope, top });
      server ||= registration.hasServer;
      for (const { hook } of registration.hooks) installed.add(hook);
    }
  } catch (cause) {
    error = errorMessage(cause);
  }
  const hooks = [...new Set(host.hooks?.events.map(({ hook }) => hook))].map((name) => ({
    name,
    installed: installed.has(name),
    last_run: readLastRun(config.home, host.name, name)?.toISOString() ?? null,
  }));
  return { name: host.name, found: isPresent(host, scope.system.folders), server, hooks, error };
}

/** What is installed in each host, for the user or for the repository at hand. */
export async function inspectHosts(config: Config): Promise<HostStatus[]> {
  const site = await inspectSite(undefined, config.workingFolder);
  const scope = { system: thisSystem(config.settings), top: site.repository?.top ?? config.workingFolder };
  return HOSTS.map((host) => inspectHost(host, config, scope));
}
