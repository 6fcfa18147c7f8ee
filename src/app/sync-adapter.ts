import { parseRemarks, remarkDraft } from "../features/projects/context/conversation.ts";
import { noteMarkdown } from "../features/projects/context/markdown.ts";
import { readDirectory } from "../features/projects/identity/directory.ts";
import { draftFact } from "../features/projects/identity/profile.ts";
import { parseNotes } from "../features/projects/notes/notes.ts";
import { PUBLISHED_STREAM, USER_TITLE } from "../features/projects/user.ts";
import { Artifacts } from "../features/threads/artifacts/artifacts.ts";
import {
  ARTIFACT,
  ArtifactBody,
  MESSAGE,
  MessageBody,
  parseBodies,
  RECAP,
  RecapBody,
  threadStreamId,
} from "../features/threads/entries.ts";
import { Label, storeNew } from "../features/threads/importers/imported.ts";
import { readThreadForge } from "../features/threads/importers/threadforge.ts";
import { turnMarkdown } from "../features/threads/markdown.ts";
import { Thread } from "../features/threads/thread.ts";
import { Tally } from "../lib/importing.ts";
import { foldName, slugify } from "../lib/text/fold.ts";
import { toBlock, toListItem } from "../lib/text/inert.ts";
import { readBody } from "../storage/log/body.ts";
import { derivedId, type Entry, shortId } from "../storage/log/entry.ts";
import type { SyncAdapter } from "../sync/remote.ts";

const EPOCH = new Date(0).toISOString();

function describe(entry: Entry): string | undefined {
  const { kind, body, at, replaces } = entry;
  const stored = [{ ...entry, position: 0 }];
  const [[note], [remark]] = [parseNotes(stored), parseRemarks(stored)];
  if (note)
    return `${noteMarkdown(note)}${replaces.length > 0 ? ` Replaces ${replaces.map(shortId).join(", ")}.` : ""}`;
  if (remark) return toListItem(`${remark.role}: ${remark.content}`);
  const message = kind === MESSAGE && readBody(MessageBody, body);
  if (message) return turnMarkdown({ ...message, at });
  if (kind === RECAP && body) return `\n### Summary\n\n${toBlock(readBody(RecapBody, body)?.text ?? "")}\n`;
  if (kind === "title" && body) return `- Title: ${body.title}`;
  return kind === "related" && body ? `- Related path${body.removed ? " removed" : ""}: ${body.path}` : undefined;
}

/** What remotes need to know of projects and threads. */
export const adapter: SyncAdapter = {
  describe,

  async readLabel(reader, { id, type }) {
    if (id === PUBLISHED_STREAM) return { name: slugify(USER_TITLE), title: USER_TITLE };
    const project = type === "project" ? (await readDirectory(reader)).findByStream(id) : undefined;
    if (project) return { name: project.id, title: project.title ?? project.id };
    const stream = await reader.open(id);
    const thread = stream && (await Thread.of(stream));
    return thread && { name: thread.id, title: await thread.title() };
  },

  async readAttachments(reader, { id }, entries) {
    const changed = parseBodies(
      ArtifactBody,
      entries.filter(({ kind }) => kind === ARTIFACT),
    );
    const stream = changed.length > 0 ? await reader.open(id) : undefined;
    const { current } = await Artifacts.of(stream && (await Thread.of(stream)));
    return new Map(
      changed.map(({ filename }) => {
        const artifact = current.find((known) => known.filename === filename);
        return [filename, artifact && `# ${artifact.title}\n\n${artifact.content}\n`];
      }),
    );
  },

  async adoptSaid(reader, container, known, { id: part, said = [] }) {
    const name = Label.parse(container.id) ?? "project";
    const directory = await readDirectory(reader);
    const namesake = directory.findByName(name)?.streamId;
    const stream = known ?? { id: namesake ?? derivedId("project", foldName(name)), type: "project" as const };
    const title = Label.parse(container.name);
    const founding =
      directory.findByStream(stream.id) || stream.id === PUBLISHED_STREAM
        ? []
        : [
            draftFact({ kind: "name", body: { name } }),
            ...(title ? [draftFact({ kind: "title", body: { title } })] : []),
          ];
    const remarks = said
      .filter(({ content }) => content.trim())
      .map(({ at, ...body }) => ({ ...remarkDraft(body), at: at ?? new Date().toISOString() }));
    // Times are in whole seconds, so the order within one is the clock's. The part's number keeps it.
    const tick = 2 * (Number.parseInt(part, 10) % 2 ** 40 || 0) + 1;
    const entries = [...founding, ...remarks].map(({ kind, key, body, at }, index): Entry => {
      const id = derivedId(stream.id, key ?? [part, body]);
      return {
        id,
        clock: key ? 1 : tick + index - founding.length,
        at: at ?? said[0]?.at ?? EPOCH,
        author: "",
        kind,
        key: key ?? id,
        replaces: [],
        body,
      };
    });
    return { stream, entries };
  },

  identifySource: ({ id }) => ({ id: threadStreamId(id), type: "thread" }),

  async importSource(writer, { id: name }, files) {
    const stream = await writer.open(threadStreamId(name));
    const isForgotten = stream && !(await Thread.of(stream));
    const problems: string[] = [];
    const tally = new Tally({ onWarning: (text) => problems.push(text), onProgress: () => {} }, 0);
    const folder = {
      name,
      location: name,
      paths: [...files.keys()],
      read: (path: string) => files.get(path)?.replaceAll("\r\n", "\n") ?? "",
    };
    const items = isForgotten ? [] : readThreadForge(folder, tally);
    if (items[0]) await storeNew(writer, { ...items[0].thread, id: name }, items);
    return problems;
  },
};
