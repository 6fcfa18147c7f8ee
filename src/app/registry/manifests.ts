// The build replaces this file with its value, so that a server lists its tools without loading them.
import { publishArguments } from "../../tool/publish.ts";
import type { Manifest, ToolsetDeclaration, ToolsetName } from "./declaration.ts";
import { books } from "./toolsets/books.ts";
import { general } from "./toolsets/general.ts";
import { jobs } from "./toolsets/jobs.ts";
import { projects } from "./toolsets/projects.ts";
import { threads } from "./toolsets/threads.ts";

function describe(toolset: ToolsetName, declaration: ToolsetDeclaration): Manifest {
  const { tools, resources = [], prompts = [], instructions, remoteInstructions = instructions } = declaration;
  return {
    tools: tools.map((tool) => ({
      toolset,
      name: tool.name,
      description: tool.description,
      effect: tool.effect,
      isOpenWorld: tool.isOpenWorld ?? false,
      inputSchema: publishArguments(tool),
      syncs: declaration.syncs?.(tool),
      waits: "wait_seconds" in tool.input.shape,
      isAlwaysLoaded: declaration.alwaysLoaded?.includes(tool) ?? false,
    })),
    resources: resources.map(({ name, description, uriTemplate }) => ({ toolset, name, description, uriTemplate })),
    prompts: prompts.map(({ text: _, ...prompt }) => ({ toolset, ...prompt })),
    instructions,
    remoteInstructions,
  };
}

export const MANIFESTS: Record<ToolsetName, Manifest> = {
  general: describe("general", general),
  projects: describe("projects", projects),
  threads: describe("threads", threads),
  books: describe("books", books),
  jobs: describe("jobs", jobs),
};
