import { existsSync } from "node:fs";
import { InputError } from "../../../lib/errors.ts";
import { folderKey, folderName, resolvePath, unquote } from "../../../lib/paths.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { SUMMARY, textKey } from "../notes/notes.ts";
import { saveSummary } from "../notes/summaries.ts";
import type { Projects, Writing } from "../projects.ts";
import type { ProjectSetup } from "../results.ts";
import { type Directory, readDirectory } from "./directory.ts";
import { type Address, locateName, realPath, type Site } from "./locate.ts";
import { draftFact, type Fact, NO_HUB, type Related } from "./profile.ts";
import { findRepository, parseRepositoryUrl } from "./repository.ts";

export interface Setup extends Address {
  title?: string | undefined;
  related_paths?: string[] | undefined;
  remove_paths?: string[] | undefined;
  initial_summary?: string | undefined;
  hub?: string | undefined;
}

async function inspectRelated(typed: string, from: Site): Promise<Related> {
  const named = parseRepositoryUrl(typed);
  // A URL may hold a password, which its origin does not.
  if (named) return { ...named.location, path: named.location.folder, name: named.name };
  if (!from.isOnDisk)
    return { path: unquote(typed), name: folderName(unquote(typed)), folder: folderKey(unquote(typed)) };
  const path = realPath(resolvePath(typed, from.path));
  const repository = existsSync(path) ? await findRepository(path) : undefined;
  const location = repository?.top === path ? repository.location : {};
  return { ...location, path: unquote(typed), name: folderName(path), folder: folderKey(path) };
}

async function resolveHub({ writer, project, site }: Writing, hub: string): Promise<string> {
  if (foldName(hub) === NO_HUB) return NO_HUB;
  const located = locateName(await readDirectory(writer), hub, site, false);
  if (!located.exists) {
    throw new InputError(`The hub "${hub}" has not been created yet.`, {
      next: "Call create_project_context for it first.",
    });
  }
  if (located.project.streamId === project.streamId) {
    throw new InputError(`${project.id} cannot be its own hub: that is a cycle.`, {
      next: "Name another project as hub.",
    });
  }
  return located.project.streamId;
}

function isInCycle(directory: Directory, streamId: string): string | undefined {
  const project = directory.findByStream(streamId);
  return project && directory.listAncestors(project).find((hub) => directory.listHubs(hub).includes(project))?.id;
}

/** Creates a project, or updates what `setup` names and leaves the rest. */
export async function setUpProject(projects: Projects, setup: Setup): Promise<ProjectSetup> {
  if (projects.journal.caller.restriction && (setup.hub || setup.related_paths || setup.remove_paths)) {
    // The project at the other end of a link, old or new, may not be theirs.
    throw new InputError("This token cannot change hub or related_paths.", {
      next: "Leave them out, or use a token for all projects.",
    });
  }
  const from = await projects.inspect(setup.path);
  const inspectPaths = (paths: string[] = []): Promise<Related[]> =>
    Promise.all(paths.map((path) => inspectRelated(path, from)));
  const [added, removed] = [await inspectPaths(setup.related_paths), await inspectPaths(setup.remove_paths)];

  const apply = async (writing: Writing): Promise<ProjectSetup> => {
    const { writer, stream, project, created } = writing;
    const wasInCycle = isInCycle(await readDirectory(writer), stream.id);
    const knownAt = (related: Related): Related | undefined =>
      project.related.find(({ folder }) => folder === related.folder);
    const facts: Fact[] = [
      // Written again only if a repository has appeared there since.
      ...added.filter(
        (related) => !knownAt(related) || (related.checkout && related.checkout !== knownAt(related)?.checkout),
      ),
      ...removed.filter(knownAt).map((related) => ({ ...related, removed: true })),
    ].map((body) => ({ kind: "related", body }));
    if (setup.title && setup.title !== project.title) facts.push({ kind: "title", body: { title: setup.title } });
    const hub = setup.hub && (await resolveHub(writing, setup.hub));
    if (hub && hub !== project.hub) facts.push({ kind: "hub", body: { hub } });
    await stream.appendAll(facts.map(draftFact));

    // Agents repeat their set-up call, which must not bring the first summary back over a later one.
    const summary = setup.initial_summary;
    if (summary && (await stream.findBySecondaryKeys([textKey(SUMMARY, summary)])).size === 0)
      await saveSummary(stream, summary);

    const directory = await readDirectory(writer);
    const through = !wasInCycle && isInCycle(directory, stream.id);
    if (through) {
      throw new InputError(
        `That would make a cycle: ${through} would be both a hub and a child of ${project.id}. Nothing was changed.`,
        {
          next: `Leave it out of hub and related_paths, or call create_project_context for ${through} with hub="none" first.`,
        },
      );
    }
    const updated = directory.findByStream(stream.id) ?? project;
    return {
      project_id: updated.id,
      created,
      hub: directory.listHubs(updated)[0]?.id ?? null,
      related_paths: updated.related.length,
    };
  };
  return projects.write(setup, apply, true);
}
