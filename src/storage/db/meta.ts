import sql from "sql-template-tag";
import type { Transaction } from "./database.ts";

/** What holds for the whole store. Every transaction reads it first, in one statement. */
export interface Meta {
  format?: string;
  /** The rules by which the view is built. */
  view_version?: string;
  /** Changes with any stream's catalogue. Random, so that a rolled-back value never comes up again. */
  catalogue?: string;
  /** Set from an erasure until the files are known to be clean of it. */
  unscrubbed?: string;
  /** Set from the start of a rebuild of the view until its end. */
  indexing?: string;
  /** Changes when a rebuild starts. */
  view_revision?: string;
  /** The model that made the vectors. Empty or absent while embeddings are off. */
  vector_model?: string;
  /** Changes when all vectors are dropped. */
  vector_epoch?: string;
  /** Changes when any is. */
  vector_revision?: string;
  /** Changes when the database may have gone back in time: at a failover, or a restore. */
  incarnation?: string;
}

export async function readMeta(tx: Transaction): Promise<Meta> {
  const rows = await tx.all<{ name: string; value: string }>(sql`
    select name, value from meta
    where name in ('format', 'view_version', 'catalogue', 'unscrubbed', 'indexing', 'view_revision',
      'vector_model', 'vector_epoch', 'vector_revision')
    union all ${tx.ownMeta}`);
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}

/** Changes a value in the store, and in the transaction's own copy. */
export function writeMeta({ tx, meta }: { tx: Transaction; meta: Meta }, name: keyof Meta, value: string): void {
  meta[name] = value;
  tx.send(sql`insert into meta values (${name}, ${value}) on conflict (name) do update set value = excluded.value`);
}
