import type { ListedProject } from "../../../features/projects/results.ts";
import { listProjectContexts } from "../../../features/projects/tools.ts";
import { USER_ID } from "../../../features/projects/user.ts";
import type { Page } from "../ui/document.ts";
import { card, cards, count, day, type Html, link, meta, more, quiet, takePage } from "../ui/parts.ts";
import { readPages, type Visit } from "../visit.ts";
import { projectUrl } from "./frame.ts";

export const readProjects = async (visit: Visit): Promise<ListedProject[]> =>
  (await readPages(visit, listProjectContexts, {})).flatMap(({ projects }) => projects);

export async function projectsPage(visit: Visit): Promise<Page> {
  const all = await readProjects(visit);
  const shown = new Set<ListedProject>();
  const renderSubtree = (project: ListedProject): Html[] => {
    if (shown.has(project)) return [];
    shown.add(project);
    const { project_id, title, openTasks, updatedAt } = project;
    const details = meta(title !== project_id && project_id, count(openTasks, "open task"), day(updatedAt));
    const children = all.filter(({ hub }) => hub === project_id).flatMap(renderSubtree);
    return [card(link(projectUrl(project_id), title), details, cards(children))];
  };
  // Those with a hub come second, and are left only if a merge has made a cycle.
  const page = takePage([...all.filter(({ hub }) => !hub), ...all].flatMap(renderSubtree), visit.query.cursor);
  const body = [
    cards(page.items, "No project yet. One begins with an agent's first note."),
    more("/", {}, page),
    !visit.context.journal.caller.restriction && quiet(link(projectUrl(USER_ID), "Notes about you, for every project")),
  ];
  return { title: "Projects", body };
}
