import { foldName } from "../../../lib/text/fold.ts";
import { compareText } from "../../../storage/log/entry.ts";
import type { Catalogue, CatalogueReader } from "../../../storage/projections/catalogue.ts";
import { type Location, NO_HUB, type Project, parseProject, type Related } from "./profile.ts";

const SUFFIX_CHARS = 4;

const isRepository = ({ origin, root }: Location): boolean => Boolean(origin ?? root);

/**
 * Whether a checkout takes its project along to a new origin. Of two copies of one template, the second to get an
 * origin of its own starts afresh, unless it is the one in which the project began.
 */
function mayMove({ locations }: Project, { checkout, origin }: Location): boolean {
  const newest = [...new Set(locations.flatMap((seen) => seen.origin ?? []))].at(-1);
  const isFounder = locations.find((seen) => seen.checkout)?.checkout === checkout;
  return (
    !origin || !newest || isFounder || locations.some((seen) => seen.checkout === checkout && seen.origin === newest)
  );
}

/** Every project that a caller may open: how each is found, and which are hubs of which. */
export class Directory {
  readonly projects: Project[];
  readonly #byId = new Map<string, Project>();
  readonly #hubs = new WeakMap<Project, Project[]>();
  readonly #members = new WeakMap<Related, Project | undefined>();

  /** A project as a call from its checkout sees it, perhaps not written yet, and then the superprojects that hold it. */
  readonly #checkouts: Project[];

  constructor(projects: Project[], checkouts: Project[] = []) {
    this.projects = projects;
    this.#checkouts = checkouts;
    // A merge can bring two projects of one name together. The older keeps it.
    for (const project of this.projects) {
      project.id = this.freeId(project.id, project.streamId);
      this.#byId.set(foldName(project.id), project);
    }
  }

  withCheckout(project: Project, superprojects: Project[]): Directory {
    return new Directory(this.projects, [project, ...superprojects]);
  }

  findByName(id: string): Project | undefined {
    return this.#byId.get(foldName(id));
  }

  findByStream(streamId: string): Project | undefined {
    const isIt = (project: Project): boolean => project.streamId === streamId;
    return this.projects.find(isIt) ?? this.#checkouts.find(isIt);
  }

  /** The project whose stream this is, or to which it belongs. */
  findOwner({ id, parent }: { id: string; parent: string | undefined }): Project | undefined {
    return this.findByStream(parent ?? id);
  }

  freeId(name: string, streamId: string): string {
    let id = name;
    for (let length = SUFFIX_CHARS; this.findByName(id); length++)
      id = `${name}-${streamId.padEnd(length, "x").slice(0, length)}`;
    return id;
  }

  /** The project of a repository or folder, by the surest sign that any project shares with it. */
  findByLocation(location: Location, name: string): Project | undefined {
    const seenWith = (sign: keyof Location): Project[] =>
      this.projects.filter(
        ({ locations }) => location[sign] && locations.some((seen) => seen[sign] === location[sign]),
      );
    const hasOrigin = ({ locations }: Project): boolean => locations.some(({ origin }) => origin);
    const [byOrigin, byCheckout] = [seenWith("origin"), seenWith("checkout")];
    const surest =
      byOrigin.find((project) => byCheckout.includes(project)) ??
      byOrigin[0] ??
      byCheckout.find((project) => mayMove(project, location));
    if (surest) return surest;

    // Repositories made from one template share a root, and only their origins tell them apart.
    const kin = seenWith("root").filter((project) => !(location.origin && hasOrigin(project)));
    const namesake = this.findByName(name);
    const relative = kin.length === 1 ? kin[0] : kin.find((project) => project === namesake || !hasOrigin(project));
    // Another repository may have taken the folder over since.
    const occupant = seenWith("folder").findLast(
      ({ locations }) => !location.checkout || !locations.some(isRepository),
    );
    return relative ?? occupant ?? (namesake?.locations.length === 0 ? namesake : undefined);
  }

  /** The project that a related folder stands for, once it exists. */
  findMember(related: Related): Project | undefined {
    if (!this.#members.has(related)) {
      const namesake = this.findByName(related.name);
      // With no repository to go by, as for a path on another machine, the name decides.
      const isPlausible = !isRepository(related) || !namesake?.locations.some(isRepository);
      this.#members.set(related, this.findByLocation(related, related.name) ?? (isPlausible ? namesake : undefined));
    }
    return this.#members.get(related);
  }

  /** Also for a project that is not written yet. */
  listHubs(project: Project): Project[] {
    const holder = project.hub === NO_HUB ? undefined : this.#checkouts.find((_, at, all) => all[at - 1] === project);
    const isHub = (hub: Project): boolean =>
      hub === holder ||
      (project.hub ? hub.streamId === project.hub : hub.related.some((related) => this.#standsFor(related, project)));
    const hubs = this.#hubs.get(project) ?? this.projects.filter((hub) => hub !== project && isHub(hub));
    this.#hubs.set(project, hubs);
    return hubs;
  }

  listChildren(hub: Project): Project[] {
    return this.projects.filter((project) => this.listHubs(project).includes(hub));
  }

  /** Nearest first. */
  listAncestors(project: Project): Project[] {
    return reachable(project, (from) => this.listHubs(from));
  }

  listDescendants(project: Project): Project[] {
    return reachable(project, (from) => this.listChildren(from));
  }

  /** A project, its hubs and its children, at any depth. */
  listFamily(project: Project): Project[] {
    return [...new Set([project, ...this.listAncestors(project), ...this.listDescendants(project)])];
  }

  /** A project's family, and its hubs' other children. */
  listKin(project: Project): Project[] {
    const hubs = this.listAncestors(project);
    return [...new Set([...this.listFamily(project), ...hubs.flatMap((hub) => this.listDescendants(hub))])];
  }

  #standsFor(related: Related, project: Project): boolean {
    if (project.namedAt) return this.findMember(related) === project;
    const signs = ["origin", "checkout", "folder"] as const;
    const isThere = project.locations.some((location) =>
      signs.some((sign) => location[sign] && location[sign] === related[sign]),
    );
    const isNamesake = foldName(related.name) === foldName(project.id);
    const isClone = project.locations.some(
      ({ root, origin }) => root && root === related.root && !(origin && related.origin),
    );
    return isThere || isClone || (isNamesake && !(isRepository(related) && project.locations.some(isRepository)));
  }
}

/** Stops at a repeat, since a merge can form a cycle. */
function reachable(start: Project, listNeighbours: (project: Project) => Project[]): Project[] {
  const found = new Set([start]);
  for (const project of found) for (const neighbour of listNeighbours(project)) found.add(neighbour);
  return [...found].slice(1);
}

/** Oldest first. */
function listProjects(catalogue: Catalogue): Project[] {
  return [...catalogue]
    .flatMap(([streamId, entries]) => parseProject(streamId, entries) ?? [])
    .sort((a, b) => compareText(a.namedAt, b.namedAt) || compareText(a.streamId, b.streamId));
}

const directories = new WeakMap<Catalogue, Directory>();

export async function readDirectory(reader: CatalogueReader): Promise<Directory> {
  const catalogue = await reader.catalogue("project");
  const directory = directories.get(catalogue) ?? new Directory(listProjects(catalogue));
  directories.set(catalogue, directory);
  return directory;
}
