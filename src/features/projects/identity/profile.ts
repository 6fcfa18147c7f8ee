import * as z from "zod";
import { type Draft, derivedId, type Entry } from "../../../storage/log/entry.ts";
import { CATALOGUE, type Projectors } from "../../../storage/projections/projection.ts";

/** Where a project has been seen. A plain folder has only `folder`. */
const Location = z.object({
  /** As `folderKey` spells it. */
  folder: z.string(),
  origin: z.string().optional(),
  root: z.string().optional(),
  /** Tells one copy of a repository from every other, and survives a rename. */
  checkout: z.string().optional(),
});
export type Location = z.infer<typeof Location>;

/** A folder in a hub's `related_paths`, with the repository that was found there, if any. */
const Related = Location.extend({ path: z.string(), name: z.string(), removed: z.boolean().optional() });
export type Related = z.infer<typeof Related>;

/** Each fact is an entry with a key of its own, so that two machines that change different facts lose neither. */
const Fact = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("name"), body: z.object({ name: z.string().min(1) }) }),
  z.object({ kind: z.literal("title"), body: z.object({ title: z.string() }) }),
  z.object({ kind: z.literal("hub"), body: z.object({ hub: z.string() }) }),
  z.object({ kind: z.literal("related"), body: Related }),
  z.object({ kind: z.literal("place"), body: Location }),
]);
export type Fact = z.infer<typeof Fact>;

export const NO_HUB = "none";

export interface Project {
  streamId: string;
  /** The `project_id`. */
  id: string;
  title: string | undefined;
  namedAt: string;
  /** A stream id or `NO_HUB`, where the link was set outright. */
  hub: string | undefined;
  related: Related[];
  locations: Location[];
}

export function newProject(streamId: string, id: string, locations: Location[]): Project {
  return { streamId, id, title: undefined, namedAt: "", hub: undefined, related: [], locations };
}

/** Undefined for a project that has been forgotten. */
export function parseProject(streamId: string, catalogue: Entry[]): Project | undefined {
  const project = newProject(streamId, "", []);
  for (const entry of catalogue) {
    const fact = Fact.safeParse(entry).data;
    if (fact?.kind === "name") [project.id, project.namedAt] = [fact.body.name, entry.at];
    if (fact?.kind === "title") project.title = fact.body.title;
    if (fact?.kind === "hub") project.hub = fact.body.hub;
    if (fact?.kind === "related" && !fact.body.removed) project.related.push(fact.body);
    if (fact?.kind === "place") project.locations.push(fact.body);
  }
  return project.id ? project : undefined;
}

export function locationKey({ folder, origin, root, checkout }: Location): string {
  return derivedId("place", folder, origin, root, checkout);
}

export function draftFact(fact: Fact): Draft {
  if (fact.kind === "place") return { ...fact, key: locationKey(fact.body) };
  return { ...fact, key: fact.kind === "related" ? derivedId(fact.kind, fact.body.folder) : derivedId(fact.kind) };
}

export const profileProjectors: Projectors = Object.fromEntries(
  Fact.options.map(({ shape }) => [
    shape.kind.value,
    (entry: Entry) => Fact.safeParse(entry).data && { partition: CATALOGUE },
  ]),
);
