import { type DescribedProject, describeProject } from "../../../app/people/notes.ts";
import { USER_ID } from "../../../features/projects/user.ts";
import type { Page } from "../ui/document.ts";
import { type Content, listTabs, url } from "../ui/parts.ts";
import type { Visit } from "../visit.ts";

const TABS = { Overview: "/project", Notes: "/notes", Tasks: "/board", Timeline: "/timeline", Review: "/review" };

export const projectUrl = (project_id: string | undefined): string =>
  url(project_id === USER_ID ? "/notes" : "/project", { project_id });
export const noteUrl = (project_id: string | undefined, id: string): string => url("/note", { project_id, id });

export const toAddress = (project_id: string | undefined): { project_id?: string; everywhere?: boolean } =>
  project_id === USER_ID ? { everywhere: true } : { project_id };

const ABOUT_USER: DescribedProject = {
  project_id: USER_ID,
  title: "About you",
  summary: undefined,
  hubs: [],
  children: [],
};

export async function openProject({ context }: Visit, project_id: string | undefined): Promise<DescribedProject> {
  return project_id === USER_ID ? ABOUT_USER : describeProject(context, { project_id });
}

export function listTrail({ hubs }: DescribedProject): NonNullable<Page["trail"]> {
  return [
    ["Projects", "/"],
    ...hubs.toReversed().map(({ title, project_id }): [string, string] => [title, projectUrl(project_id)]),
  ];
}

export function frameProject(project: DescribedProject, tab: keyof typeof TABS, body: Content): Page {
  const { title, project_id } = project;
  const tabs = listTabs(TABS, { project_id }, tab);
  return { title, body, trail: listTrail(project), ...(project !== ABOUT_USER && { tabs }) };
}

/** A change gives a note a new id, so its own page moves. Any other page is gone back to. */
export const followNote = ({ address, query }: Visit, id: string): string | undefined =>
  address.startsWith("/note?") ? noteUrl(query.project_id, id) : undefined;
