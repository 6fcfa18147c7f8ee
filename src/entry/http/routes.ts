import { setTimeout as sleep } from "node:timers/promises";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { matchedRoutes } from "hono/route";
import * as z from "zod";
import type { Context } from "../../app/context.ts";
import { offerFor } from "../../app/toolsets.ts";
import { TOOLSETS } from "../../config/config.ts";
import { MAX_BODY_BYTES } from "../../tool/limits.ts";
import { view } from "../web/view.ts";
import { type Authenticator, HttpError, toHttpError } from "./authenticator.ts";
import { type Environment, type Logged, readBearerToken } from "./exchange.ts";
import { type Exposure, isForeign } from "./origins.ts";

export type AnswerMcp = (
  request: Request,
  body: unknown,
  context: Context,
  calls: string | undefined,
) => Promise<Response>;

const PROBE_MS = 3000;
const TOOL_NAMES = new Set(offerFor(TOOLSETS, true).tools.map(({ name }) => name));
const RPC_METHOD =
  /^(?:initialize|ping|server\/discover|subscriptions\/listen|notifications\/(?:initialized|cancelled)|(?:tools|prompts|resources|resources\/templates)\/(?:list|call|get|read))$/;

const Message = z.object({
  method: z.string().regex(RPC_METHOD).optional().catch(undefined),
  params: z
    .object({ name: z.string().refine((name) => TOOL_NAMES.has(name)) })
    .optional()
    .catch(undefined),
});

const limited = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError() {
    throw new HttpError(413, `The request is over the limit of ${MAX_BODY_BYTES / 2 ** 20} MB.`, {
      connection: "close",
    });
  },
});

/** `inFlight` holds each request from its arrival until the last of its response has gone. */
export function createRoutes(
  authenticator: Authenticator,
  exposure: Exposure,
  answerMcp: AnswerMcp,
  inFlight: Set<Logged>,
): Hono<Environment> {
  const routes = new Hono<Environment>();

  routes.use(async (exchange, next) => {
    const logged: Logged = {};
    const start = performance.now();
    const { outgoing } = exchange.env;
    exchange.set("logged", logged);
    inFlight.add(logged);
    outgoing.once("close", () => {
      inFlight.delete(logged);
      const request = {
        at: new Date().toISOString(),
        method: exchange.req.method,
        route: matchedRoutes(exchange).findLast(({ path }) => !path.endsWith("*"))?.path ?? null,
      };
      const outcome = {
        status: outgoing.headersSent ? outgoing.statusCode : null,
        ms: Math.round(performance.now() - start),
      };
      process.stderr.write(`${JSON.stringify({ ...request, ...outcome, ...logged })}\n`);
    });
    await next();
  });

  // Before the check of names: a probe may call this machine anything, and learns nothing here.
  routes.get("/healthz", async (exchange) => {
    const isUp = await Promise.race([
      authenticator.owner.journal.read(async () => true).catch(() => false),
      sleep(PROBE_MS, false, { ref: false }),
    ]);
    return exchange.json({ ok: isUp }, isUp ? 200 : 503);
  });

  routes.use(async ({ req }, next) => {
    if (isForeign(exposure, req.header("host"), req.header("origin")))
      throw new HttpError(403, "That Host or Origin is not allowed. Behind a proxy, set THROUGHLINE_PUBLIC_URL.");
    await next();
  });

  routes.all(
    "/mcp",
    async (exchange, next) => {
      exchange.set("context", await authenticator.admit(readBearerToken(exchange)));
      exchange.var.logged.caller = exchange.var.context.journal.caller.name;
      await next();
    },
    limited,
    async (exchange) => {
      const { req, var: variables } = exchange;
      const body: unknown = req.method === "POST" ? await req.json().catch(refuseUnparsed) : undefined;
      // A batch of the older protocol is as many requests as it holds.
      if (Array.isArray(body) && body.length > 1) await authenticator.admit(readBearerToken(exchange), body.length - 1);
      const { method, params } = Message.safeParse(body).data ?? {};
      const tool = method === "tools/call" ? params?.name : undefined;
      Object.assign(variables.logged, { rpc: method, tool });
      // It would stay open for good, and has nothing to finish.
      if (method === "subscriptions/listen") inFlight.delete(variables.logged);
      return answerMcp(req.raw, body, variables.context, tool);
    },
  );

  routes.use(limited);
  routes.route("/", view(authenticator, exposure));

  routes.onError((error, exchange) => {
    const { status, headers, message } = toHttpError(error);
    return exchange.json(
      { jsonrpc: "2.0", id: null, error: { code: status === 400 ? -32_700 : -32_000, message } },
      status,
      headers,
    );
  });
  return routes;
}

function refuseUnparsed(): never {
  throw new HttpError(400, "The body is not JSON.");
}
