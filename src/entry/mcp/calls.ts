import type { CallToolResult, RequestId } from "@modelcontextprotocol/server";
import type { BaseContext } from "../../app/context.ts";
import type { ToolListing } from "../../app/registry/declaration.ts";
import { listServed, loadTool } from "../../app/registry/registry.ts";
import { explain } from "../../lib/errors.ts";
import { toWellFormedJson } from "../../lib/text/well-formed.ts";
import { type Call, UNHURRIED_CALL } from "../../tool/define.ts";

export async function answerCall(
  tool: ToolListing,
  input: unknown,
  context: BaseContext,
  call: Call,
): Promise<CallToolResult> {
  try {
    const { callTool } = await import("../../app/chain.ts");
    const answer = await callTool(await loadTool(tool), input, context, call);
    // An older release may have stored half a surrogate pair.
    const text = toWellFormedJson(answer);
    return {
      content: [{ type: "text", text }],
      structuredContent: text.includes("\ufffd") ? JSON.parse(text) : answer,
    };
  } catch (error) {
    return { content: [{ type: "text", text: explain(error, context.journal.caller) }], isError: true };
  }
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const hasOnly = (value: unknown, keys: RegExp): value is Record<string, unknown> =>
  isObject(value) && Object.keys(value).every((key) => keys.test(key));
const isId = (id: unknown): id is RequestId => typeof id === "string" || Number.isSafeInteger(id);

/** The newer era of the protocol, and its extensions, announce themselves under this prefix. */
const NOT_RESERVED = /^(?!io\.modelcontextprotocol\/)/;

export interface DirectAnswer {
  jsonrpc: "2.0";
  id: RequestId;
  result: CallToolResult;
}

/**
 * Answers the commonest message without the SDK, whose dispatch costs more than most tools: a well-formed call, in the
 * older era, of a tool that neither reports progress nor can be cancelled. Undefined for any other, which is the SDK's.
 */
export function answerDirectly(message: unknown, context: BaseContext): Promise<DirectAnswer> | undefined {
  if (!hasOnly(message, /^(?:jsonrpc|id|method|params)$/)) return undefined;
  const { jsonrpc, id, method, params } = message;
  if (jsonrpc !== "2.0" || method !== "tools/call" || !isId(id)) return undefined;
  if (!hasOnly(params, /^(?:name|arguments|_meta)$/)) return undefined;
  const { name, arguments: input = {}, _meta = {} } = params;
  const tool = listServed(context).tools.find((served) => served.name === name);
  if (!tool || tool.waits || !isObject(input) || !hasOnly(_meta, NOT_RESERVED)) return undefined;
  return answerCall(tool, input, context, UNHURRIED_CALL).then((result) => ({ jsonrpc, id, result }));
}
