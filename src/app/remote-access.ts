import * as z from "zod";
import type { Settings } from "../config/settings.ts";
import type { Address } from "../features/projects/identity/locate.ts";
import { projectTools } from "../features/projects/tools.ts";
import { threadStreamId } from "../features/threads/entries.ts";
import { findThread } from "../features/threads/thread.ts";
import { threadTools } from "../features/threads/tools.ts";
import { InputError } from "../lib/errors.ts";
import type { StreamType } from "../storage/log/entry.ts";
import type { Journal } from "../storage/log/journal.ts";
import type { Wanted } from "../sync/exchange.ts";
import type { Remotes } from "../sync/remotes.ts";
import { Name, Path, readArguments } from "../tool/arguments.ts";
import type { Answer, Resource, Tool } from "../tool/define.ts";
import type { Context } from "./context.ts";

/** What saying so costs an answer. */
const BEHIND_TOKENS = 32;

const Subject = z.object({ project_id: Name.optional(), path: Path.optional(), thread_id: Name.optional() });
type Subject = z.output<typeof Subject>;

/** With no remote named, none of their code is loaded. */
export async function openRemotes(settings: Settings, journal: Journal): Promise<Remotes | undefined> {
  const named = new Map<string, StreamType[]>();
  for (const type of ["project", "thread"] as const)
    for (const name of new Set(settings.remotes[type])) named.set(name, [...(named.get(name) ?? []), type]);
  if (named.size === 0) return undefined;
  const [{ Remotes }, { adapter }] = await Promise.all([import("../sync/remotes.ts"), import("./sync-adapter.ts")]);
  return new Remotes(named, settings, journal, adapter);
}

/** A write waits for a pull only if its project is unknown here. */
export async function projectWanted(
  { projects }: Context,
  address: Address,
  isRead: boolean,
): Promise<Wanted | undefined> {
  const family = await projects.familyAt(address);
  return family && !isRead ? undefined : { types: ["project"], streams: family };
}

async function threadWanted(
  { journal }: Context,
  threadId: string | undefined,
  isRead: boolean,
): Promise<Wanted | undefined> {
  if (!threadId) return isRead ? { types: ["thread"] } : undefined;
  const isKnown = !isRead && (await journal.read((reader) => findThread(reader, threadId)));
  return isKnown ? undefined : { types: ["thread"], streams: [threadStreamId(threadId)] };
}

async function wantedBy(
  context: Context,
  type: StreamType | undefined,
  subject: Subject,
  isRead: boolean,
): Promise<(Wanted | undefined)[]> {
  if (type === "project") return [await projectWanted(context, subject, isRead)];
  if (!type && !subject.thread_id) return [{}];
  return [
    await threadWanted(context, subject.thread_id, isRead),
    subject.project_id ? await projectWanted(context, subject, false) : undefined,
  ];
}

export const behindNotice = (names: string[]): string =>
  `This may be behind ${names.join(" and ")}. See check_environment.`;

/** The kind of stream that each tool catches up on, or "all". */
const STREAM_TYPES = new Map<string, StreamType | "all">([
  ["search_memory", "all"],
  ...projectTools.map(({ name }) => [name, "project"] as const),
  ...threadTools.map(({ name }) => [name, "thread"] as const),
]);

/** Catches up with the remotes that hold a tool's kind of stream, and then runs it. */
export async function withRemotes<Result extends Answer>(
  tool: Tool<Context>,
  raw: unknown,
  context: Context,
  run: (reservedTokens: number) => Promise<Result>,
): Promise<Result> {
  const { remotes } = context;
  const kind = STREAM_TYPES.get(tool.name);
  if (!remotes || !kind) return run(0);
  const type = kind === "all" ? undefined : kind;
  const subject = readArguments(Subject, raw, { isForeign: true });
  const isListing = type === "project" && !("project_id" in tool.input.shape);
  const wanted = isListing ? [{ types: [type] }] : await wantedBy(context, type, subject, tool.effect === "read");
  const behind = [...new Set((await Promise.all(wanted.map((each) => (each ? remotes.catchUp(each) : [])))).flat())];
  if (behind.length === 0) return run(0);
  try {
    return { ...(await run(BEHIND_TOKENS)), behind: behindNotice(behind) };
  } catch (error) {
    throw error instanceof InputError
      ? new InputError(error.message, {
          next: `${behindNotice(behind)} If it should be there, try again shortly.${error.next ? ` Otherwise: ${error.next}` : ""}`,
        })
      : error;
  }
}

export function syncedResource(resource: Resource<Context>, type: StreamType): Resource<Context> {
  const catchUp = (context: Context): Promise<string[]> | undefined => context.remotes?.catchUp({ types: [type] });
  return {
    ...resource,
    read: async (id, context) => {
      const behind = await catchUp(context);
      return `${await resource.read(id, context)}${behind?.length ? `\n${behindNotice(behind)}\n` : ""}`;
    },
  };
}
