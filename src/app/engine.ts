import type { Config } from "../config/config.ts";
import { Library } from "../features/books/library.ts";
import { Projects } from "../features/projects/projects.ts";
import { Background } from "../models/background.ts";
import { Models } from "../models/models.ts";
import { Router } from "../models/router.ts";
import { type Caller, localCaller } from "../storage/log/caller.ts";
import { Upkeep } from "../storage/upkeep.ts";
import type { Context } from "./context.ts";
import { createProjectLinks } from "./project-links.ts";
import { openRemotes } from "./remote-access.ts";
import { openStore } from "./store.ts";

/** Hosts kill a server two seconds after they ask it to stop. */
const CLOSING_PUSH_MS = 1500;

export interface Engine {
  contextFor(caller?: Caller): Context;
  /** Tries briefly to push what is pending, unless `pushMs` is 0. */
  close(pushMs?: number): Promise<void>;
}

/** Nothing is opened or created until it is first used. */
export async function createEngine(config: Config): Promise<Engine> {
  const store = openStore(config.home, config.settings.databaseUrl);
  const upkeep = new Upkeep(store, () => {});
  const router = new Router(config.settings);
  const background = new Background();
  const remotes = await openRemotes(config.settings, store.journalFor(localCaller(config.userName)));
  store.onWrite = () => remotes?.pushSoon();
  return {
    contextFor(caller = localCaller(config.userName)) {
      const journal = store.journalFor(caller);
      const projects = new Projects(journal, config.workingFolder);
      const library = new Library(config.settings.books, config.workingFolder, caller);
      return {
        config,
        journal,
        remotes,
        library,
        projects,
        projectLinks: createProjectLinks(projects),
        models: new Models(router, journal, background),
      };
    },
    async close(pushMs = CLOSING_PUSH_MS) {
      await background.close();
      await remotes?.close(pushMs);
      await upkeep.close();
      await store.close();
    },
  };
}
