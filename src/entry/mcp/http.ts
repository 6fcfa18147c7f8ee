import { createMcpHandler, SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import type { BaseContext } from "../../app/context.ts";
import { answerDirectly } from "./calls.ts";
import { createServer } from "./server.ts";

const silent = (): void => {};
// The SDK's diagnostics may quote a request.
const logger = { debug: silent, info: silent, warn: silent, error: silent };

/** Whether the SDK's transport would accept these headers in the older era, whose versions end in 2025. */
function hasPlainHeaders({ headers }: Request): boolean {
  const [accept, version] = [headers.get("accept") ?? "", headers.get("mcp-protocol-version")];
  return (
    accept.includes("application/json") &&
    accept.includes("text/event-stream") &&
    /^application\/json *(?:;[^,]*)?$/.test(headers.get("content-type") ?? "") &&
    (version === null || (version < "2026" && SUPPORTED_PROTOCOL_VERSIONS.includes(version)))
  );
}

/** Answers with JSON text, or with a response. Nothing is kept of a request, so that any replica can answer the next. */
export async function answerOverHttp(
  request: Request,
  parsedBody: unknown,
  context: BaseContext,
  calls: string | undefined,
): Promise<Response | string> {
  const direct = hasPlainHeaders(request) && answerDirectly(parsedBody, context);
  if (direct) return JSON.stringify(await direct);
  return createMcpHandler(() => createServer(context, calls), { logger }).fetch(request, { parsedBody });
}
