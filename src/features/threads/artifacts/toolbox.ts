import type * as z from "zod";
import { textPage } from "../../../context/pages.ts";
import { InputError } from "../../../lib/errors.ts";
import type { Toolbox } from "../../../models/prompt.ts";
import { Cursor, readArguments } from "../../../tool/arguments.ts";
import { defineTool, type Tool, UNHURRIED_CALL } from "../../../tool/define.ts";
import { Naming, Saving, Updating } from "../arguments.ts";
import type { ArtifactCall } from "../results.ts";
import type { Artifacts } from "./artifacts.ts";
import { ToolboxResult } from "./results.ts";

const modelTools: Tool<ArtifactToolbox, z.ZodObject, typeof ToolboxResult>[] = [
  defineTool({
    name: "save_artifact",
    description: "Create or replace a shared note, decision or snippet.",
    effect: "write",
    input: Saving,
    output: ToolboxResult,
    run: async ({ title, kind, content }, { artifacts }: ArtifactToolbox) => ({
      filename: artifacts.save(title, kind, content).filename,
    }),
  }),
  defineTool({
    name: "get_artifact",
    description: "Read an artifact.",
    effect: "read",
    input: Naming.extend({ cursor: Cursor.optional() }),
    output: ToolboxResult,
    run: async ({ filename, cursor }, { artifacts, pageTokens }: ArtifactToolbox) => {
      const found = artifacts.find(filename);
      return textPage(
        found.content ?? "",
        cursor,
        pageTokens,
        (content, next_cursor): ToolboxResult => ({
          filename: found.filename,
          content,
          next_cursor,
        }),
      );
    },
  }),
  defineTool({
    name: "update_artifact",
    description: "Replace an artifact's whole content.",
    effect: "write",
    input: Updating,
    output: ToolboxResult,
    run: async ({ filename, content }, { artifacts }: ArtifactToolbox) => ({
      filename: artifacts.update(filename, content).filename,
    }),
  }),
  defineTool({
    name: "delete_artifact",
    description: "Delete an artifact.",
    effect: "destructive",
    input: Naming,
    output: ToolboxResult,
    run: async ({ filename }, { artifacts }: ArtifactToolbox) => ({
      filename: artifacts.update(filename, undefined).filename,
    }),
  }),
];

/** The chat model's own tools. They work on a copy, whose changes are stored with the reply or not at all. */
export class ArtifactToolbox implements Toolbox {
  readonly tools = modelTools;
  readonly calls: ArtifactCall[] = [];
  readonly artifacts: Artifacts;
  readonly pageTokens: number;

  constructor(artifacts: Artifacts, pageTokens: number) {
    this.artifacts = artifacts.copy();
    this.pageTokens = pageTokens;
  }

  async call(name: string, input: unknown): Promise<ToolboxResult> {
    const tool = this.tools.find((known) => known.name === name);
    if (!tool) throw new InputError(`There is no tool "${name}".`);
    const answer = await tool.run(
      readArguments(tool.input, input, { next: `Correct that and call ${name} again.` }),
      this,
      UNHURRIED_CALL,
    );
    this.calls.push({ tool: name, filename: answer.filename });
    return answer;
  }
}
