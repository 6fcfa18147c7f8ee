import sql from "sql-template-tag";
import { writeMeta } from "../db/meta.ts";
import { compareText, ID_CHARS, randomId, type StoredEntry, type StreamType } from "../log/entry.ts";
import { SOURCE_ENTRY, selectEntries, selectLines } from "../log/entry-rows.ts";
import type { Scope, StoreScope } from "../log/scope.ts";
import { CATALOGUE } from "./projection.ts";

/** Each stream's current catalogue entries, by stream id. The same object for as long as none changes. */
export type Catalogue = ReadonlyMap<string, StoredEntry[]>;

export interface CatalogueReader {
  catalogue(type: StreamType): Promise<Catalogue>;
}

/*
 * The revision is one id, for the projects' catalogue, or that and a second. A change to a thread replaces only the
 * second, so that starting a thread does not make every process read all the projects again.
 */
const readRevision = ({ meta }: StoreScope, type: StreamType): string | undefined =>
  type === "project" ? meta.catalogue?.slice(0, ID_CHARS) : meta.catalogue;

export function reviseCatalogue(scope: Scope): void {
  const isProject = scope.stream.type === "project";
  // Writers of single streams rely on the projects staying as they are.
  if (isProject && scope.locked) throw new Error("A project's catalogue was changed without locking the whole store");
  writeMeta(scope, "catalogue", (isProject ? "" : (readRevision(scope, "project") ?? randomId())) + randomId());
}

async function readCatalogue({ tx }: StoreScope, type: StreamType): Promise<Catalogue> {
  const lists = await selectLines(
    tx,
    sql`
    select concat_ws('\t', id, (select num from shelves where stream = streams.num and name = ${CATALOGUE})) as line
    from streams where type = ${type}`,
  );
  const streamIds = new Map(lists.flatMap(([id = "", partition]) => (partition ? [[Number(partition), id]] : [])));
  const found = await selectEntries(
    tx,
    sql`
    select concat_ws('\t', ${SOURCE_ENTRY}, shelf, place) as line from heads as source where shelf ${tx.isIn([...streamIds.keys()])}`,
  );
  const catalogue = new Map<string, StoredEntry[]>();
  for (const [entry, partition] of found.sort(([, , a = ""], [, , b = ""]) => compareText(a, b))) {
    const streamId = streamIds.get(Number(partition)) ?? "";
    catalogue.set(streamId, [...(catalogue.get(streamId) ?? []), entry]);
  }
  return catalogue;
}

/** Shared by all callers. A transaction whose revision differs reads the catalogue anew. */
export class CatalogueCache {
  readonly #latest = new Map<StreamType, { revision: string | undefined; catalogue: Catalogue }>();
  readonly #narrowed = new WeakMap<Catalogue, WeakMap<ReadonlySet<string>, Catalogue>>();

  /** Without `allowed`, of every stream. */
  async read(scope: StoreScope, type: StreamType, allowed?: ReadonlySet<string>): Promise<Catalogue> {
    const revision = readRevision(scope, type);
    let latest = this.#latest.get(type);
    if (!latest || latest.revision !== revision) {
      latest = { revision, catalogue: await readCatalogue(scope, type) };
      this.#latest.set(type, latest);
    }
    return allowed ? this.#narrow(latest.catalogue, allowed) : latest.catalogue;
  }

  #narrow(whole: Catalogue, allowed: ReadonlySet<string>): Catalogue {
    const known = this.#narrowed.get(whole) ?? new WeakMap<ReadonlySet<string>, Catalogue>();
    const narrowed = known.get(allowed) ?? new Map([...whole].filter(([id]) => allowed.has(id)));
    this.#narrowed.set(whole, known.set(allowed, narrowed));
    return narrowed;
  }
}
