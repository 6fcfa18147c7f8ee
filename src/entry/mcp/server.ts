import {
  type CallToolResult,
  McpServer,
  ResourceNotFoundError,
  ResourceTemplate,
  type ServerContext,
  type StandardSchemaWithJSON,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import { callTool } from "../../app/chain.ts";
import type { Context } from "../../app/context.ts";
import type { Prompt } from "../../app/prompts.ts";
import { offerTo } from "../../app/toolsets.ts";
import { VERSION } from "../../config/config.ts";
import { explain, InputError } from "../../lib/errors.ts";
import { Query, readArguments } from "../../tool/arguments.ts";
import type { Call, Resource, Tool } from "../../tool/define.ts";
import { publishArguments } from "../../tool/publish.ts";

/** Publishes a tool's schema and leaves checking to the tool, which reads arguments leniently and explains better. */
function publishSchema(tool: Tool<Context>): StandardSchemaWithJSON {
  const jsonSchema = { input: () => publishArguments(tool), output: () => publishArguments(tool) };
  return { "~standard": { version: 1, vendor: "throughline", validate: (value) => ({ value }), jsonSchema } };
}

function toCall({ mcpReq: { signal, notify, _meta } }: ServerContext): Call {
  const progressToken = _meta?.progressToken;
  let sent = 0;
  const progress = (message: string): void => {
    if (progressToken === undefined) return;
    // A client that has gone needs no news.
    notify({ method: "notifications/progress", params: { progressToken, progress: ++sent, message } }).catch(() => {});
  };
  return { signal, progress, waitsForJobs: false };
}

async function answerCall(tool: Tool<Context>, input: unknown, context: Context, call: Call): Promise<CallToolResult> {
  try {
    const answer = await callTool(tool, input, context, call);
    return { content: [{ type: "text", text: JSON.stringify(answer) }], structuredContent: answer };
  } catch (error) {
    return { content: [{ type: "text", text: explain(error) }], isError: true };
  }
}

function addTool(server: McpServer, tool: Tool<Context>, context: Context): void {
  const annotations = {
    readOnlyHint: tool.effect === "read",
    destructiveHint: tool.effect === "destructive",
    openWorldHint: tool.isOpenWorld ?? false,
  };
  const config = { description: tool.description, inputSchema: publishSchema(tool), annotations };
  server.registerTool(tool.name, config, (input, request) => answerCall(tool, input, context, toCall(request)));
}

function addResource(
  server: McpServer,
  { name, description, uriTemplate, list, read }: Resource<Context>,
  context: Context,
): void {
  const mimeType = "text/markdown";
  const toUri = (id: string): string => uriTemplate.replace("{id}", encodeURIComponent(id));
  const template = new ResourceTemplate(uriTemplate, {
    list: async () => ({
      resources: (await list(context)).map(({ id, title }) => ({ uri: toUri(id), name: id, title })),
    }),
  });
  server.registerResource(name, template, { description, mimeType }, async ({ href }, { id }) => {
    try {
      return { contents: [{ uri: href, mimeType, text: await read(decodeURIComponent(String(id)), context) }] };
    } catch (error) {
      throw error instanceof InputError ? new ResourceNotFoundError(href, explain(error)) : new Error(explain(error));
    }
  });
}

function addPrompt(server: McpServer, prompt: Prompt, context: Context): void {
  const shape = Object.entries(prompt.arguments).map(
    ([name, meaning]) => [name, Query.optional().describe(meaning)] as const,
  );
  const argsSchema = z.object(Object.fromEntries(shape));
  server.registerPrompt(prompt.name, { description: prompt.description, argsSchema }, async (given) => {
    const text = await prompt.text(readArguments(argsSchema, given), context).catch((error: unknown) => {
      throw new Error(explain(error));
    });
    return { messages: [{ role: "user", content: { type: "text", text } }] };
  });
}

/** One factory serves clients of either protocol era. A server for one call needs only the tool that it `calls`. */
export function createServer(context: Context, calls?: string): McpServer {
  const { tools, resources, prompts = [], instructions } = offerTo(context);
  const server = new McpServer({ name: "throughline", version: VERSION }, { instructions });
  const called = tools.find(({ name }) => name === calls);
  for (const tool of called ? [called] : tools) addTool(server, tool, context);
  if (called) return server;
  for (const resource of resources) addResource(server, resource, context);
  for (const prompt of prompts) addPrompt(server, prompt, context);
  return server;
}
