import type { Toolset } from "../../config/config.ts";
import type { Resource, Tool } from "../../tool/define.ts";
import type { BaseContext, Context } from "../context.ts";
import type { SyncScope } from "../steps/request.ts";

/** Those that a user chooses from, `general`, which is always served, and `jobs`, which is served with a model. */
export type ToolsetName = Toolset | "general" | "jobs";

/** Something that a person asks of their agent often enough to have it in a menu. */
export interface Prompt {
  name: string;
  description: string;
  /** Each is optional. By name, with what it means. */
  arguments: Record<string, string>;
  text(given: Record<string, string | undefined>, context: BaseContext): Promise<string>;
}

export interface ToolsetDeclaration {
  tools: Tool<Context>[];
  /** Those that an agent needs in every conversation, which a host should not hide behind its tool search. */
  alwaysLoaded?: Tool<Context>[];
  resources?: Resource<Context>[];
  prompts?: Prompt[];
  /** What a host tells its model about these tools. Codex repeats the whole for every tool, so keep it short. */
  instructions: string;
  /** The same for a caller on another machine, where it differs. */
  remoteInstructions?: string;
  /** What to pull from the remotes before one of its tools or resources is used. */
  syncs?(member: Tool<Context> | Resource<Context>): SyncScope | undefined;
}

interface Listing {
  toolset: ToolsetName;
  name: string;
  description: string;
}

export interface ToolListing extends Listing, Pick<Tool<Context>, "effect" | "isOpenWorld"> {
  inputSchema: Record<string, unknown>;
  syncs: SyncScope | undefined;
  /** It may wait for a job, and so report progress or be cancelled. */
  waits: boolean;
  isAlwaysLoaded: boolean;
}

export interface ResourceListing extends Listing {
  uriTemplate: string;
}

export interface PromptListing extends Listing, Pick<Prompt, "arguments"> {}

/** What a client is told of a toolset: plain data, which needs none of the toolset's code. */
export interface Manifest {
  tools: ToolListing[];
  resources: ResourceListing[];
  prompts: PromptListing[];
  instructions: string;
  remoteInstructions: string;
}
