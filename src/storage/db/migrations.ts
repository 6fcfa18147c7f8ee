import { type Compilable, sql } from "kysely";
import { raw } from "sql-template-tag";
import type { Transaction } from "./database.ts";
import { FORMAT_VERSION, POSTGRES_SCHEMA, refuseNewerFormat } from "./format.ts";
import { TableBuilder } from "./table-builder.ts";

type Migration = (builder: TableBuilder) => Compilable[];

const createLog: Migration = (builder) => [
  builder.createTable("meta", { columns: { name: "text", value: "text" }, primaryKey: ["name"], isClustered: true }),
  builder.createTable("streams", {
    columns: { num: "serial", id: "text", type: "text", clock: "integer", position: "integer", updated_at: "text" },
    unique: ["id"],
  }),
  builder.createTable("entries", {
    columns: {
      stream: "integer",
      position: "integer",
      id: "text",
      key: "text",
      clock: "integer",
      at: "text",
      author: "text",
      kind: "text",
      replaces: "text",
      // JSON, which also keeps NUL and broken surrogates safe from the database's idea of text.
      body: "text?",
    },
    primaryKey: ["stream", "position"],
  }),
  builder.schema.createIndex("entries_by_id").on("entries").columns(["id", "stream"]).unique(),
];

/*
 * Format 1 has its own names for a few things, and queries rename them as they read:
 *
 *   shelves, shelf   partitions, partition        place   sort key
 *   marks, mark      secondary keys               reach   highest position
 */
const createView: Migration = (builder) => [
  builder.createTable("successors", {
    columns: { stream: "integer", id: "text", successor: "text" },
    primaryKey: ["stream", "id", "successor"],
    isClustered: true,
  }),
  builder.createTable("forgotten", {
    columns: { stream: "integer", id: "text" },
    primaryKey: ["stream", "id"],
    isClustered: true,
  }),
  builder.createTable("shelves", {
    columns: {
      num: "serial",
      stream: "integer",
      name: "text",
      entries: "integer",
      documents: "integer",
      terms: "integer",
      reach: "integer",
    },
    unique: ["stream", "name"],
  }),
  builder.createTable("heads", {
    columns: { stream: "integer", key: "text", position: "integer", shelf: "integer", place: "text" },
    primaryKey: ["stream", "key", "position"],
    isClustered: true,
  }),
  builder.schema.createIndex("heads_by_shelf").on("heads").columns(["shelf", "place"]),
  builder.createTable("marks", {
    columns: { stream: "integer", mark: "text", position: "integer" },
    primaryKey: ["stream", "mark", "position"],
    isClustered: true,
  }),
  // Not clustered, so that finding a term does not read through the long rows of its neighbours.
  builder.createTable("postings", {
    columns: { segment: "integer", term: "text", packed: "text" },
    primaryKey: ["segment", "term"],
  }),
  builder.createTable("turns", {
    columns: { stream: "integer", turn: "integer", position: "integer" },
    primaryKey: ["stream", "turn"],
    isClustered: true,
  }),
  builder.schema.createIndex("turns_by_position").on("turns").columns(["stream", "position"]).unique(),
];

const createState: Migration = (builder) => [
  builder.createTable("jobs", {
    columns: {
      id: "text",
      caller: "text",
      call: "text?",
      stream: "text?",
      started: "integer",
      state: "text",
      outcome: "text?",
    },
    primaryKey: ["id"],
  }),
  builder.schema.createIndex("jobs_by_call").on("jobs").column("call").where(sql.ref("call"), "is not", null),
  builder.schema.createIndex("jobs_by_age").on("jobs").column("started"),
  builder.createTable("usage", {
    columns: {
      day: "text",
      id: "text",
      model: "text",
      job: "text",
      caller: "text",
      input: "integer",
      output: "integer",
      reserved: "integer",
    },
    primaryKey: ["day", "id"],
    isClustered: true,
  }),
  builder.createTable("leases", {
    columns: { name: "text", holder: "text", expires: "integer" },
    primaryKey: ["name"],
    isClustered: true,
  }),
  builder.createTable("tokens", {
    columns: { name: "text", hash: "text", rights: "text", created: "text", minute: "integer", requests: "integer" },
    primaryKey: ["name"],
    unique: ["hash"],
  }),
  builder.createTable("remotes", {
    columns: { remote: "text", kind: "text", name: "text", value: "text" },
    primaryKey: ["remote", "kind", "name"],
  }),
];

