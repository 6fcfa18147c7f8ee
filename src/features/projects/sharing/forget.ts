import { resolvePath } from "../../../lib/paths.ts";
import { shortId } from "../../../storage/log/entry.ts";
import type { Writer } from "../../../storage/log/transaction.ts";
import { listWorktrees } from "../code/git.ts";
import type { Project } from "../identity/profile.ts";
import type { Projects } from "../projects.ts";
import { readShortId } from "./format.ts";
import { readSharing, saveSharing } from "./state.ts";
import { identifyEdit } from "./trust.ts";

export interface ForgottenFiles {
  removed: string[];
  /** In a clone whose user has never run `share`, where nothing is changed. */
  left: string[];
}

/** Takes the files of erased entries out of every worktree of a project that this machine knows. */
export async function removeSharedFiles(projects: Projects, project: Project, ids: string[]): Promise<ForgottenFiles> {
  const erased = new Set(ids.map(shortId));
  const outcome: ForgottenFiles = { removed: [], left: [] };
  const seen = new Set<string>();
  for (const clone of project.locations.filter(({ checkout }) => checkout).reverse()) {
    const sharing = await projects.journal.read((reader) => readSharing(reader, project, clone));
    for (const top of await listWorktrees(resolvePath(clone.folder, "/"))) {
      const folder = projects.openSharedFolder(top);
      if (seen.has(top) || !seen.add(top) || !folder.exists) continue;
      const { notes } = await projects.readSharedFiles(folder);
      for (const { name } of folder.list().files) {
        const note = notes.get(name);
        const names = note ? [note.id, identifyEdit(note)].map(shortId) : [readShortId(name) ?? ""];
        if (!names.some((id) => erased.has(id))) continue;
        if (sharing) folder.remove(name);
        outcome[sharing ? "removed" : "left"].push(`${folder.path}/${name}`);
      }
    }
  }
  return outcome;
}

/** A project that starts again in the same clone must not be shared unasked. */
export async function endSharing(writer: Writer, project: Project): Promise<void> {
  for (const clone of project.locations)
    if (await readSharing(writer, project, clone)) saveSharing(writer, project, clone, { position: 0, isOff: true });
}
