import { Library } from "../books/library.ts";
import type { Config } from "../config.ts";
import { type Caller, localCaller } from "../journal/caller.ts";
import { type Journal, Store } from "../journal/journal.ts";
import { openSqlite } from "../journal/sqlite.ts";
import { Background } from "../models/background.ts";
import { Models } from "../models/models.ts";
import { Router } from "../models/router.ts";
import { remarkFilers } from "../projects/conversation.ts";
import { noteFilers } from "../projects/notes.ts";
import { profileFilers } from "../projects/profile.ts";
import { Projects } from "../projects/projects.ts";
import type { ProjectLinks } from "../threads/context.ts";
import { threadFilers } from "../threads/entries.ts";
import { projectLinksOf } from "./project-links.ts";

/** All that a tool can reach, on behalf of one caller. */
export interface Context {
  config: Config;
  journal: Journal;
  projects: Projects;
  projectLinks: ProjectLinks;
  models: Models;
  library: Library;
}

export interface App {
  contextFor(caller?: Caller): Context;
  close(): Promise<void>;
}

export function openStore(home: string): Store {
  return new Store(() => openSqlite(home), { ...noteFilers, ...profileFilers, ...remarkFilers, ...threadFilers });
}

/** Nothing is opened or created until it is first used. */
export function createApp(config: Config): App {
  const store = openStore(config.home);
  const router = new Router(config.settings);
  const background = new Background();
  return {
    contextFor(caller = localCaller(config.userName)) {
      const journal = store.journalFor(caller);
      const projects = new Projects(journal, config.workingFolder);
      const library = new Library(config.settings, config.workingFolder, caller);
      return {
        config,
        journal,
        library,
        projects,
        projectLinks: projectLinksOf(projects),
        models: new Models(router, journal, background),
      };
    },
    async close() {
      await background.close();
      await store.close();
    },
  };
}
