import type { Config } from "../config/config.ts";
import { Library } from "../features/books/library.ts";
import type { Projects } from "../features/projects/projects.ts";
import { Background } from "../models/background.ts";
import { SharedEmbeddings } from "../models/embeddings/embeddings.ts";
import { Models } from "../models/models.ts";
import { Router } from "../models/router.ts";
import type { Journal } from "../storage/log/journal.ts";
import type { Services } from "./context.ts";
import { createProjectLinks } from "./project-links.ts";

export interface SharedServices {
  forCaller(journal: Journal, projects: Projects): Services;
  embeddings: SharedEmbeddings;
  close(): Promise<void>;
}

/** The half of the engine that hooks never load. */
export function createServices(config: Config, localJournal: Journal, isServer: () => boolean): SharedServices {
  const { settings, workingFolder } = config;
  const embeddings = new SharedEmbeddings(config, localJournal, isServer);
  const router = new Router(settings);
  const background = new Background();
  return {
    forCaller: (journal, projects) => ({
      library: new Library(settings.books, workingFolder, journal.caller),
      projectLinks: createProjectLinks(projects, config.home),
      models: new Models(router, journal, background),
      embeddings: embeddings.forCaller(journal),
    }),
    embeddings,
    async close() {
      await background.close();
      await embeddings.close();
    },
  };
}
