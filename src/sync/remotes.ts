import type { Settings } from "../config/settings.ts";
import { ConfigError, explain } from "../lib/errors.ts";
import type { StreamType } from "../storage/log/entry.ts";
import type { Journal } from "../storage/log/journal.ts";
import { Exchange, type Wanted } from "./exchange.ts";
import type { Memo, Remote, SyncAdapter } from "./remote.ts";
import { AnythingLlm } from "./remotes/anythingllm.ts";
import { Foundry } from "./remotes/foundry.ts";
import { GitHub } from "./remotes/github/github.ts";
import { type RemoteStatus, Sync } from "./sync.ts";

const MEMO = "memo";

function memosIn(journal: Journal): (destination: string) => Memo {
  return (destination) => ({
    read: async () => (await journal.read((reader) => reader.remote(destination).all(MEMO))).get(MEMO),
    write: (value) => journal.bookkeep((reader) => reader.remote(destination).set(MEMO, MEMO, value)),
  });
}

function createRemote(
  name: string,
  types: StreamType[],
  settings: Settings,
  journal: Journal,
  adapter: SyncAdapter,
): Remote {
  if (name === "anythingllm") return new AnythingLlm(settings, adapter, memosIn(journal));
  if (name === "foundry") return new Foundry(settings, adapter);
  if (name === "github") return new GitHub(settings, adapter, types, memosIn(journal));
  throw new ConfigError(`There is no remote "${name}".`, {
    next: "Set STORY_TELLER_BACKEND to anythingllm, foundry or github.",
  });
}

/** Every remote that the settings name. One that is set up wrongly is reported, and stops nothing else. */
export class Remotes {
  readonly #syncs: Sync[] = [];
  readonly #broken: RemoteStatus[] = [];

  constructor(named: Map<string, StreamType[]>, settings: Settings, journal: Journal, adapter: SyncAdapter) {
    for (const [name, types] of named) {
      try {
        this.#syncs.push(
          new Sync(
            new Exchange(createRemote(name, types, settings, journal, adapter), journal, adapter),
            journal,
            settings.redact,
          ),
        );
      } catch (error) {
        this.#broken.push({ name, pending: null, last_error: explain(error) });
      }
    }
  }

  listDestinations(type: StreamType): string[] {
    return this.#selectByType([type]).map(({ exchange }) => exchange.remote.destination);
  }

  start(): void {
    for (const sync of this.#syncs) sync.start();
  }

  pushSoon(): void {
    for (const sync of this.#syncs) sync.pushSoon();
  }

  /** Waits briefly, and answers the names of the remotes that the store may be behind. */
  async catchUp(wanted: Wanted, waitMs?: number): Promise<string[]> {
    const names = this.#selectByType(wanted.types).map(async (sync) =>
      (await sync.catchUp(wanted, waitMs)) ? [] : sync.exchange.remote.name,
    );
    return (await Promise.all(names)).flat();
  }

  async sync(): Promise<RemoteStatus[]> {
    await Promise.all(this.#syncs.map((sync) => sync.now()));
    // What one remote gave, another may lack.
    if (this.#syncs.length > 1) await Promise.all(this.#syncs.map((sync) => sync.now()));
    return this.status();
  }

  async status(): Promise<RemoteStatus[]> {
    return [...(await Promise.all(this.#syncs.map((sync) => sync.status()))), ...this.#broken];
  }

  /** Tries for `waitMs` to push what is pending. */
  async close(waitMs: number): Promise<void> {
    await Promise.all(this.#syncs.map((sync) => sync.close(waitMs)));
  }

  #selectByType(types: readonly StreamType[] | undefined): Sync[] {
    return this.#syncs.filter(({ exchange }) => !types || types.some((type) => exchange.remote.types.includes(type)));
  }
}
