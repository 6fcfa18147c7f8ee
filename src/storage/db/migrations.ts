import { StoreError } from "../../lib/errors.ts";
import type { Sql } from "./database.ts";

/** Migration N takes a store from format N - 1 to N. A released migration never changes. */
const MIGRATIONS: string[][] = [
  [
    "create table meta (name text primary key, value text not null) without rowid",
    `create table streams (
       num integer primary key, id text not null unique, type text not null,
       clock integer not null, position integer not null, updated_at text not null)`,
    `create table entries (
       stream integer not null, position integer not null, id text not null, key text not null,
       clock integer not null, at text not null, author text not null, kind text not null,
       replaces text not null, body text, primary key (stream, position))`,
    "create unique index entries_by_id on entries (id, stream)",
    `create table successors (
       stream integer not null, id text not null, successor text not null,
       primary key (stream, id, successor)) without rowid`,
    "create table forgotten (stream integer not null, id text not null, primary key (stream, id)) without rowid",
    `create table shelves (
       num integer primary key, stream integer not null, name text not null,
       entries integer not null, documents integer not null, terms integer not null, reach integer not null,
       unique (stream, name))`,
    `create table heads (
       stream integer not null, key text not null, position integer not null,
       shelf integer not null, place text not null, primary key (stream, key, position)) without rowid`,
    "create index heads_by_shelf on heads (shelf, place)",
    `create table marks (
       stream integer not null, mark text not null, position integer not null,
       primary key (stream, mark, position)) without rowid`,
    // With a rowid, so that finding a term does not read through the long rows of its neighbours.
    "create table postings (segment integer not null, term text not null, packed text not null, primary key (segment, term))",
    `create table turns (
       stream integer not null, turn integer not null, position integer not null,
       primary key (stream, turn)) without rowid`,
    "create unique index turns_by_position on turns (stream, position)",
    `create table jobs (
       id text primary key, caller text not null, call text, stream text,
       started integer not null, state text not null, outcome text)`,
    "create index jobs_by_call on jobs (call) where call is not null",
    "create index jobs_by_age on jobs (started)",
    `create table usage (
       day text not null, id text not null, model text not null, job text not null, caller text not null,
       input integer not null, output integer not null, reserved integer not null, primary key (day, id)) without rowid`,
    "create table leases (name text primary key, holder text not null, expires integer not null) without rowid",
    `create table tokens (
       name text primary key, hash text not null unique, rights text not null, created text not null,
       minute integer not null, requests integer not null)`,
    `create table remotes (
       remote text not null, kind text not null, name text not null, value text not null, primary key (remote, kind, name))`,
  ],
];

export const FORMAT_VERSION = MIGRATIONS.length;

export function refuseNewerFormat(version: number): void {
  if (version <= FORMAT_VERSION) return;
  throw new StoreError(
    `The store has format ${version}, from a newer release; this one reads up to format ${FORMAT_VERSION}. Nothing was changed.`,
    { next: "Upgrade throughline-mcp and start it again." },
  );
}

export async function migrate(sql: Sql): Promise<void> {
  const version = await sql.formatVersion();
  refuseNewerFormat(version);
  for (const statement of MIGRATIONS.slice(version).flat()) await sql.define(statement);
  if (version < FORMAT_VERSION) await sql.setFormatVersion(FORMAT_VERSION);
}
