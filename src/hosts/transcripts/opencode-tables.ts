import * as v from "valibot";
import type { Select } from "../../storage/db/foreign-sqlite.ts";
import { listOf, parseAs, parseJson, Text } from "./reading/fields.ts";

export const PAGE_MESSAGES = 50;

const Session = v.object({ id: v.string(), parent_id: Text, directory: v.string(), time_updated: v.number() });
export type Session = v.InferOutput<typeof Session> & { tables: Tables };

const Row = v.object({
  id: v.string(),
  position: v.number(),
  time_created: v.number(),
  time_updated: v.number(),
  type: Text,
  data: v.string(),
});
export type Position = Pick<v.InferOutput<typeof Row>, "id" | "position">;
export type StoredMessage = Omit<v.InferOutput<typeof Row>, "data"> & { data: unknown; parts: unknown };

/** Newest first. `text` is the table that holds most of a conversation. */
const VERSIONS = [
  { sessions: "session_v2", messages: "session_message", text: "session_message", order: "seq" },
  { sessions: "session", messages: "message", text: "part", order: "time_created" },
] as const;
type Tables = (typeof VERSIONS)[number];

const Data = v.object({ data: v.string() });
const Inline = v.object({ content: v.optional(v.unknown()), text: Text, role: Text });

/** Undefined if the database is not OpenCode's. An upgrade leaves a frozen copy in the old tables, which is not read. */
export function listSessions(select: Select, id?: string): Session[] | undefined {
  const rows = select("select name from sqlite_master where type = 'table'");
  const names = listOf(v.object({ name: v.string() }), rows).map(({ name }) => name);
  const present = VERSIONS.filter(({ sessions, messages, text }) =>
    [sessions, messages, text, "project"].every((name) => names.includes(name)),
  );
  for (const tables of present) {
    const sql = `select id, parent_id, directory, time_updated from ${tables.sessions}`;
    const sessions = listOf(Session, id === undefined ? select(sql) : select(`${sql} where id = ?`, id));
    if (sessions.length > 0) return sessions.map((session) => ({ ...session, tables }));
  }
  return present.length > 0 ? [] : undefined;
}

export function measureSession(select: Select, { id, tables }: Session): number {
  const [row] = select(`select total(octet_length(data)) as bytes from ${tables.text} where session_id = ?`, id);
  return parseAs(v.object({ bytes: v.number() }), row)?.bytes ?? 0;
}

/** It is gone if the person has undone it, and has moved if the tables were upgraded. */
export const hasMessage = (select: Select, { id, tables }: Session, message: Position): boolean =>
  select(
    `select 1 from ${tables.messages} where id = ? and session_id = ? and ${tables.order} = ?`,
    message.id,
    id,
    message.position,
  ).length > 0;

export function readMessages(select: Select, { id, tables }: Session, after: Position | undefined): StoredMessage[] {
  const { messages, order, text } = tables;
  const rows = select(
    `select *, ${order} as position from ${messages} where session_id = ? and (${order}, id) > (?, ?)
     order by ${order}, id limit ${PAGE_MESSAGES}`,
    id,
    after?.position ?? -1,
    after?.id ?? "",
  );
  return listOf(Row, rows).map((row) => {
    const data = parseJson(row.data);
    const inline = parseAs(Inline, data);
    if (text !== "part") return { ...row, data, parts: inline?.content ?? [{ type: "text", text: inline?.text }] };
    const parts = listOf(Data, select("select data from part where message_id = ? order by id", row.id));
    return { ...row, type: inline?.role, data, parts: parts.map((part) => parseJson(part.data)) };
  });
}
