import { StoreError } from "../../lib/errors.ts";
import { TERMS_VERSION } from "../../search/terms.ts";
import type { Database, Mode, Sql } from "../db/database.ts";
import { readMeta, writeMeta } from "../db/meta.ts";
import { FORMAT_VERSION, migrate, refuseNewerFormat } from "../db/migrations.ts";
import type { Projectors } from "../projections/projection.ts";
import { type Caller, localCaller, refuseReadOnly } from "./caller.ts";
import type { Entry } from "./entry.ts";
import type { Reader, Session, Writer } from "./transaction.ts";

/** Raise this whenever an entry would be projected differently: stores then rebuild their view. */
const PROJECTION_VERSION = 2;
const VIEW_VERSION = PROJECTION_VERSION + TERMS_VERSION;

/** The journal as one caller sees it. A transaction must await nothing but its own queries. */
export interface Journal {
  caller: Caller;
  read<Result>(work: (reader: Reader) => Promise<Result>): Promise<Result>;
  write<Result>(work: (writer: Writer) => Promise<Result>): Promise<Result>;
  /** Changes jobs, usage or leases without waiting for the disk. The next write takes them along. */
  bookkeep<Result>(work: (reader: Reader) => Promise<Result>): Promise<Result>;
  /** Bookkeeping of one statement, which waits for no other. */
  count<Result>(work: (reader: Reader) => Promise<Result>): Promise<Result>;
  /** Clears the store's files of whatever has been erased. Slow, unless there is nothing to clear. */
  scrub(): Promise<void>;
  describe(): Promise<Record<string, unknown>>;
  /** Whether an entry is of a known kind but cannot be read as one. Once merged, it could never be mended. */
  isDamaged(entry: Entry): boolean;
}

async function readViewVersion(sql: Sql): Promise<number> {
  return Number((await readMeta(sql, "view_version")) ?? 0);
}

/** A newer release may upgrade the store while this process runs. Writing by older rules would then spoil it. */
async function refuseNewerStore(sql: Sql): Promise<void> {
  refuseNewerFormat(await sql.formatVersion());
  if ((await readViewVersion(sql)) > VIEW_VERSION) {
    const next = "Upgrade throughline-mcp and start it again.";
    throw new StoreError("The store was indexed by a newer release. Nothing was changed.", { next });
  }
}

/** The one store behind every caller's journal. It is opened on first use, and again if that failed. */
export class Store {
  readonly #connect: () => Promise<Database>;
  readonly #filers: Projectors;
  readonly #unrestricted: Session;
  #opening: Promise<Database> | undefined;
  /** Called after each write. */
  onWrite = (): void => {};

  constructor(connect: () => Promise<Database>, projectors: Projectors) {
    this.#connect = connect;
    this.#filers = projectors;
    this.#unrestricted = this.#createSession(localCaller(""));
  }

  journalFor(caller: Caller): Journal {
    const session = this.#createSession(caller);
    const as =
      <Name extends "Reader" | "Writer">(mode: Mode, name: Name) =>
      async <Result>(work: (opened: { Reader: Reader; Writer: Writer }[Name]) => Promise<Result>): Promise<Result> => {
        // It brings the query builder, which a server does not need to start.
        const kinds = await import("./transaction.ts");
        return this.#transaction(mode, async (sql) => {
          const streams = await caller.restriction?.streams(new kinds.Reader(sql, this.#unrestricted));
          return work(new kinds[name](sql, session, streams) as Writer);
        });
      };
    return {
      caller,
      read: as("read", "Reader"),
      write: async (work) => {
        refuseReadOnly(caller);
        const result = await as("write", "Writer")(work);
        this.onWrite();
        return result;
      },
      bookkeep: as("bookkeeping", "Reader"),
      count: as("counting", "Reader"),
      isDamaged: (entry) =>
        entry.body !== null && Object.hasOwn(this.#filers, entry.kind) && !this.#filers[entry.kind]?.(entry),
      scrub: async () => this.#scrub(await this.#open()),
      describe: async () => ({ ...(await (await this.#open()).describe()), format: FORMAT_VERSION }),
    };
  }

  /** Builds the view and the search index afresh from the entries. */
  rebuild(): Promise<void> {
    return this.#transaction("write", (sql) => this.#rebuild(sql));
  }

  async close(): Promise<void> {
    const database = await this.#opening?.catch(() => undefined);
    this.#opening = undefined;
    await database?.close();
  }

  #createSession(caller: Caller): Session {
    return { caller, projectors: this.#filers, catalogues: new Map() };
  }

  async #transaction<Result>(mode: Mode, work: (sql: Sql) => Promise<Result>): Promise<Result> {
    return (await this.#open()).transaction(mode, async (sql) => {
      await refuseNewerStore(sql);
      return work(sql);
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
    const database = await this.#connect();
    try {
      const isCurrent = async (sql: Sql): Promise<boolean> =>
        (await sql.formatVersion()) >= FORMAT_VERSION && (await readViewVersion(sql)) >= VIEW_VERSION;
      if (!(await database.transaction("read", isCurrent))) {
        await database.transaction("write", async (sql) => {
          await migrate(sql);
          if (!(await isCurrent(sql))) await this.#rebuild(sql);
        });
      }
      await database.transaction("read", refuseNewerStore);
      // Finishes a `forget` that was cut short. A failure must not lock the user out: the next start tries again.
      await this.#scrub(database).catch(() => {});
      return database;
    } catch (error) {
      await database.close();
      throw error;
    }
  }

  async #rebuild(sql: Sql): Promise<void> {
    const { rebuildView } = await import("../projections/view.ts");
    for (const { num } of await sql.db.selectFrom("streams").select("num").execute()) {
      await rebuildView({ sql, stream: num, projectors: this.#filers });
    }
    await writeMeta(sql, "view_version", String(VIEW_VERSION));
  }

  async #scrub(database: Database): Promise<void> {
    const erasure = await database.transaction("read", (sql) => readMeta(sql, "unscrubbed"));
    if (!erasure) return;
    await database.scrub();
    await database.transaction("write", ({ db }) =>
      db.deleteFrom("meta").where("name", "=", "unscrubbed").where("value", "=", erasure).execute(),
    );
  }
}
