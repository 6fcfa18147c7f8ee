import type { Hit } from "../../search/search.ts";
import { readBody } from "../../storage/log/body.ts";
import { shortId } from "../../storage/log/entry.ts";
import type { Stream } from "../../storage/log/stream.ts";
import type { Partition } from "../../storage/log/stream-state.ts";
import { HISTORY } from "../../storage/projections/projection.ts";
import { ARTIFACT, ArtifactBody, MESSAGE, MessageBody, RECAP, RecapBody, SettingBody } from "./entries.ts";
import type { ThreadMatch } from "./results.ts";
import { Thread } from "./thread.ts";

export function searchableThreadPartitions(partitions: Partition[], includeHistory: boolean): Partition[] {
  return partitions.filter(({ name }) => includeHistory || name !== HISTORY);
}

function describeContent({
  entry: { kind, body },
}: Hit): Pick<ThreadMatch, "text" | "role" | "name" | "kind" | "filename"> {
  if (kind === MESSAGE) {
    const { content = "", role, name } = readBody(MessageBody, body) ?? {};
    return { text: content, role, name };
  }
  if (kind === ARTIFACT) {
    const { content = "", filename } = readBody(ArtifactBody, body) ?? {};
    return { text: content, kind, filename };
  }
  if (kind === RECAP) return { text: readBody(RecapBody, body)?.text ?? "", kind: "summary" };
  return { text: readBody(SettingBody, body)?.value ?? "", kind: "title" };
}

/** Describes the hits of one thread. */
export async function describeThreadHits(stream: Stream, hits: Hit[]): Promise<Map<Hit, ThreadMatch>> {
  const thread = await Thread.of(stream);
  if (!thread) return new Map();
  const entries = hits.map(({ entry }) => entry);
  const turns = await stream.findTurnNumbers(entries);
  const successors = await stream.successors(entries.filter(({ kind }) => kind !== MESSAGE));
  const describe = (hit: Hit): ThreadMatch => {
    const successor = successors.get(hit.entry.id);
    const isReplaced = successor !== undefined || undefined;
    return {
      thread_id: thread.id,
      turn: turns.get(hit.entry.position),
      ...(thread.settings.host && hit.entry.kind === MESSAGE && { kind: "conversation" }),
      ...describeContent(hit),
      history: isReplaced,
      replaced: isReplaced,
      replaced_by: successor && shortId(successor),
    };
  };
  return new Map(hits.map((hit) => [hit, describe(hit)]));
}
