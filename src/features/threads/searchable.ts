import type { DescribedHit, Hit } from "../../search/search.ts";
import { shortId } from "../../storage/log/entry.ts";
import type { Stream } from "../../storage/log/stream.ts";
import type { Partition } from "../../storage/projections/partitions.ts";
import { HISTORY } from "../../storage/projections/projection.ts";
import { ARTIFACT, ArtifactBody, MESSAGE, MessageBody, RECAP, RecapBody, SettingBody } from "./entries.ts";
import { Thread } from "./thread.ts";

export function searchableThreadPartitions(partitions: Partition[], includeHistory: boolean): Partition[] {
  return partitions.filter(({ name }) => includeHistory || name !== HISTORY);
}

function describeContent({ entry: { kind, body } }: Hit): DescribedHit {
  if (kind === MESSAGE) {
    const { content = "", role, name } = MessageBody.safeParse(body).data ?? {};
    return { text: content, fields: { role, name } };
  }
  if (kind === ARTIFACT) {
    const { content = "", filename } = ArtifactBody.safeParse(body).data ?? {};
    return { text: content, fields: { kind, filename } };
  }
  if (kind === RECAP) return { text: RecapBody.safeParse(body).data?.text ?? "", fields: { kind: "summary" } };
  return { text: SettingBody.safeParse(body).data?.value ?? "", fields: { kind: "title" } };
}

/** Describes the hits of one thread. */
export async function describeThreadHits(stream: Stream, hits: Hit[]): Promise<Map<Hit, DescribedHit>> {
  const thread = await Thread.of(stream);
  const entries = hits.map(({ entry }) => entry);
  const turns = await stream.findTurnNumbers(entries);
  const successors = await stream.successors(entries.filter(({ kind }) => kind !== MESSAGE));
  return new Map(
    (thread ? hits : []).map((hit) => {
      const { text, fields } = describeContent(hit);
      const successor = successors.get(hit.entry.id);
      const history = successor && { history: true, replaced: true, replaced_by: shortId(successor) };
      return [
        hit,
        { text, fields: { thread_id: thread?.id, turn: turns.get(hit.entry.position), ...fields, ...history } },
      ];
    }),
  );
}
