import type { Address } from "../../features/projects/identity/locate.ts";
import { PUBLISHED_STREAM } from "../../features/projects/user.ts";
import { threadStreamId } from "../../features/threads/entries.ts";
import { findThread } from "../../features/threads/thread.ts";
import type { Wanted } from "../../sync/exchange.ts";
import type { BaseContext } from "../context.ts";
import type { Request } from "./request.ts";

const asText = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

/** A write waits for a pull only if its project is unknown here. */
async function wantProject({ projects }: BaseContext, address: Address, isRead: boolean): Promise<Wanted[]> {
  const family = await projects.familyAt(address);
  return family && !isRead ? [] : [{ types: ["project"], streams: family && [...family, PUBLISHED_STREAM] }];
}

async function wantThread({ journal }: BaseContext, id: string | undefined, isRead: boolean): Promise<Wanted[]> {
  if (!id) return isRead ? [{ types: ["thread"] }] : [];
  const isKnown = !isRead && (await journal.read((reader) => findThread(reader, id)));
  return isKnown ? [] : [{ types: ["thread"], streams: [threadStreamId(id)] }];
}

async function listWanted({ policy: { syncs, effect }, context, input }: Request): Promise<Wanted[]> {
  const address = { project_id: asText(input.project_id), path: asText(input.path) };
  const threadId = asText(input.thread_id);
  if (syncs === "every project") return [{ types: ["project"] }];
  if (syncs === "every thread") return [{ types: ["thread"] }];
  if (syncs === "project") return wantProject(context, address, effect === "read");
  if (syncs === "everything" && !threadId) return [{}];
  return [
    ...(await wantThread(context, threadId, effect === "read")),
    ...(address.project_id ? await wantProject(context, address, false) : []),
  ];
}

/** Pulls what the call is about from the remotes, and notes those that did not answer in time. */
export async function catchUp(request: Request): Promise<void> {
  const { policy, context, notices } = request;
  const { remotes } = context;
  if (!remotes || !policy.syncs) return;
  const pulls = (await listWanted(request)).map((wanted) => remotes.catchUp(wanted, policy.syncMs));
  const behind = [...new Set((await Promise.all(pulls)).flat())];
  if (behind.length > 0) notices.behind = `This may be behind ${behind.join(" and ")}. See check_environment.`;
}
