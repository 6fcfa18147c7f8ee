import { existsSync } from "node:fs";
import type { Attached, FileSelection } from "../../../context/attachment.ts";
import { InputError } from "../../../lib/errors.ts";
import { isInside, resolvePath } from "../../../lib/paths.ts";
import type { Masker } from "../../../tool/masking/masker.ts";
import { findCitingNotes } from "../code/citing-notes.ts";
import { realPath } from "../identity/locate.ts";
import type { Projects } from "../projects.ts";
import { readDiff } from "./diff.ts";
import { anchorPattern, type Found, readFiles } from "./files.ts";
import { Workspace } from "./workspace.ts";

const NOTE_TOKENS = 150;
const MAX_CITED_FILES = 100;
const MAX_NOTES = 20;

/** The repository or project that a folder is in, and the patterns as they are to be remembered. */
export async function selectFiles(
  projects: Projects,
  dataFolder: string,
  path: string | undefined,
  typed: string[],
): Promise<FileSelection> {
  const site = await projects.inspect(path);
  if (!site.isOnDisk)
    throw new InputError("This server reads files only for a user on its own machine, and from a folder.", {
      next: "Put the text in the message.",
    });
  const folders = await projects.read({ path }, async ({ project }) =>
    project.locations.map(({ folder }) => realPath(resolvePath(folder, "/"))),
  );
  const top = site.repository?.top || folders.find((folder) => isInside(folder, site.path));
  if (!top)
    throw new InputError(`${site.path} is in no repository, and in no project's own folder.`, {
      next: "Pass one as path.",
    });
  const workspace = new Workspace(top, dataFolder);
  return { top: workspace.top, patterns: typed.map((pattern) => anchorPattern(workspace, site.path, pattern)) };
}

/** Private notes are for the user's own agent, and go to no other model. */
async function listCitingNotes(projects: Projects, top: string, { attachments }: Found): Promise<string[]> {
  const paths = attachments.slice(0, MAX_CITED_FILES).map(({ path }) => path);
  if (paths.length === 0) return [];
  const notes = await projects.read(
    { path: top },
    (reading) => findCitingNotes({ ...reading, reader: reading.reader.withoutPrivate() }, paths, reading.project.id),
    async () => [],
  );
  return notes.slice(0, MAX_NOTES).map((show) => {
    const { kind, note, files = [], stale } = show(NOTE_TOKENS);
    const labels = [kind, files.length > 0 && `on ${files.join(", ")}`, stale && "the file has changed since"].filter(
      Boolean,
    );
    return `- (${labels.join("; ")}) ${note.replace(/\s+/g, " ")}`;
  });
}

/** A diff comes first, since it is what a review is of. */
export async function attach(
  projects: Projects,
  dataFolder: string,
  { top, patterns, diff }: FileSelection & { diff?: string | undefined },
  masker: Masker,
): Promise<Attached> {
  if (!existsSync(top)) return { attachments: [], omitted: [{ name: top, reason: "The folder is gone." }], notes: [] };
  const workspace = new Workspace(top, dataFolder);
  const parts = [
    ...(diff ? [await readDiff(workspace, diff, masker)] : []),
    await readFiles(workspace, patterns, masker),
  ];
  const found = {
    attachments: parts.flatMap(({ attachments }) => attachments),
    omitted: parts.flatMap(({ omitted }) => omitted),
  };
  return { ...found, notes: await listCitingNotes(projects, top, found) };
}
