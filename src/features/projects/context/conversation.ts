import * as v from "valibot";
import { shorten } from "../../../lib/text/tokens.ts";
import { readBody } from "../../../storage/log/body.ts";
import { type Draft, type StoredEntry, shortId } from "../../../storage/log/entry.ts";
import type { StreamPartitions } from "../../../storage/log/transaction.ts";
import type { Projectors } from "../../../storage/projections/projection.ts";
import type { Remark } from "../results.ts";
import type { Gathered } from "./gather.ts";

export const REMARK = "remark";
const RECENT_REMARKS = 10;

/** One side of an exchange about a project. */
const RemarkBody = v.object({
  role: v.picklist(["user", "assistant"]),
  content: v.string(),
  model: v.optional(v.string()),
});
export type RemarkBody = v.InferOutput<typeof RemarkBody>;

export const remarkDraft = (body: RemarkBody): Draft => ({ kind: REMARK, body });

export function parseRemarks(entries: StoredEntry[]): Remark[] {
  return entries.flatMap(({ id, at, kind, body }): Remark[] => {
    const remark = kind === REMARK ? readBody(RemarkBody, body) : undefined;
    return remark ? [{ id: shortId(id), role: remark.role, content: remark.content, model: remark.model, at }] : [];
  });
}

/** Latest first. */
export async function recentRemarks(own: StreamPartitions | undefined): Promise<Remark[]> {
  const partitions = own?.partitions.filter(({ name }) => name === REMARK) ?? [];
  return parseRemarks((await own?.stream.latest(partitions, { limit: RECENT_REMARKS })) ?? []);
}

export async function gatherConversation(own: StreamPartitions | undefined): Promise<Gathered<Remark>> {
  const items = (await recentRemarks(own)).map((remark) => (textTokens: number): Remark => {
    const content = shorten(remark.content, textTokens);
    return content === remark.content ? remark : { ...remark, content, shortened: true };
  });
  return { items, total: items.length };
}

export const remarkProjectors: Projectors = {
  [REMARK]: ({ body }) => {
    const remark = readBody(RemarkBody, body);
    return remark && { partition: REMARK, text: remark.content };
  },
};
