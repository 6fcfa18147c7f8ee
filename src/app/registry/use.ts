// Uses a listed prompt or resource, through the same chain as a tool.
import * as z from "zod";
import { parseArguments, Query } from "../../tool/arguments.ts";
import { type BaseContext, completeContext } from "../context.ts";
import { appendNotices, runOperation } from "../operation.ts";
import type { PromptListing, ResourceListing } from "./declaration.ts";
import { loadToolset, selectByName } from "./registry.ts";

export async function getPrompt({ toolset, name }: PromptListing, raw: unknown, context: BaseContext): Promise<string> {
  const prompt = selectByName((await loadToolset(toolset)).prompts, name);
  const schema = z.object(Object.fromEntries(Object.keys(prompt.arguments).map((key) => [key, Query.optional()])));
  const { result, notices } = await runOperation(
    { effect: "read", parse: () => parseArguments(schema, raw), run: (input) => prompt.text(input, context) },
    context,
  );
  return notices.ignored ? `${result}\n(This prompt has no argument ${notices.ignored.join(" or ")}.)` : result;
}

export async function listResource(
  { toolset, name }: ResourceListing,
  context: BaseContext,
): Promise<{ id: string; title: string }[]> {
  const resource = selectByName((await loadToolset(toolset)).resources, name);
  const run = async (): ReturnType<typeof resource.list> => resource.list(await completeContext(context));
  return (await runOperation({ effect: "read", parse: () => ({ input: {} }), run }, context)).result;
}

export async function readResource(
  { toolset, name }: ResourceListing,
  id: string,
  context: BaseContext,
): Promise<string> {
  const { resources, syncs } = await loadToolset(toolset);
  const resource = selectByName(resources, name);
  const run = async (): Promise<string> => resource.read(id, await completeContext(context));
  return appendNotices(
    await runOperation({ effect: "read", syncs: syncs?.(resource), parse: () => ({ input: {} }), run }, context),
  );
}
