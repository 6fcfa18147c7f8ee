import sql from "sql-template-tag";
import { limitTo } from "../db/database.ts";
import { writeMeta } from "../db/meta.ts";
import { randomId } from "../log/entry.ts";
import type { StoreScope } from "../log/scope.ts";
import type { Stream } from "../log/stream.ts";
import { decode, encode, extractSigns } from "./encoding.ts";

/** What is left to embed of one stream. */
export interface Backlog {
  streamId: string;
  /** The stream's last position. */
  seen: number;
  /** Ranges of positions with both ends included, the oldest first. */
  gaps: [first: number, last: number][];
  /** Hashes of the words of its speakers' names. */
  speakers: string[];
}

export interface NewVector {
  position: number;
  /** How many vectors its entry has. */
  pieces: number;
  vector: Int8Array;
}

export interface StoredVector extends NewVector {
  stream: number;
  /** Null once the entry has been replaced. */
  partition: number | null;
}

interface BacklogRow {
  id: string;
  position: number;
  seen: number | null;
  gaps: string | null;
  speakers: string | null;
}

function parseBacklog({ id, position, seen, gaps, speakers }: BacklogRow): Backlog {
  const left: Backlog["gaps"] = JSON.parse(gaps ?? "[]");
  if (position > (seen ?? 0)) left.push([(seen ?? 0) + 1, position]);
  return { streamId: id, seen: position, gaps: left, speakers: speakers ? speakers.split(" ") : [] };
}

const restrictTo = (withPrivate: boolean) => (withPrivate ? sql`true` : sql`coalesce(visibility, 'shared') = 'shared'`);

/** The vectors of entries, all made by one model. They are derived, and are never exported or synced. */
export class VectorTable {
  readonly #scope: StoreScope;

  constructor(scope: StoreScope) {
    this.#scope = scope;
  }

  get model(): string | undefined {
    return this.#scope.meta.vector_model || undefined;
  }

  /** Work that began under another is of no use. */
  get epoch(): string | undefined {
    return this.#scope.meta.vector_epoch;
  }

  /** Until it changes, vectors are only added. */
  get revision(): string {
    return `${this.#scope.meta.vector_revision} ${this.#scope.meta.incarnation}`;
  }

  /** Drops every vector, to make room for those of another model or of none. */
  reset(model = ""): void {
    const { tx } = this.#scope;
    tx.send(sql`delete from vectors`);
    tx.send(sql`delete from vector_backlogs`);
    tx.send(sql`delete from passage_vectors`);
    // Scrubbing is what gives the space back.
    if (this.model) writeMeta(this.#scope, "unscrubbed", randomId());
    writeMeta(this.#scope, "vector_model", model);
    writeMeta(this.#scope, "vector_epoch", randomId());
    writeMeta(this.#scope, "vector_revision", randomId());
  }

  /** Of the streams with something left, the last changed first. */
  async listBacklogs(withPrivate: boolean, limit = Number.MAX_SAFE_INTEGER): Promise<Backlog[]> {
    const rows = await this.#scope.tx.all<BacklogRow>(sql`
      select id, position, seen, gaps, speakers from streams left join vector_backlogs on stream = num
      where (position > coalesce(seen, 0) or gaps <> '[]') and ${restrictTo(withPrivate)}
      order by updated_at desc ${limitTo(limit)}`);
    return rows.map(parseBacklog);
  }

  async countEntries(withPrivate: boolean): Promise<number> {
    const [row] = await this.#scope.tx.all<{ total: number }>(
      sql`select cast(coalesce(sum(position), 0) as bigint) as total from streams where ${restrictTo(withPrivate)}`,
    );
    return row?.total ?? 0;
  }

  async listSpeakers(withPrivate: boolean): Promise<Set<string>> {
    const rows = await this.#scope.tx.all<{ speakers: string }>(sql`
      select distinct speakers from vector_backlogs join streams on stream = num
      where speakers <> '' and ${restrictTo(withPrivate)}`);
    return new Set(rows.flatMap(({ speakers }) => speakers.split(" ")));
  }

  /** The write must have locked the stream. An entry that was erased while it was being embedded gets no vector. */
  async add(stream: Stream, vectors: NewVector[], { seen, gaps, speakers }: Backlog): Promise<void> {
    const { tx } = this.#scope;
    const { num } = stream.scope.stream;
    const entries = await stream.at([...new Set(vectors.map(({ position }) => position))]);
    const kept = new Set(entries.filter(({ body }) => body !== null).map(({ position }) => position));
    for (const { position, pieces, vector } of vectors.filter((added) => kept.has(added.position))) {
      tx.send(sql`
        insert into vectors (stream, position, pieces, signs, bytes)
        values (${num}, ${position}, ${pieces}, ${encode(extractSigns(vector))}, ${encode(vector)})`);
    }
    tx.send(sql`
      insert into vector_backlogs values (${num}, ${seen}, ${JSON.stringify(gaps)}, ${speakers.join(" ")})
      on conflict (stream) do update set seen = excluded.seen, gaps = excluded.gaps, speakers = excluded.speakers`);
  }

  /** In the order in which they were added. */
  readSigns(after: number, limit: number): Promise<{ num: number; stream: number; signs: string }[]> {
    return this.#scope.tx.all(
      sql`select num, stream, signs from vectors where num > ${after} order by num ${limitTo(limit)}`,
    );
  }

  async read(nums: number[]): Promise<StoredVector[]> {
    const { tx } = this.#scope;
    const rows = await tx.all<Omit<StoredVector, "vector"> & { bytes: string }>(sql`
      select stream, position, pieces, bytes,
        (select shelf from heads where heads.stream = vectors.stream and heads.position = vectors.position and heads.key =
          (select key from entries where entries.stream = vectors.stream and entries.position = vectors.position)) as "partition"
      from vectors where num ${tx.isIn(nums)}`);
    return rows.map(({ stream, position, pieces, partition, bytes }) => ({
      stream,
      position,
      pieces,
      partition,
      vector: decode(bytes),
    }));
  }
}
