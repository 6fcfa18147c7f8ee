import type { DescribedHit, Hit } from "../../../search/search.ts";
import { shortId } from "../../../storage/log/entry.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Shelf } from "../../../storage/projections/partitions.ts";
import { HISTORY } from "../../../storage/projections/projection.ts";
import type { TreeOf } from "../code/working-tree.ts";
import { REMARK, remarksOf } from "../context/conversation.ts";
import type { Directory } from "../identity/directory.ts";
import { noteShelves, notesOf, SUMMARY } from "./notes.ts";
import { statusOf } from "./show.ts";

/** A finished task is still true, so it is found. A dropped note is history. */
export function searchableShelves(shelves: Shelf[], includeHistory: boolean): Shelf[] {
  const others = shelves.filter(
    ({ name }) => name === SUMMARY || name === REMARK || (includeHistory && name === HISTORY),
  );
  return [...noteShelves(shelves, ({ state }) => includeHistory || state !== "dropped"), ...others];
}

/** Describes the hits of one project. */
export async function describeProjectHits(
  directory: Directory,
  stream: Stream,
  hits: Hit[],
  treeOf: TreeOf | undefined,
): Promise<Map<Hit, DescribedHit>> {
  const successors = await stream.successors(hits.map(({ entry }) => entry));
  const project = directory.ofStream(stream.id);
  const describe = ({ entry }: Hit): DescribedHit => {
    const [note] = notesOf([entry]);
    const successor = successors.get(entry.id);
    const isReplaced = successor !== undefined || note?.successor !== undefined;
    const fields = {
      project_id: project?.id,
      kind: entry.kind,
      status: note && statusOf(note),
      topic: note?.topic,
      ...(note && project && treeOf?.(project)?.standingOf(note)),
      ...((isReplaced || note?.status === "dropped") && { history: true }),
      ...(isReplaced && { replaced: true, replaced_by: successor && shortId(successor) }),
    };
    return { text: note?.note ?? remarksOf([entry])[0]?.content ?? "", fields };
  };
  return new Map(hits.map((hit) => [hit, describe(hit)]));
}
