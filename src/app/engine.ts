import type { Config } from "../config/config.ts";
import { Library } from "../features/books/library.ts";
import { remarkProjectors } from "../features/projects/context/conversation.ts";
import { profileProjectors } from "../features/projects/identity/profile.ts";
import { noteProjectors } from "../features/projects/notes/notes.ts";
import { Projects } from "../features/projects/projects.ts";
import { threadProjectors } from "../features/threads/entries.ts";
import { Background } from "../models/background.ts";
import { Models } from "../models/models.ts";
import { Router } from "../models/router.ts";
import type { Database } from "../storage/db/database.ts";
import { type Caller, localCaller } from "../storage/log/caller.ts";
import { Store } from "../storage/log/journal.ts";
import type { Context } from "./context.ts";
import { createProjectLinks } from "./project-links.ts";
import { openRemotes } from "./remote-access.ts";

/** Hosts kill a server two seconds after they ask it to stop. */
const CLOSING_PUSH_MS = 1500;

export interface Engine {
  contextFor(caller?: Caller): Context;
  /** Tries briefly to push what is pending, unless `pushMs` is 0. */
  close(pushMs?: number): Promise<void>;
}

export function openStore(home: string, databaseUrl?: string): Store {
  const connect = async (): Promise<Database> =>
    databaseUrl
      ? (await import("../storage/db/postgres.ts")).openPostgres(databaseUrl)
      : (await import("../storage/db/sqlite.ts")).openSqlite(home);
  return new Store(connect, { ...noteProjectors, ...profileProjectors, ...remarkProjectors, ...threadProjectors });
}

/** Nothing is opened or created until it is first used. */
export async function createEngine(config: Config): Promise<Engine> {
  const store = openStore(config.home, config.settings.text("THROUGHLINE_DATABASE_URL"));
  const router = new Router(config.settings);
  const background = new Background();
  const remotes = await openRemotes(config.settings, store.journalFor(localCaller(config.userName)));
  store.onWrite = () => remotes?.pushSoon();
  return {
    contextFor(caller = localCaller(config.userName)) {
      const journal = store.journalFor(caller);
      const projects = new Projects(journal, config.workingFolder);
      const library = new Library(config.settings, config.workingFolder, caller);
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
      await store.close();
    },
  };
}
