import type { Selectable } from "kysely";
import { InputError } from "../../lib/errors.ts";
import { type Sql, type StoredEntry, type Tables, toEntry } from "../db/database.ts";
import { readMeta } from "../db/meta.ts";
import { Index } from "../index/postings.ts";
import { PARTITION_COLUMNS, type Partition } from "../projections/partitions.ts";
import { CATALOGUE, type Projectors } from "../projections/projection.ts";
import { JobTable } from "../state/jobs.ts";
import { Leases } from "../state/leases.ts";
import { RemoteTable } from "../state/remotes.ts";
import { TokenTable } from "../state/tokens.ts";
import { UsageTable } from "../state/usage.ts";
import type { Caller } from "./caller.ts";
import { idRange, type StreamRef, type StreamType } from "./entry.ts";
import { Stream } from "./stream.ts";
import { WritableStream } from "./writable-stream.ts";

type StreamRow = Selectable<Tables["streams"]>;

/** Each stream's current catalogue entries, by stream id. The same object for as long as none changes. */
export type Catalogue = ReadonlyMap<string, StoredEntry[]>;

/** What one caller keeps between transactions. */
export interface Session {
  caller: Caller;
  projectors: Projectors;
  catalogues: Map<StreamType, { revision: string | undefined; catalogue: Catalogue }>;
}

export interface StreamPartitions {
  stream: Stream;
  partitions: Partition[];
}

/** One consistent view of the streams that a caller may open. The others do not exist for it. */
export class Reader {
  protected readonly sql: Sql;
  protected readonly session: Session;
  /** Streams that this transaction writes to, which it may have only just created. */
  protected readonly edited = new Set<string>();
  readonly #allowed: ReadonlySet<string> | undefined;

  /** Without `allowed`, every stream is. */
  constructor(sql: Sql, session: Session, allowed?: ReadonlySet<string>) {
    this.sql = sql;
    this.session = session;
    this.#allowed = allowed;
  }

  get caller(): Caller {
    return this.session.caller;
  }

  get tokens(): TokenTable {
    return new TokenTable(this.sql);
  }

  get index(): Index {
    return new Index(this.sql);
  }

  get jobs(): JobTable {
    return new JobTable(this.sql, this.caller.account);
  }

  get usage(): UsageTable {
    return new UsageTable(this.sql);
  }

  get leases(): Leases {
    return new Leases(this.sql);
  }

  remote(destination: string): RemoteTable {
    return new RemoteTable(this.sql, destination);
  }

  async isEmpty(): Promise<boolean> {
    return !(await this.sql.db.selectFrom("streams").select("num").limit(1).executeTakeFirst());
  }

  /** Streams with the position of their last entry. */
  async extents(types: readonly StreamType[]): Promise<(StreamRef & { position: number })[]> {
    const rows = await this.sql.db
      .selectFrom("streams")
      .select(["id", "type", "position"])
      .where("type", "in", types)
      .orderBy("num")
      .execute();
    return rows.filter((row) => this.canOpen(row.id));
  }

  /** By stream id. */
  async erasedPositions(): Promise<Map<string, number[]>> {
    const rows = await this.sql.db
      .selectFrom("forgotten")
      .crossJoin("entries")
      .crossJoin("streams")
      .whereRef("entries.id", "=", "forgotten.id")
      .whereRef("entries.stream", "=", "forgotten.stream")
      .whereRef("streams.num", "=", "forgotten.stream")
      .where("entries.body", "is", null)
      .select(["streams.id", "entries.position"])
      .execute();
    const erased = new Map<string, number[]>();
    for (const { id, position } of rows) erased.get(id)?.push(position) ?? erased.set(id, [position]);
    return erased;
  }

  async open(id: string): Promise<Stream | undefined> {
    const row = await this.findRow(id);
    return row && this.canOpen(row.id) ? this.#toStream(row) : undefined;
  }

