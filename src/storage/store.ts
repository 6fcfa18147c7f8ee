import sql from "sql-template-tag";
import { StoreError } from "../lib/errors.ts";
import type { Backups } from "./backups/backups.ts";
import type { Access, Database } from "./db/database.ts";
import { FORMAT_VERSION, refuseNewerFormat } from "./db/format.ts";
import { readMeta, writeMeta } from "./db/meta.ts";
import { PostingCache } from "./index/posting-cache.ts";
import { type Caller, refuseReadOnly } from "./log/caller.ts";
import type { Journal } from "./log/journal.ts";
import type { StoreScope } from "./log/scope.ts";
import { type Caches, Reader, Writer } from "./log/transaction.ts";
import { CatalogueCache } from "./projections/catalogue.ts";
import { createHeadCache } from "./projections/latest.ts";
import type { ViewRules } from "./projections/projection.ts";
import { continueRebuild, countOutdated, startRebuild } from "./projections/rebuild.ts";

const READ: Access = { mode: "read" };
const WRITE: Access = { mode: "write" };

const readViewVersion = ({ meta }: StoreScope): number => Number(meta.view_version ?? 0);
const hasOlderView = (scope: StoreScope): boolean => readViewVersion(scope) < scope.rules.version;

/** A newer release may upgrade the store while this process runs. Writing by older rules would then spoil it. */
function refuseNewerStore(scope: StoreScope): void {
  refuseNewerFormat(Number(scope.meta.format));
  if (readViewVersion(scope) <= scope.rules.version) return;
  const next = "Upgrade throughline-mcp and start it again.";
  throw new StoreError("The store was indexed by a newer release. Nothing was changed.", { next });
}

/** The one store behind every caller's journal. It is opened on first use, and again if that failed. */
export class Store {
  /** Undefined for a database server, which has its own. */
  readonly backups: Backups | undefined;
  readonly #connect: () => Promise<Database>;
  readonly #rules: ViewRules;
  readonly #caches: Caches = {
    catalogues: new CatalogueCache(),
    heads: createHeadCache(),
    postings: new PostingCache(),
  };
  #opening: Promise<Database> | undefined;
  #opened: Promise<void> | undefined;
  #isIndexing = false;
  /** Called after each write. */
  onWrite = (): void => {};
  /** Called whenever a transaction finds that the view is still to be rebuilt. */
  onOutdatedView = (): void => {};
  /** Called once the store is open. Reads wait for it. */
  onOpen = async (): Promise<void> => {};

  constructor(connect: () => Promise<Database>, rules: ViewRules, backups?: Backups) {
    this.backups = backups;
    this.#connect = connect;
    this.#rules = rules;
  }

  journalFor(caller: Caller): Journal {
    const { projectors } = this.#rules;
    const isIndexing = (): boolean => this.#isIndexing;
    const findAllowed = (scope: StoreScope): Promise<ReadonlySet<string>> | undefined =>
      caller.restriction?.streams(new Reader(scope, this.#caches, caller));
    const asReader =
      (access: Access): Journal["read"] =>
      (work) =>
        this.#transaction(access, async (scope) =>
          work(new Reader(scope, this.#caches, caller, await findAllowed(scope))),
        );
    return {
      caller,
      get isIndexing() {
        return isIndexing();
      },
      read: async (work) => {
        await this.#open();
        await this.#opened;
        return asReader(READ)(work);
      },
      bookkeep: asReader({ mode: "bookkeeping" }),
      count: asReader({ mode: "counting" }),
      write: async (work, streams) => {
        refuseReadOnly(caller);
        const result = await this.#write(streams, async (scope) =>
          work(new Writer(scope, this.#caches, caller, await findAllowed(scope))),
        );
        this.onWrite();
        return result;
      },
      isDamaged: (entry) =>
        entry.body !== null && Object.hasOwn(projectors, entry.kind) && !projectors[entry.kind]?.(entry),
      scrub: () => this.#scrub(),
      updateBackups: async () => (await this.backups?.update()) ?? [],
      describe: async () => ({ ...(await (await this.#open()).describe()), format: FORMAT_VERSION }),
    };
  }

  /** Marks the whole view as outdated if its rules have changed, or in any case if `isForced`. */
  startRebuild(isForced: boolean): Promise<void> {
    return this.#write(undefined, async (scope) => (isForced ? startRebuild(scope) : undefined));
  }

  /** Takes one short step of a rebuild, if one is due. Answers whether more may remain. */
  async continueRebuild(): Promise<boolean> {
    const hasMore = await this.#write(undefined, continueRebuild);
    if (!hasMore) this.#isIndexing = false;
    return hasMore;
  }

  /** How many entries a rebuild that is under way has still to do. */
  countOutdated(): Promise<number> {
    return this.#transaction(READ, countOutdated);
  }

  async close(): Promise<void> {
    const database = await this.#opening?.catch(() => undefined);
    this.#opening = undefined;
    await database?.close();
  }

  /** Before any entry is added by this release's rules, those that were added by older ones must be marked. */
  async #write<Result>(
    streams: readonly string[] | undefined,
    work: (scope: StoreScope) => Promise<Result>,
  ): Promise<Result> {
    const done = await this.#transaction({ mode: "write", streams }, async (scope) => {
      if (hasOlderView(scope) && streams) return undefined;
      if (hasOlderView(scope)) startRebuild(scope);
      return { result: await work({ ...scope, locked: streams }) };
    });
    return done ? done.result : this.#write(undefined, work);
  }

  async #transaction<Result>(access: Access, work: (scope: StoreScope) => Promise<Result>): Promise<Result> {
    return (await this.#open()).transaction(access, async (tx) => {
      const scope = { tx, meta: await readMeta(tx), rules: this.#rules };
      refuseNewerStore(scope);
      this.#isIndexing = hasOlderView(scope) || scope.meta.indexing !== undefined;
      if (this.#isIndexing) this.onOutdatedView();
      return work(scope);
    });
  }

  #open(): Promise<Database> {
    this.#opening ??= this.#prepare().catch((error: unknown) => {
      this.#opening = undefined;
      throw error;
    });
    return this.#opening;
  }

  async #prepare(): Promise<Database> {
    this.backups?.refuseEmptied();
    const database = await this.#connect();
    try {
      const version = await database.transaction(READ, (tx) => tx.readFormatVersion());
      refuseNewerFormat(version);
      if (version > 0 && version < FORMAT_VERSION) await this.backups?.takeBeforeUpgrade();
      if (version < FORMAT_VERSION) await this.#migrate(database);
      this.#opened = this.onOpen();
      return database;
    } catch (error) {
      await database.close();
      throw error;
    }
  }

  async #migrate(database: Database): Promise<void> {
    const { migrate } = await import("./db/migrations.ts");
    await database.transaction(WRITE, async (tx) => {
      const isNew = (await migrate(tx)) === 0;
      if (isNew) writeMeta({ tx, meta: {} }, "view_version", String(this.#rules.version));
    });
  }

  async #scrub(): Promise<void> {
    const erasure = await this.#transaction(READ, async ({ meta }) => meta.unscrubbed);
    if (!erasure) return;
    await (await this.#open()).scrub();
    await this.backups?.update();
    await this.#transaction(WRITE, async ({ tx }) =>
      tx.send(sql`delete from meta where name = 'unscrubbed' and value = ${erasure}`),
    );
  }
}
