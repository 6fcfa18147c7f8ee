import type { Tool } from "../../tool/define.ts";
import { type BaseContext, type Context, listToolsets } from "../context.ts";
import type { Manifest, ToolListing, ToolsetDeclaration, ToolsetName } from "./declaration.ts";
import { MANIFESTS } from "./manifests.ts";

const LOADERS: Record<ToolsetName, () => Promise<ToolsetDeclaration>> = {
  general: async () => (await import("./toolsets/general.ts")).general,
  projects: async () => (await import("./toolsets/projects.ts")).projects,
  threads: async () => (await import("./toolsets/threads.ts")).threads,
  books: async () => (await import("./toolsets/books.ts")).books,
  jobs: async () => (await import("./toolsets/jobs.ts")).jobs,
};

export const ALL_TOOLS: ToolListing[] = Object.values(MANIFESTS).flatMap(({ tools }) => tools);

export const findTool = (name: unknown): ToolListing | undefined => ALL_TOOLS.find((tool) => tool.name === name);

export const loadToolset = (name: ToolsetName): Promise<ToolsetDeclaration> => LOADERS[name]();

export function selectByName<Member extends { name: string }>(members: Member[] | undefined, name: string): Member {
  const member = members?.find((known) => known.name === name);
  if (!member) throw new Error(`The manifest lists ${name}, which its toolset does not declare`);
  return member;
}

export async function loadTool({ toolset, name }: ToolListing): Promise<Tool<Context>> {
  return selectByName((await loadToolset(toolset)).tools, name);
}

export type Served = Omit<Manifest, "remoteInstructions">;

const served = new WeakMap<BaseContext, Served>();

/** Codex shows its model only the first line, so that line holds the general part and the first toolset's opening. */
const joinInstructions = ([general, ...others]: string[]): string => `${general} ${others.join("\n")}`.trimEnd();

function combineManifests(context: BaseContext): Served {
  const hasModel = Object.keys(context.config.settings.models.providers).length > 0;
  const names: ToolsetName[] = ["general", ...listToolsets(context), ...(hasModel ? ["jobs" as const] : [])];
  const manifests = names.map((name) => MANIFESTS[name]);
  const { isLocal } = context.journal.caller;
  return {
    tools: manifests.flatMap(({ tools }) => tools),
    resources: manifests.flatMap(({ resources }) => resources),
    prompts: manifests.flatMap(({ prompts }) => prompts),
    instructions: joinInstructions(manifests.map((each) => (isLocal ? each.instructions : each.remoteInstructions))),
  };
}

/** What one caller is served. A tool that they may not use stays listed, so that calling it says why. */
export function listServed(context: BaseContext): Served {
  const listed = served.get(context) ?? combineManifests(context);
  served.set(context, listed);
  return listed;
}
