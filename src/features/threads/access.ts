import type { Catalogue } from "../../storage/log/transaction.ts";
import { parseBodies, type Setting, SettingBody, type SettingName } from "./entries.ts";

const selectValues = (settings: Setting[], wanted: SettingName): string[] =>
  settings.flatMap(({ name, value }) => (name === wanted && value !== undefined ? value : []));

/** After a merge there may be several lists, and each of them holds. */
export const listSources = (settings: Setting[]): string[] =>
  selectValues(settings, "sources").flatMap((list) => list.split(" ").filter(Boolean));

/**
 * The threads that a token began, and those that are linked to one of its projects, as stream ids. A model may quote
 * whatever it is shown, so a thread is closed once its model has been shown the notes of any other project.
 */
export function threadsOpenTo(
  catalogue: Catalogue,
  owner: string,
  projects: string[],
  listHubs: (project: string) => string[],
): string[] {
  const isAllowed = (project: string): boolean => projects.includes(project);
  const isOpen = (settings: Setting[]): boolean => {
    if (!listSources(settings).every(isAllowed)) return false;
    if (selectValues(settings, "owner").includes(owner)) return true;
    // A captured conversation, or a chat from an older release, does not say what it was shown.
    const isRecorded = selectValues(settings, "sources").length > 0;
    return selectValues(settings, "project").some(
      (project) => isAllowed(project) && (isRecorded || listHubs(project).every(isAllowed)),
    );
  };
  return [...catalogue].filter(([, entries]) => isOpen(parseBodies(SettingBody, entries))).map(([id]) => id);
}