const addPlacement: Migration = (builder) => [
  builder.addColumn("streams", "parent", "text?"),
  builder.addColumn("streams", "visibility", "text?"),
  builder.addColumn("streams", "account", "text?"),
  builder.schema
    .createIndex("streams_by_parent")
    .on("streams")
    .columns(["parent", "updated_at"])
    .where(sql.ref("parent"), "is not", null),
];

const createCursors: Migration = (builder) => [
  builder.createTable("cursors", {
    columns: { source: "text", value: "text" },
    primaryKey: ["source"],
    isClustered: true,
  }),
];

/** Vectors are in base64. An entry has one for each of its pieces. */
const createVectors: Migration = (builder) => [
  builder.createTable("vectors", {
    columns: { num: "serial", stream: "integer", position: "integer", pieces: "integer", signs: "text", bytes: "text" },
  }),
  builder.schema.createIndex("vectors_by_entry").on("vectors").columns(["stream", "position"]),
  builder.createTable("vector_backlogs", {
    columns: { stream: "integer", seen: "integer", gaps: "text", speakers: "text" },
    primaryKey: ["stream"],
    isClustered: true,
  }),
  builder.createTable("passage_vectors", { columns: { hash: "text", bytes: "text" }, primaryKey: ["hash"] }),
];

const createClaims: Migration = (builder) => [
  builder.createTable("claims", {
    columns: { stream: "text", task: "text", holder: "text", account: "text", name: "text", seen: "integer" },
    primaryKey: ["stream", "task"],
    isClustered: true,
  }),
];

const createGrants: Migration = (builder) => [
  builder.createTable("grants", {
    columns: {
      id: "text",
      token: "text?",
      client: "text?",
      read_only: "integer",
      created: "text",
      renewed: "text?",
      expires: "integer",
    },
    primaryKey: ["id"],
  }),
  builder.createTable("grant_secrets", {
    columns: { hash: "text", grant_id: "text", kind: "text", proof: "text", expires: "integer" },
    primaryKey: ["hash"],
    isClustered: true,
  }),
  builder.schema.createIndex("grant_secrets_by_grant").on("grant_secrets").column("grant_id"),
];

/** Those in row N take a store from format N - 1 to N. A released migration never changes. */
const MIGRATIONS: Migration[][] = [
  [createLog, createView, createState],
  [addPlacement, createCursors, createVectors, createClaims],
  [createGrants],
];

/** Answers the format that the store had: 0 for a new one. */
export async function migrate(tx: Transaction): Promise<number> {
  const version = await tx.readFormatVersion();
  refuseNewerFormat(version);
  if (version === FORMAT_VERSION) return version;
  const builder = new TableBuilder(tx.kind);
  if (version === 0 && tx.kind === "postgresql") await createSchema(tx, builder);
  for (const migration of MIGRATIONS.slice(version).flat()) {
    for (const statement of migration(builder)) tx.send(raw(statement.compile().sql));
  }
  tx.writeFormatVersion(FORMAT_VERSION);
  return version;
}

/** `if not exists` would need the right to create a schema even where an administrator has made it already. */
async function createSchema(tx: Transaction, builder: TableBuilder): Promise<void> {
  const found = await tx.all(raw(`select 1 from pg_namespace where nspname = '${POSTGRES_SCHEMA}'`));
  if (found.length === 0) tx.send(raw(builder.schema.createSchema(POSTGRES_SCHEMA).compile().sql));
}
