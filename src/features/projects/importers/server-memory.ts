import * as z from "zod";
import { type Origin, readRecords, type Sized } from "../../../lib/importing.ts";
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

/** An entity, or a relation, which has neither types nor observations. */
interface GraphItem {
  id: string;
  subject: string;
  types: string[];
  observations: string[];
}

function parseItem(record: Record<string, unknown>): GraphItem {
  const read = <Schema extends z.ZodObject>(schema: Schema): z.output<Schema> =>
    readArguments(schema, record, { isForeign: true });
  if (read(Typed).type === "relation") {
    const { from, relationType, to } = read(Relation);
    const id = derivedId(from, relationType, to);
    return { id, subject: `${from} ${relationType} ${to}`, types: [], observations: [] };
  }
  const { name, entityType, observations } = read(Entity);
  return { id: derivedId(name), subject: name, types: entityType ? [entityType] : [], observations };
}

function toMemo({ id, subject, types, observations }: GraphItem): SourcedNote & Sized {
  const heading = types.length > 0 ? `${subject} (${[...new Set(types)].join(", ")})` : subject;
  const note = refuseLongText([heading, ...Array.from(new Set(observations), (fact) => `- ${fact}`)].join("\n"));
  return { sourceId: `server-memory:${id}`, kind: "memo", at: undefined, body: { note }, chars: note.length };
}

/** An entity that is on several lines, as after joining two files, is one memo with all of its observations. */
export async function importServerMemory(file: string, job: ImportJob): Promise<void> {
  const items = new Map<string, GraphItem & Origin>();
  for await (const item of readRecords(file, job.tally, parseItem)) {
    const first = items.get(item.id);
    if (!first) items.set(item.id, item);
    for (const type of item.types) first?.types.push(type);
    for (const fact of item.observations) first?.observations.push(fact);
  }
  const memos = [...items.values()].flatMap(
    (item) => job.tally.attempt(item, () => ({ ...toMemo(item), file, line: item.line })) ?? [],
  );
  await importSourced(memos, job);
}
