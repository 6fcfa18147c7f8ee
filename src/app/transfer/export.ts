import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { projectDocument } from "../../features/projects/context/markdown.ts";
import { readDirectory } from "../../features/projects/identity/directory.ts";
import { isUserStream, USER_TITLE } from "../../features/projects/user.ts";
import { threadDocument } from "../../features/threads/markdown.ts";
import { Thread } from "../../features/threads/thread.ts";
import { InputError } from "../../lib/errors.ts";
import { slugify } from "../../lib/text/fold.ts";
import { byClock, STREAM_TYPES, type StoredEntry, type StreamRef, shortId } from "../../storage/log/entry.ts";
import type { Journal } from "../../storage/log/journal.ts";
import type { BaseContext } from "../context.ts";
import { createHeader } from "./archive.ts";

const PAGE_ENTRIES = 200;

export interface ExportRequest {
  target: string;
  projectId?: string | undefined;
}

export interface Exported {
  projects: number;
  threads: number;
  entries: number;
}

/** Entries never change, so each page can be read in a short transaction of its own. */
async function* readPages(
  journal: Journal,
  ref: StreamRef,
  positions: number[],
): AsyncGenerator<{ entries: StoredEntry[]; replaced: Set<string> }> {
  for (let start = 0; start < positions.length; start += PAGE_ENTRIES) {
    yield await journal.read(async (reader) => {
      const stream = await reader.open(ref.id);
      const entries = (await stream?.at(positions.slice(start, start + PAGE_ENTRIES))) ?? [];
      return { entries: entries.sort(byClock), replaced: new Set((await stream?.successors(entries))?.keys()) };
    });
  }
}

/** An export that is cut off must not take the place of the last good one. */
async function writeWhole(path: string, content: AsyncIterable<string> | Iterable<string>): Promise<void> {
  const partial = `${path}.${process.pid}.partial`;
  try {
    await writeFile(partial, content, { mode: 0o600, flush: true });
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
}

/** The files of an earlier export, by their stream's short id. */
function findEarlierFiles(target: string): Map<string, string[]> {
  const files = new Map<string, string[]>();
  for (const folder of STREAM_TYPES.map((type) => join(target, `${type}s`)).filter(existsSync)) {
    for (const name of readdirSync(folder)) {
      const id = name.match(/-([a-z2-7]{10})\.(?:jsonl|md)$/)?.[1];
      if (id) files.set(id, [...(files.get(id) ?? []), join(folder, name)]);
    }
  }
  return files;
}

/** The stream of the project with an id. */
async function findProjectStream({ projects }: BaseContext, project_id: string): Promise<string> {
  return projects.read({ project_id }, async ({ project }) => {
    if (!project.namedAt) throw new InputError(`Nothing is saved in ${project.id} yet.`);
    return project.streamId;
  });
}

/**
 * Writes streams as JSON Lines, from which they can be restored, and as Markdown, to be read: all of them, or one
 * project with its private notes and its captured conversations.
 */
export async function exportStreams(
  context: BaseContext,
  { target, projectId }: ExportRequest,
  onProgress: (done: number, total: number) => void,
): Promise<Exported> {
  const { journal } = context;
  const only = projectId === undefined ? undefined : await findProjectStream(context, projectId);
  const streams = await journal.read(async (reader) => {
    const directory = await readDirectory(reader);
    const found = [];
    for (const stream of await reader.streamsOfAllAccounts()) {
      if (stream.visibility === "derived" || (only && only !== stream.id && only !== stream.parent)) continue;
      const positions = (await stream.contents()).map(({ position }) => position);
      found.push({
        ref: { id: stream.id, type: stream.type },
        isPrivate: stream.visibility !== "shared",
        isAboutUser: isUserStream(stream),
        project: directory.findByStream(stream.id),
        annexOf: stream.type === "project" ? directory.findByStream(stream.parent ?? "") : undefined,
        threadId: (await Thread.of(stream))?.id,
        positions,
      });
    }
    return found;
  });
  const total = streams.reduce((sum, { positions }) => sum + positions.length, 0);
  const exported: Exported = { projects: 0, threads: 0, entries: 0 };
  mkdirSync(target, { recursive: true });
  const earlier = findEarlierFiles(target);

  for (const { ref, isPrivate, isAboutUser, project, annexOf, threadId, positions } of streams) {
    const folder = join(target, `${ref.type}s`);
    mkdirSync(folder, { recursive: true });
    // A forgotten stream is exported too, without text: restoring it must erase the same things elsewhere.
    const name =
      project?.id ?? threadId ?? (annexOf ? `${annexOf.id} private` : isAboutUser ? USER_TITLE : "forgotten");
    const stem = `${slugify(name) || ref.type}-${shortId(ref.id)}`;
    const document = project || annexOf || isAboutUser ? projectDocument(project?.title ?? name) : undefined;
    async function* lines(): AsyncGenerator<string> {
      yield `${JSON.stringify(createHeader(ref, positions.length, isPrivate))}\n`;
      for await (const { entries, replaced } of readPages(journal, ref, positions)) {
        for (const entry of entries) document?.add(entry, replaced.has(entry.id));
        yield entries.map(({ position: _, ...entry }) => `${JSON.stringify(entry)}\n`).join("");
        exported.entries += entries.length;
        onProgress(exported.entries, total);
      }
    }
    await writeWhole(join(folder, `${stem}.jsonl`), lines());
    if (document) await writeWhole(join(folder, `${stem}.md`), document.parts());
    if (project) exported.projects++;
    if (threadId) await writeWhole(join(folder, `${stem}.md`), threadDocument(journal, threadId));
    if (threadId) exported.threads++;

    // Under an earlier name, they may hold what has since been forgotten.
    for (const path of earlier.get(shortId(ref.id)) ?? []) {
      if (!basename(path).normalize("NFC").startsWith(`${stem}.`)) rmSync(path);
    }
  }
  return exported;
}
