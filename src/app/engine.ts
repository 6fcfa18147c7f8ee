import { existsSync } from "node:fs";
import { type Config, embeddingsChoiceIn } from "../config/config.ts";
import { Projects } from "../features/projects/projects.ts";
import { Holders } from "../features/projects/tasks/holders.ts";
import { digestRecentWork } from "../features/threads/capture/digest.ts";
import { keepDefectLog } from "../lib/defects.ts";
import { logIfDefect } from "../lib/errors.ts";
import { type Caller, localCaller } from "../storage/log/caller.ts";
import { Upkeep } from "../storage/upkeep.ts";
import type { BaseContext, Services } from "./context.ts";
import { openRemotes } from "./remotes.ts";
import type { SharedServices } from "./services.ts";
import { hasStore, openStore } from "./store.ts";

/** Hosts kill a server two seconds after they ask it to stop. */
const CLOSING_PUSH_MS = 1500;
/** How often a server looks whether embeddings have been switched on. */
const EMBEDDINGS_LOOK_MS = 1000;

export interface Engine {
  contextFor(caller?: Caller): BaseContext;
  /** For a server: syncs with the remotes, and takes up a rebuild of the index without waiting for a call. */
  startBackgroundWork(): void;
  finishRebuild: Upkeep["finishRebuild"];
  /** Tries briefly to push what is pending, unless `pushMs` is 0. */
  close(pushMs?: number): Promise<void>;
}

/** One for each process. Nothing is opened or created until it is first used. A hook is too brief for upkeep. */
export async function createEngine(config: Config, { hasUpkeep = true } = {}): Promise<Engine> {
  const { settings } = config;
  keepDefectLog(config.home, settings.redact);
  settings.check();
  const store = openStore(config.home, settings.databaseUrl, settings.backups);
  const upkeep = hasUpkeep ? new Upkeep(store, logIfDefect) : undefined;
  const remotes = await openRemotes(settings, store.journalFor(localCaller(config.userName)));
  store.onWrite = () => remotes?.pushSoon();
  const holders = new Holders();
  let shared: SharedServices | undefined;
  let watch: NodeJS.Timeout | undefined;
  const loadShared = async (): Promise<SharedServices> => {
    const { createServices } = await import("./services.ts");
    shared ??= createServices(config, store.journalFor(localCaller(config.userName)), () => watch !== undefined);
    return shared;
  };
  return {
    contextFor(caller = localCaller(config.userName)) {
      const journal = store.journalFor(caller);
      const projects = new Projects(journal, config, digestRecentWork);
      let services: Services | undefined;
      const loadServices = async (): Promise<Services> => {
        if (services) return services;
        const { forCaller } = await loadShared();
        services ??= forCaller(journal, projects);
        return services;
      };
      return { config, journal, remotes, projects, holders, loadServices };
    },
    startBackgroundWork() {
      remotes?.start();
      upkeep?.watch(() => hasStore(config));
      watch = setInterval(() => {
        if (!existsSync(embeddingsChoiceIn(config.home))) return;
        clearInterval(watch);
        loadShared()
          .then(({ embeddings }) => embeddings.load())
          .catch(logIfDefect);
      }, EMBEDDINGS_LOOK_MS).unref();
    },
    finishRebuild: async (isWhole, onProgress) => (await upkeep?.finishRebuild(isWhole, onProgress)) ?? 0,
    async close(pushMs = CLOSING_PUSH_MS) {
      clearInterval(watch);
      await shared?.close();
      await remotes?.close(pushMs);
      await upkeep?.close();
      await store.close();
    },
  };
}

export async function withEngine(config: Config, run: (engine: Engine) => Promise<void>): Promise<void> {
  if (config.dotenv) {
    const { findWarnings } = await import("../config/warnings.ts");
    for (const warning of findWarnings(config.dotenv)) process.stderr.write(`${warning}\n`);
  }
  const engine = await createEngine(config);
  await run(engine).finally(engine.close);
}
