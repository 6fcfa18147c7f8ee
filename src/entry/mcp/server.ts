import {
  CLIENT_INFO_META_KEY,
  type Implementation,
  McpServer,
  ResourceNotFoundError,
  ResourceTemplate,
  type ServerContext,
  type StandardSchemaWithJSON,
} from "@modelcontextprotocol/server";
import type { BaseContext } from "../../app/context.ts";
import type { PromptListing, ResourceListing, ToolListing } from "../../app/registry/declaration.ts";
import { listServed } from "../../app/registry/registry.ts";
import { VERSION } from "../../config/config.ts";
import { explain, InputError } from "../../lib/errors.ts";
import type { Call } from "../../tool/define.ts";
import { answerCall } from "./calls.ts";

const loadUses = () => import("../../app/registry/use.ts");

/** Publishes a schema and leaves checking to the chain, which reads arguments leniently and explains better. */
function publishSchema(schema: Record<string, unknown>): StandardSchemaWithJSON {
  const jsonSchema = { input: () => schema, output: () => schema };
  return { "~standard": { version: 1, vendor: "throughline", validate: (value) => ({ value }), jsonSchema } };
}

function toCall({ server }: McpServer, { mcpReq: { signal, notify, _meta, envelope } }: ServerContext): Call {
  const progressToken = _meta?.progressToken;
  let sent = 0;
  const progress = (message: string): void => {
    if (progressToken === undefined) return;
    // A client that has gone needs no news.
    notify({ method: "notifications/progress", params: { progressToken, progress: ++sent, message } }).catch(() => {});
  };
  // The newer era of the protocol names the client in each request, and the older once.
  const announced: Implementation | undefined = Reflect.get(envelope ?? {}, CLIENT_INFO_META_KEY);
  return { signal, progress, waitsForJobs: false, client: (announced ?? server.getClientVersion())?.name };
}

function addTool(server: McpServer, tool: ToolListing, context: BaseContext): void {
  const annotations = {
    readOnlyHint: tool.effect === "read",
    destructiveHint: tool.effect === "destructive",
    openWorldHint: tool.isOpenWorld ?? false,
  };
  const config = {
    description: tool.description,
    inputSchema: publishSchema(tool.inputSchema),
    annotations,
    ...(tool.isAlwaysLoaded && { _meta: { "anthropic/alwaysLoad": true } }),
  };
  server.registerTool(tool.name, config, (input, request) => answerCall(tool, input, context, toCall(server, request)));
}

/** The SDK shows a client the message of whatever is thrown. */
function refuse(error: unknown, { journal }: BaseContext): never {
  throw new Error(explain(error, journal.caller));
}

function addResource(server: McpServer, resource: ResourceListing, context: BaseContext): void {
  const { name, description, uriTemplate } = resource;
  const mimeType = "text/markdown";
  const toUri = (id: string): string => uriTemplate.replace("{id}", encodeURIComponent(id));
  const template = new ResourceTemplate(uriTemplate, {
    async list() {
      const listed = await loadUses()
        .then(({ listResource }) => listResource(resource, context))
        .catch((error: unknown) => refuse(error, context));
      return { resources: listed.map(({ id, title }) => ({ uri: toUri(id), name: id, title })) };
    },
  });
  server.registerResource(name, template, { description, mimeType }, async ({ href }, { id }) => {
    const text = await loadUses()
      .then(({ readResource }) => readResource(resource, decodeURIComponent(String(id)), context))
      .catch((error: unknown) => {
        if (error instanceof URIError) throw new ResourceNotFoundError(href, "That address is not well encoded.");
        if (error instanceof InputError) throw new ResourceNotFoundError(href, explain(error));
        return refuse(error, context);
      });
    return { contents: [{ uri: href, mimeType, text }] };
  });
}

function addPrompt(server: McpServer, prompt: PromptListing, context: BaseContext): void {
  const properties = Object.entries(prompt.arguments).map(([name, description]) => [
    name,
    { type: "string", description },
  ]);
  const argsSchema = publishSchema({ type: "object", properties: Object.fromEntries(properties) });
  server.registerPrompt(prompt.name, { description: prompt.description, argsSchema }, async (given) => {
    const text = await loadUses()
      .then(({ getPrompt }) => getPrompt(prompt, given, context))
      .catch((error: unknown) => refuse(error, context));
    return { messages: [{ role: "user", content: { type: "text", text } }] };
  });
}

/** One factory serves clients of either protocol era. A server for one call needs only the tool that it `calls`. */
export function createServer(context: BaseContext, calls?: string): McpServer {
  const { tools, resources, prompts, instructions } = listServed(context);
  const server = new McpServer({ name: "throughline", version: VERSION }, { instructions });
  const called = tools.find(({ name }) => name === calls);
  for (const tool of called ? [called] : tools) addTool(server, tool, context);
  if (called) return server;
  for (const resource of resources) addResource(server, resource, context);
  for (const prompt of prompts) addPrompt(server, prompt, context);
  return server;
}
