import * as v from "valibot";
import { readBody } from "../../../../storage/log/body.ts";
import { type Draft, derivedId, type StoredEntry } from "../../../../storage/log/entry.ts";
import type { Stream } from "../../../../storage/log/stream.ts";
import { type Note, parseNotes, RECEIPT, type Source, sourceKey } from "../../notes/notes.ts";
import { draftVersion } from "../sourced.ts";
import { type Earlier, foldSpace, matchPoints, type Placed } from "./matching.ts";
import type { Point } from "./points.ts";

/** A new point that is taken for one that the user has overruled is not imported, so that needs more likeness. */
const MIN_OVERRULED_LIKENESS = 0.7;

/** Lists the points that one import wrote, by hashes alone. A memo that is listed and is gone was forgotten. */
const Receipt = v.object({
  source: v.object({ id: v.string(), file: v.string() }),
  points: v.array(v.object({ id: v.string(), digest: v.string() })),
});
type Receipt = v.InferOutput<typeof Receipt>;

/** A file as it is now. One that was deleted has no points. */
export interface PointFile extends Pick<Source, "hosts" | "personal"> {
  /** Tells the folder that `path` starts from. It is the same for every clone of a project. */
  scope: string;
  path: string;
  /** What its memos call it. */
  name: string;
  points: Point[];
  at?: string | undefined;
}

/** A point that an import has written. */
interface Mirrored extends Earlier {
  id: string;
  /** What the last import wrote of it. */
  last: Note;
  /** What stands in its place now. Undefined if the user has replaced, closed or published it. */
  current: Note | undefined;
}

const digestText = (text: string): string => derivedId("point", foldSpace(text));
const isRetired = ({ last }: Pick<Mirrored, "last">): boolean => last.status === "dropped";

/** A label holds no colon before a space, so that a memo can be taken apart again. */
function toLabel(name: string, headings: string[]): string {
  const parts = [name, ...headings.filter((heading) => heading.toLowerCase() !== name.toLowerCase())];
  return parts.join(" > ").replace(/:(?=\s|$)/g, " -");
}

const toMemo = ({ label, text }: Placed): string => `${label}:${/^(?:```|~~~|[|>\s])/.test(text) ? "\n" : " "}${text}`;

function parseMemo(memo: string): Placed {
  const end = memo.search(/:\s/);
  return { label: memo.slice(0, end), text: memo.slice(end + 2) };
}

export async function readReceipts(stream: Stream, scope: string): Promise<Receipt[]> {
  const [entries = []] = (await stream.findBySecondaryKeys([sourceKey(scope)])).values();
  return entries.flatMap(({ body }) => readBody(Receipt, body) ?? []);
}

/** Pinning a memo, or giving it a topic, writes a version that still says what the file does. */
async function findCurrent(stream: Stream, last: Note): Promise<Note | undefined> {
  const [current] = parseNotes((await stream.lineage([last.entry], "later")).slice(0, 1));
  return current?.note === last.note && current.status === last.status ? current : undefined;
}

async function readMirrored(stream: Stream, versions: Map<string, StoredEntry[]>): Promise<Mirrored[]> {
  // A published memo's receipt has its source too.
  const lasts = [...versions.values()].flatMap((entries) => parseNotes(entries).slice(0, 1));
  const replaced = await stream.successors(lasts.map(({ entry }) => entry));
  const mirrored: Mirrored[] = [];
  for (const last of lasts) {
    const current = replaced.has(last.entry.id) ? await findCurrent(stream, last) : last;
    const minLikeness = isRetired({ last }) ? Number.POSITIVE_INFINITY : current ? undefined : MIN_OVERRULED_LIKENESS;
    mirrored.push({ ...parseMemo(last.note), id: last.source?.id ?? "", last, current, minLikeness });
  }
  return mirrored.sort((a, b) => Number(isRetired(a)) - Number(isRetired(b)));
}

export interface Mirroring {
  drafts: Draft[];
  /** How many memos they add, replace or retire. */
  changed: number;
  unchanged: number;
  /** The labels of edited points that are passed over, since the user has overruled their earlier selves. */
  overruled: string[];
}

/** What makes the stream's memos say what a file does. */
export async function mirrorFile(stream: Stream, file: PointFile, receipts: Receipt[]): Promise<Mirroring> {
  const { scope, path, name, at, hosts, personal } = file;
  const written = receipts.flatMap(({ source, points }) =>
    source.file.toLowerCase() === path.toLowerCase() ? points : [],
  );
  const ids = new Set(written.map(({ id }) => id));
  const versions = await stream.findBySecondaryKeys([...ids].map(sourceKey));
  const stored = new Set(
    parseNotes([...versions.values()].flat()).map(({ source }) => `${source?.id} ${source?.digest}`),
  );
  const forgotten = new Set(written.flatMap(({ id, digest }) => (stored.has(`${id} ${digest}`) ? [] : digest)));
  const mirrored = await readMirrored(stream, versions);
  const placed = file.points.map(({ headings, text }): Placed => ({ label: toLabel(name, headings), text }));
  const distinct = [...new Map(placed.map((point) => [toMemo(point), point])).values()];
  const isStanding = (point: Placed): boolean =>
    mirrored.some((old) => old.label === point.label && old.text === point.text && !isRetired(old));
  const points = distinct.filter((point) => !forgotten.has(digestText(point.text)) || isStanding(point));
  const matched = matchPoints(mirrored, points);

  /** The same on every machine, so that two that import one file agree. */
  const createId = ({ label, text }: Placed): string => {
    let id = `point:${derivedId(scope, path.toLowerCase(), label, foldSpace(text))}`;
    while (ids.has(id)) id = `point:${derivedId(id)}`;
    ids.add(id);
    return id;
  };
  const drafts: Draft[] = [];
  const receipt: Receipt = { source: { id: scope, file: path }, points: [] };
  const overruled: string[] = [];
  // The last is written first, so that lists, which start with the latest, read as the file does.
  for (const point of points.toReversed()) {
    const [old, note, digest] = [matched.get(point), toMemo(point), digestText(point.text)];
    if (old && !old.current) {
      if (old.last.source?.digest !== digest) overruled.push(point.label);
      continue;
    }
    if (old && !isRetired(old) && old.last.note === note && `${old.last.source?.hosts}` === `${hosts}`) continue;
    const source = { id: old?.id ?? createId(point), digest, file: name, hosts, personal };
    drafts.push(draftVersion({ kind: "memo", at, body: { note } }, source, old?.current));
    receipt.points.push({ id: source.id, digest });
  }
  const kept = new Set(matched.values());
  for (const { current, last } of mirrored.filter((old) => !kept.has(old) && !isRetired(old))) {
    const body = { note: last.note, status: "dropped" };
    if (current && last.source) drafts.push(draftVersion({ kind: "memo", at: undefined, body }, last.source, current));
  }
  const counts = { changed: drafts.length, unchanged: distinct.length - receipt.points.length, overruled };
  return { ...counts, drafts: receipt.points.length > 0 ? [...drafts, { kind: RECEIPT, body: receipt }] : drafts };
}
