import type { Settings } from "../config/settings.ts";
import type { StreamType } from "../storage/log/entry.ts";
import type { Journal } from "../storage/log/journal.ts";
import type { Remotes } from "../sync/remotes.ts";

/** With no remote named, none of their code is loaded. */
export async function openRemotes(settings: Settings, journal: Journal): Promise<Remotes | undefined> {
  const named = new Map<string, StreamType[]>();
  for (const type of ["project", "thread"] as const)
    for (const name of new Set(settings.remotes[type])) named.set(name, [...(named.get(name) ?? []), type]);
  if (named.size === 0) return undefined;
  const [{ Remotes }, { adapter }] = await Promise.all([import("../sync/remotes.ts"), import("./sync-adapter.ts")]);
  return new Remotes(named, settings, journal, adapter);
}
