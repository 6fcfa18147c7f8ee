import * as v from "valibot";
import { readBody } from "../../../storage/log/body.ts";
import { type Draft, derivedId, type Entry } from "../../../storage/log/entry.ts";
import { CATALOGUE, type Projectors } from "../../../storage/projections/projection.ts";

/** Where a project has been seen. A plain folder has only `folder`. */
const Location = v.object({
  /** As `folderKey` spells it. */
  folder: v.string(),
  origin: v.optional(v.string()),
  root: v.optional(v.string()),
  /** Tells one copy of a repository from every other, and survives a rename. */
  checkout: v.optional(v.string()),
});
export type Location = v.InferOutput<typeof Location>;

/** A folder in a hub's `related_paths`, with the repository that was found there, if any. */
const Related = v.object({ ...Location.entries, path: v.string(), name: v.string(), removed: v.optional(v.boolean()) });
export type Related = v.InferOutput<typeof Related>;

/** Each fact is an entry with a key of its own, so that two machines that change different facts lose neither. */
const Fact = v.variant("kind", [
  v.object({ kind: v.literal("name"), body: v.object({ name: v.pipe(v.string(), v.nonEmpty()) }) }),
  v.object({ kind: v.literal("title"), body: v.object({ title: v.string() }) }),
  v.object({ kind: v.literal("hub"), body: v.object({ hub: v.string() }) }),
  v.object({ kind: v.literal("related"), body: Related }),
  v.object({ kind: v.literal("place"), body: Location }),
]);
export type Fact = v.InferOutput<typeof Fact>;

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
    const fact = readBody(Fact, entry);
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
  Fact.options.map(({ entries }) => [
    entries.kind.literal,
    (entry: Entry) => readBody(Fact, entry) && { partition: CATALOGUE },
  ]),
);