  /** Every stream, or every one of a type, with the partitions that hold anything. */
  async streams(type?: StreamType): Promise<StreamPartitions[]> {
    const { db } = this.sql;
    const streams = db.selectFrom("streams").$call((query) => (type ? query.where("type", "=", type) : query));
    const rows = (await streams.selectAll().orderBy("id").execute()).filter((row) => this.canOpen(row.id));
    const found = new Map<number, StreamPartitions>(
      rows.map((row) => [row.num, { stream: this.#toStream(row), partitions: [] }]),
    );
    const partitions = db
      .selectFrom("shelves")
      .select(["stream", ...PARTITION_COLUMNS])
      .where("stream", "in", streams.select("num"));
    for (const partition of await partitions.where("entries", ">", 0).execute())
      found.get(partition.stream)?.partitions.push(partition);
    return [...found.values()];
  }

  /** The streams that hold an entry with this id, short or whole. */
  async findStreamsWithEntry(typedId: string): Promise<Stream[]> {
    const range = idRange(typedId);
    if (!range) return [];
    const { db } = this.sql;
    const holders = db.selectFrom("entries").select("stream").where("id", ">=", range[0]).where("id", "<=", range[1]);
    const rows = await db.selectFrom("streams").selectAll().where("num", "in", holders).execute();
    return rows.filter((row) => this.canOpen(row.id)).map((row) => this.#toStream(row));
  }

  async catalogue(type: StreamType): Promise<Catalogue> {
    const revision = await readMeta(this.sql, "catalogue");
    const cached = this.session.catalogues.get(type);
    if (cached && cached.revision === revision) return cached.catalogue;
    const rows = await this.sql.db
      .selectFrom("streams")
      // Cross joins fix the order: from the few catalogue partitions to their entries, never the other way.
      .crossJoin("shelves")
      .crossJoin("heads")
      .crossJoin("entries")
      .whereRef("shelves.stream", "=", "streams.num")
      .whereRef("heads.shelf", "=", "shelves.num")
      .whereRef("entries.stream", "=", "heads.stream")
      .whereRef("entries.position", "=", "heads.position")
      .where("streams.type", "=", type)
      .where("shelves.name", "=", CATALOGUE)
      .selectAll("entries")
      .select("streams.id as streamId")
      .orderBy("heads.place")
      .execute();
    const catalogue = new Map<string, StoredEntry[]>();
    for (const row of rows.filter(({ streamId }) => this.canOpen(streamId))) {
      catalogue.set(row.streamId, [...(catalogue.get(row.streamId) ?? []), toEntry(row)]);
    }
    this.session.catalogues.set(type, { revision, catalogue });
    return catalogue;
  }

  /** Throws if a stream is there and is not the caller's to open, so that they cannot start one with its id. */
  async refuseBarred({ id, type }: StreamRef): Promise<void> {
    if (this.canOpen(id) || !(await this.findRow(id))) return;
    throw new InputError(`This token cannot use that ${type} id.`, { next: "Choose another." });
  }

  protected canOpen(id: string): boolean {
    return !this.#allowed || this.#allowed.has(id) || this.edited.has(id);
  }

  protected findRow(id: string): Promise<StreamRow | undefined> {
    return this.sql.db.selectFrom("streams").selectAll().where("id", "=", id).executeTakeFirst();
  }

  #toStream(row: StreamRow): Stream {
    return new Stream({ sql: this.sql, stream: row.num, projectors: this.session.projectors }, row);
  }
}

/** A transaction that may write. All of it is stored, or none. */
export class Writer extends Reader {
  /** Opens a stream for writing, and creates it if it is new. */
  async edit({ id, type }: StreamRef): Promise<WritableStream> {
    const { caller, projectors } = this.session;
    await this.refuseBarred({ id, type });
    this.edited.add(id);
    const row =
      (await this.findRow(id)) ??
      (await this.sql.db
        .insertInto("streams")
        .values({ id, type, clock: 0, position: 0, updated_at: "" })
        .returningAll()
        .executeTakeFirstOrThrow());
    if (row.type !== type) throw new InputError(`Stream ${id} is a ${row.type}, not a ${type}.`);
    return new WritableStream({ sql: this.sql, stream: row.num, projectors }, row, caller.name);
  }
}
