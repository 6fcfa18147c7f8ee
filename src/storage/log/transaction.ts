import sql, { type Sql } from "sql-template-tag";
import { InputError } from "../../lib/errors.ts";
import { limitTo } from "../db/database.ts";
import { IndexReader } from "../index/index-reader.ts";
import type { PostingCache } from "../index/posting-cache.ts";
import type { Catalogue, CatalogueCache } from "../projections/catalogue.ts";
import type { HeadCache } from "../projections/latest.ts";
import { buildOverlay } from "../projections/overlay.ts";
import { ClaimTable } from "../state/claims.ts";
import { CursorTable } from "../state/cursors.ts";
import { JobTable } from "../state/jobs.ts";
import { Leases } from "../state/leases.ts";
import { RemoteTable } from "../state/remotes.ts";
import { TokenTable } from "../state/tokens.ts";
import { UsageTable } from "../state/usage.ts";
import type { Caller } from "./caller.ts";
import { compareText, type Entry, idRange, type StreamRef, type StreamType } from "./entry.ts";
import type { Scope, StoreScope } from "./scope.ts";
import { Stream } from "./stream.ts";
import { createEmptyState, type Partition, readStreamStates, type StreamState } from "./stream-state.ts";
import { WritableStream } from "./writable-stream.ts";

export type { Catalogue };

/** What a store keeps between transactions, for all its callers. */
export interface Caches {
  catalogues: CatalogueCache;
  heads: HeadCache;
  postings: PostingCache;
}

export interface StreamPartitions {
  stream: Stream;
  partitions: Partition[];
}

export interface SyncedStream extends StreamRef {
  visibility?: StreamState["visibility"] | null;
}

type Extent = SyncedStream & { position: number };

/** One consistent view of the streams that a caller may open. The others do not exist for it. */
export class Reader {
  readonly caller: Caller;
  protected readonly scope: StoreScope;
  protected readonly caches: Caches;
  /** Those that it has read, by id. */
  protected readonly states = new Map<string, StreamState>();
  /** By id. Several parts of a call ask for the same stream at once, and often for one that is not there. */
  protected readonly lookUps = new Map<string, Promise<unknown>>();
  /** Undefined if every stream is. */
  protected allowed: ReadonlySet<string> | undefined;
  /** The one stream that has an overlay, if any. */
  #overlaid: Scope | undefined;

  constructor(scope: StoreScope, caches: Caches, caller: Caller, allowed?: ReadonlySet<string>) {
    this.scope = scope;
    this.caches = caches;
    this.caller = caller;
    this.allowed = allowed;
  }

  get index(): IndexReader {
    return new IndexReader(this.scope.tx, this.caches.postings);
  }

  get tokens(): TokenTable {
    return new TokenTable(this.scope.tx);
  }

  get jobs(): JobTable {
    return new JobTable(this.scope.tx, this.caller.account);
  }

  get usage(): UsageTable {
    return new UsageTable(this.scope.tx);
  }

  get leases(): Leases {
    return new Leases(this.scope.tx);
  }

  get claims(): ClaimTable {
    return new ClaimTable(this.scope.tx);
  }

  get cursors(): CursorTable {
    return new CursorTable(this.scope.tx);
  }

  /** A table whose code hooks need not load. */
  use<Table>(Kind: new (scope: StoreScope) => Table): Table {
    return new Kind(this.scope);
  }

  /** The same view without private streams, for whatever is to be sent to a model. */
  withoutPrivate(): Reader {
    const reader = new Reader(this.scope, this.caches, { ...this.caller, isOwner: false, account: "" }, this.allowed);
    reader.#overlaid = this.#overlaid;
    return reader;
  }

  /** From now on, this transaction reads a stream as if these entries were in it. The stream need not exist. */
  async overlay(ref: StreamRef, entries: Entry[]): Promise<void> {
    const scope = { ...this.scope, stream: (await this.findState(ref.id)) ?? createEmptyState(ref) };
    this.#overlaid = { ...scope, overlay: await buildOverlay(scope, entries) };
  }

  remote(destination: string): RemoteTable {
    return new RemoteTable(this.scope.tx, destination);
  }

  async isEmpty(): Promise<boolean> {
    return (await this.scope.tx.all(sql`select num from streams limit 1`)).length === 0;
  }

