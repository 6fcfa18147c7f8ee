import type { Config } from "../config.ts";
import { type Caller, localCaller } from "../journal/caller.ts";
import { type Journal, Store } from "../journal/journal.ts";
import { openSqlite } from "../journal/sqlite.ts";
import { noteFilers } from "../projects/notes.ts";
import { profileFilers } from "../projects/profile.ts";
import { Projects } from "../projects/projects.ts";

/** All that a tool can reach, on behalf of one caller. */
export interface Context {
  config: Config;
  journal: Journal;
  projects: Projects;
}

export interface App {
  contextFor(caller?: Caller): Context;
  close(): Promise<void>;
}

export function openStore(home: string): Store {
  return new Store(() => openSqlite(home), { ...noteFilers, ...profileFilers });
}

/** Nothing is opened or created until it is first used. */
export function createApp(config: Config): App {
  const store = openStore(config.home);
  return {
    contextFor(caller = localCaller(config.userName)) {
      const journal = store.journalFor(caller);
      return { config, journal, projects: new Projects(journal, config.workingFolder) };
    },
    close: () => store.close(),
  };
}
