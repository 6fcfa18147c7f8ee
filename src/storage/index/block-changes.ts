import sql from "sql-template-tag";
import { FORGET } from "../log/entry.ts";
import { selectLines } from "../log/entry-rows.ts";
import { readEntriesById, readHeads } from "../log/lookups.ts";
import type { Scope } from "../log/scope.ts";
import { locateBlock } from "./posting-format.ts";

/** After more new entries than this, reading the postings afresh is quicker than working out which have changed. */
const MAX_ENTRIES_TO_FOLLOW = 2000;

/**
 * Which blocks of a stream's postings have changed, and when, told from its log. The log says this whichever process
 * or release has written, so writers need keep no record for the sake of readers' caches.
 */
export interface BlockChanges {
  /** The same object for as long as the record is unbroken. Postings that were read under another are of no use. */
  readonly lineage: { since: number; viewRevision: string };
  /** The stream's position up to which the record goes. */
  readonly position: number;
  /** By block: a position by which its last change had been made. */
  readonly changedBy: ReadonlyMap<number, number>;
}

/** The positions whose postings the entries after a position have added or moved. Undefined if that may be any. */
async function findTouched(scope: Scope, after: number): Promise<number[] | undefined> {
  const { tx, stream } = scope;
  const arrivals = await selectLines(
    tx,
    sql`
    select concat_ws('\t', position, kind, key, replaces, (select count(*) from heads
      where heads.stream = entries.stream and heads.key = entries.key and heads.position <> entries.position)) as line
    from entries where stream = ${stream.num} and position > ${after} and position <= ${stream.position}`,
  );
  if (arrivals.some(([, kind]) => kind === FORGET)) return undefined;
  const replaced = await readEntriesById(
    scope,
    arrivals.flatMap(([, , , replaces = "[]"]) => JSON.parse(replaces)),
  );
  // An entry also moves when a rival for its key comes or goes.
  const contested = arrivals.flatMap(([, , key = "", , rivals]) => (Number(rivals) > 0 ? key : []));
  const rivals = await readHeads(scope, [...contested, ...replaced.map(({ key }) => key)]);
  return [
    ...arrivals.map(([position]) => Number(position)),
    ...[...replaced, ...rivals.map(({ entry }) => entry)].map(({ position }) => position),
  ];
}

/** Brings a record up to the transaction's view of the stream, or starts a new one where that cannot be done. */
export async function followChanges(scope: Scope, known: BlockChanges | undefined): Promise<BlockChanges> {
  const { position } = scope.stream;
  const viewRevision = `${scope.meta.view_revision} ${scope.meta.incarnation}`;
  if (known?.lineage.viewRevision === viewRevision && position >= known.lineage.since) {
    if (position <= known.position) return known;
    const touched = position - known.position <= MAX_ENTRIES_TO_FOLLOW && (await findTouched(scope, known.position));
    if (touched) {
      const changedBy = new Map(known.changedBy);
      for (const each of touched) changedBy.set(locateBlock(each), position);
      return { lineage: known.lineage, position, changedBy };
    }
  }
  return { lineage: { since: position, viewRevision }, position, changedBy: new Map() };
}