  /** The streams that may go to a remote, with the position of their last entry. */
  async extents(types: readonly StreamType[]): Promise<Extent[]> {
    const { tx } = this.scope;
    const rows = await tx.all<Extent>(
      sql`select id, type, position, visibility from streams where type ${tx.isIn(types)} and coalesce(visibility, 'shared') in ('shared', 'roaming') order by num`,
    );
    return rows.filter(({ id }) => this.#isAllowed(id));
  }

  /** By stream id. */
  async erasedPositions(): Promise<Map<string, number[]>> {
    const rows = await this.scope.tx.all<{ id: string; position: number | null }>(sql`
      select (select id from streams where num = forgotten.stream) as id,
        (select position from entries where entries.id = forgotten.id and entries.stream + 0 = forgotten.stream and body is null) as position
      from forgotten`);
    const erased = new Map<string, number[]>();
    for (const { id, position } of rows)
      if (position !== null) erased.get(id)?.push(position) ?? erased.set(id, [position]);
    return erased;
  }

  async open(id: string): Promise<Stream | undefined> {
    const state = id === this.#overlaid?.stream.id ? this.#overlaid.stream : await this.findState(id);
    return state && this.#canOpen(state) ? this.#toStream(state) : undefined;
  }

  /** Every stream, or every one of a type, with the partitions that hold anything. None is another account's own. */
  async streams(type?: StreamType): Promise<StreamPartitions[]> {
    const streams = await this.#openAll(type ? sql`type = ${type}` : sql`true`);
    const overlaid = this.#overlaid?.stream;
    if (overlaid?.position === 0 && (type ?? overlaid.type) === overlaid.type) streams.push(this.#toStream(overlaid));
    return streams
      .filter(({ account }) => account === undefined || account === this.caller.account)
      .map((stream) => ({ stream, partitions: stream.partitions() }));
  }

  /** For a backup: also the tokens' own streams, if the caller owns the store. */
  streamsOfAllAccounts(): Promise<Stream[]> {
    return this.#openAll(sql`true`);
  }

  /** The streams of one type that are placed in a project, the last changed first. `limit` holds for the shared ones and the others apart. */
  async placedIn(parent: string, type: StreamType, limit = Number.MAX_SAFE_INTEGER): Promise<StreamPartitions[]> {
    const latest = (visible: Sql): Sql => sql`select num from (
      select num from streams where parent = ${parent} and type = ${type} and ${visible} order by updated_at desc ${limitTo(limit)}) as latest`;
    const own = this.caller.isOwner ? sql`union all ${latest(sql`visibility <> 'shared'`)}` : sql``;
    const streams = await this.#openAll(sql`num in (${latest(sql`visibility = 'shared'`)} ${own})`);
    return streams
      .sort((a, b) => compareText(b.updatedAt, a.updatedAt))
      .map((stream) => ({ stream, partitions: stream.partitions() }));
  }

  /** For each of these entries that any stream holds, even erased, the id of such a stream. */
  async locateEntries(ids: string[]): Promise<Map<string, string>> {
    const { tx } = this.scope;
    const rows = await tx.all<{ id: string; stream: string }>(
      sql`select id, (select id from streams where num = entries.stream) as stream from entries where id ${tx.isIn(ids)}`,
    );
    return new Map(rows.map(({ id, stream }) => [id, stream]));
  }

  /** The streams that hold an entry with this id, short or whole. */
  async findStreamsWithEntry(typedId: string): Promise<Stream[]> {
    const range = idRange(typedId);
    return range
      ? this.#openAll(
          sql`num in (select stream from entries where entries.id >= ${range[0]} and entries.id <= ${range[1]})`,
        )
      : [];
  }

  catalogue(type: StreamType): Promise<Catalogue> {
    return this.caches.catalogues.read(this.scope, type, this.allowed);
  }

  /** Whether a stream is there and is not the caller's to open. */
  async isBarred(id: string): Promise<boolean> {
    const state = await this.findState(id);
    return state !== undefined && !this.#canOpen(state);
  }

  /** Keeps a caller from starting a stream with the id of one that is barred. */
  async refuseBarred({ id, type }: StreamRef): Promise<void> {
    if (!(await this.isBarred(id))) return;
    throw new InputError(`This token cannot use that ${type} id.`, { next: "Choose another." });
  }

  protected async findState(id: string): Promise<StreamState | undefined> {
    if (!this.states.has(id) && !this.lookUps.has(id)) this.lookUps.set(id, this.#readStates(sql`id = ${id}`));
    await this.lookUps.get(id);
    return this.states.get(id);
  }

  protected toScope(stream: StreamState): Scope {
    return {
      ...this.scope,
      stream,
      isRestricted: this.caller.restriction !== undefined,
      overlay: stream.id === this.#overlaid?.stream.id ? this.#overlaid.overlay : undefined,
    };
  }

  #isAllowed(id: string): boolean {
    return !this.allowed || this.allowed.has(id);
  }

  #canOpen({ id, visibility, account }: StreamState): boolean {
    if (account === this.caller.account) return true;
    return this.#isAllowed(id) && (visibility === "shared" || this.caller.isOwner === true);
  }

  /** A state that is known stays the same object, since writes keep it up to date. */
  async #readStates(condition: Sql): Promise<StreamState[]> {
    return (await readStreamStates(this.scope.tx, condition)).map((read) => {
      const state = this.states.get(read.id) ?? read;
      this.states.set(state.id, state);
      return state;
    });
  }

  async #openAll(condition: Sql): Promise<Stream[]> {
    return (await this.#readStates(condition))
      .filter((state) => this.#canOpen(state))
      .map((state) => this.#toStream(state));
  }

  #toStream(stream: StreamState): Stream {
    return new Stream(this.toScope(stream), this.caches.heads);
  }
}

/** A transaction that may write. All of it is stored, or none. */
export class Writer extends Reader {
  /** Opens a stream for writing, and creates it if it is new. */
  async edit({ id, type }: StreamRef): Promise<WritableStream> {
    const { tx, locked } = this.scope;
    if (locked && !locked.includes(id)) throw new Error("A write opened a stream that it had not locked");
    await this.refuseBarred({ id, type });
    // A stream that a restricted caller starts is theirs.
    if (this.allowed && !this.allowed.has(id)) this.allowed = new Set([...this.allowed, id]);
    if (!(await this.findState(id))) {
      tx.send(sql`insert into streams (id, type, clock, position, updated_at) values (${id}, ${type}, 0, 0, '')`);
      this.lookUps.delete(id);
    }
    const stream = await this.findState(id);
    if (stream?.type !== type) throw new InputError(`Stream ${id} is a ${stream?.type}, not a ${type}.`);
    return new WritableStream(this.toScope(stream), this.caches.heads, this.caller.name);
  }
}
