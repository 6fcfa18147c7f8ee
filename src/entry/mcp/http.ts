import { createMcpHandler } from "@modelcontextprotocol/server";
import type { Context } from "../../app/context.ts";
import { createServer } from "./server.ts";

const silent = (): void => {};
// The SDK's diagnostics may quote a request.
const logger = { debug: silent, info: silent, warn: silent, error: silent };

/** Answers one request from a server made for it alone, so that any replica can answer the next. */
export function answerOverHttp(
  request: Request,
  parsedBody: unknown,
  context: Context,
  calls: string | undefined,
): Promise<Response> {
  return createMcpHandler(() => createServer(context, calls), { logger }).fetch(request, { parsedBody });
}
