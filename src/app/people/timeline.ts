import * as z from "zod";
import { openAnnex, openNoteStreams } from "../../features/projects/annexes.ts";
import { COMMIT, type Commit, parseCommit } from "../../features/projects/commits/entries.ts";
import { parseNotes, selectNotePartitions } from "../../features/projects/notes/notes.ts";
import { briefNote } from "../../features/projects/notes/show.ts";
import type { Reading } from "../../features/projects/projects.ts";
import type { ShownNote } from "../../features/projects/results.ts";
import { findEnds } from "../../features/threads/capture/digest.ts";
import type { Message } from "../../features/threads/entries.ts";
import { Thread } from "../../features/threads/thread.ts";
import { compareText } from "../../storage/log/entry.ts";
import { Cursor, Name } from "../../tool/arguments.ts";
import type { BaseContext } from "../context.ts";
import { defineOperation } from "./operation.ts";

const PAGE_EVENTS = 40;
const NOTE_TOKENS = 150;

export interface Conversation {
  thread_id: string;
  title: string;
  host: string | undefined;
  turns: number;
  asked: Message | undefined;
  ended: Message | undefined;
}

type Happening =
  { decision: ShownNote; replaces: ShownNote | undefined } | { commit: Commit } | { conversation: Conversation };
export type ProjectEvent = Happening & { at: string };

/** Only those that make the page are read whole. A sort key begins with the time. */
interface Candidate {
  sortKey: string;
  at: string;
  read(): Promise<Happening | undefined>;
}

async function listDecisions({ reader, project, findTree }: Reading, before?: string): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const stream of await openNoteStreams(reader, [project.streamId])) {
    const partitions = selectNotePartitions(stream.partitions(), ({ kind }) => kind === "decision");
    for (const entry of await stream.latest(partitions, { limit: PAGE_EVENTS + 1, before })) {
      const read: Candidate["read"] = async () => {
        const [note] = parseNotes([entry]);
        const earlier = parseNotes(await stream.lineage([entry], "earlier")).find((each) => each.note !== note?.note);
        if (!note) return undefined;
        const fields = {
          ...findTree?.(project)?.checkNote(note),
          private: stream.visibility === "private" || undefined,
        };
        return {
          decision: briefNote(note, fields)(NOTE_TOKENS),
          replaces: earlier && briefNote(earlier, {})(NOTE_TOKENS / 3),
        };
      };
      candidates.push({ sortKey: entry.sortKey, at: entry.at, read });
    }
  }
  return candidates;
}

async function listCommits({ reader, project }: Reading, before?: string): Promise<Candidate[]> {
  const annex = await openAnnex(reader, project.streamId, "commits");
  const partitions = annex?.partitions.filter(({ name }) => name === COMMIT) ?? [];
  return ((await annex?.stream.latest(partitions, { limit: PAGE_EVENTS + 1, before })) ?? []).flatMap((entry) => {
    const commit = parseCommit(entry);
    return commit ? { sortKey: entry.sortKey, at: entry.at, read: async () => ({ commit }) } : [];
  });
}

async function listConversations({ reader, project }: Reading, before?: string): Promise<Candidate[]> {
  const all = (await reader.placedIn(project.streamId, "thread")).map(
    ({ stream, partitions }): Candidate => ({
      sortKey: stream.updatedAt + stream.id,
      at: stream.updatedAt,
      async read() {
        const thread = await Thread.of(stream, partitions);
        if (!thread) return undefined;
        const { id: thread_id, turns, settings } = thread;
        const title = await thread.title();
        return { conversation: { thread_id, title, host: settings.host, turns, ...(await findEnds(thread)) } };
      },
    }),
  );
  return all.filter(({ sortKey }) => !before || sortKey < before);
}

const SOURCES = { decision: listDecisions, commit: listCommits, conversation: listConversations };
export const EVENT_KINDS = ["conversation", "commit", "decision"] as const;

/** A project's conversations, commits and decisions, latest first. */
export const readTimeline = defineOperation({
  effect: "read",
  syncs: "project",
  input: z.object({ project_id: Name.optional(), kind: z.enum(EVENT_KINDS).optional(), cursor: Cursor.optional() }),
  run: ({ project_id, kind, cursor }, { projects }: BaseContext) =>
    projects.read({ project_id }, async (reading) => {
      const candidates: Candidate[] = [];
      for (const each of kind ? [kind] : EVENT_KINDS) candidates.push(...(await SOURCES[each](reading, cursor)));
      const page = candidates.sort((a, b) => compareText(b.sortKey, a.sortKey)).slice(0, PAGE_EVENTS);
      const events: ProjectEvent[] = [];
      for (const { at, read } of page) {
        const happening = await read();
        if (happening) events.push({ at, ...happening });
      }
      return { events, next_cursor: candidates.length > page.length ? page.at(-1)?.sortKey : undefined };
    }),
});
