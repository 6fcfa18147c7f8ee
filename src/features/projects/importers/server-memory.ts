import * as z from "zod";
import { readRecords } from "../../../lib/importing.ts";
import { derivedId } from "../../../storage/log/entry.ts";
import { readArguments } from "../../../tool/arguments.ts";
import { refuseLongText } from "../../../tool/limits.ts";
import { type ImportJob, importSourced, type SourcedNote } from "./sourced.ts";

const Typed = z.object({ type: z.enum(["entity", "relation"]) });
const Entity = z.object({
  name: z.string(),
  entityType: z.string().optional(),
  observations: z.array(z.string()).default([]),
});
const Relation = z.object({ from: z.string(), to: z.string(), relationType: z.string() });

function parseMemo(record: Record<string, unknown>): SourcedNote {
  const read = <Schema extends z.ZodObject>(schema: Schema): z.output<Schema> =>
    readArguments(schema, record, { isForeign: true });
  const memo = (identity: string[], note: string): SourcedNote => ({
    sourceId: `server-memory:${derivedId(...identity)}`,
    kind: "memo",
    at: undefined,
    body: { note: refuseLongText(note) },
  });
  if (read(Typed).type === "relation") {
    const { from, relationType, to } = read(Relation);
    return memo([from, relationType, to], `${from} ${relationType} ${to}`);
  }
  const { name, entityType, observations } = read(Entity);
  return memo(
    [name],
    [entityType ? `${name} (${entityType})` : name, ...observations.map((fact) => `- ${fact}`)].join("\n"),
  );
}

export function importServerMemory(file: string, job: ImportJob): Promise<void> {
  return importSourced(readRecords(file, job.tally, parseMemo), job);
}
