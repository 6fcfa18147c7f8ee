import { setTimeout as sleep } from "node:timers/promises";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import { matchedRoutes } from "hono/route";
import { findTool } from "../../app/registry/registry.ts";
import { createLogger } from "../../lib/log.ts";
import { MAX_BODY_BYTES } from "../../tool/limits.ts";
import { answerOverHttp } from "../mcp/http.ts";
import { accessPages, showFailure } from "../web/access/routes.ts";
import { view } from "../web/view.ts";
import { type Authenticator, HttpError, toHttpError } from "./authenticator.ts";
import { checkForm, limitBody } from "./body.ts";
import { type Environment, type Exchange, type Logged, readBearerToken, type Visitor } from "./exchange.ts";
import { addChallenge } from "./oauth/discovery.ts";
import { oauthRoutes } from "./oauth/routes.ts";
import { type Exposure, isForeign } from "./origins.ts";

const PROBE_MS = 3000;
const RPC_METHOD =
  /^(?:initialize|ping|server\/discover|subscriptions\/listen|notifications\/(?:initialized|cancelled)|(?:tools|prompts|resources|resources\/templates)\/(?:list|call|get|read))$/;

const readField = (value: unknown, name: string): unknown =>
  typeof value === "object" && value !== null ? Reflect.get(value, name) : undefined;

/** Only names that are ours, since they go to the log. */
function nameRequest(body: unknown): Pick<Logged, "rpc" | "tool"> {
  const method = readField(body, "method");
  const rpc = typeof method === "string" && RPC_METHOD.test(method) ? method : undefined;
  return { rpc, tool: rpc === "tools/call" ? findTool(readField(readField(body, "params"), "name"))?.name : undefined };
}

const limited = limitBody(MAX_BODY_BYTES);

/** `inFlight` holds each request from its arrival until the last of its response has gone. */
export function createRoutes(
  authenticator: Authenticator,
  exposure: Exposure,
  inFlight: Set<Logged>,
): Hono<Environment> {
  const routes = new Hono<Environment>();
  const log = createLogger(process.stderr);
  const admitClient = (exchange: Exchange, requests: number): Promise<Visitor> =>
    authenticator.admit(readBearerToken(exchange), ["token", "access"], requests).catch((error: unknown) => {
      throw addChallenge(error, exchange, exposure);
    });

  routes.use(async (exchange, next) => {
    const logged: Logged = {};
    const start = performance.now();
    const { outgoing } = exchange.env;
    exchange.set("logged", logged);
    inFlight.add(logged);
    outgoing.once("close", () => {
      inFlight.delete(logged);
      const request = {
        method: exchange.req.method,
        route: matchedRoutes(exchange).findLast(({ path }) => !path.endsWith("*"))?.path ?? null,
      };
      const outcome = {
        status: outgoing.headersSent ? outgoing.statusCode : null,
        ms: Math.round(performance.now() - start),
      };
      log.info({ ...request, ...outcome, ...logged });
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
      exchange.set("context", (await admitClient(exchange, 1)).context);
      exchange.var.logged.caller = exchange.var.context.journal.caller.name;
      await next();
    },
    limited,
    async (exchange) => {
      const { req, var: variables } = exchange;
      const body: unknown = req.method === "POST" ? await req.json().catch(refuseUnparsed) : undefined;
      // A batch of the older protocol is as many requests as it holds.
      if (Array.isArray(body) && body.length > 1) await admitClient(exchange, body.length - 1);
      const { rpc, tool } = Object.assign(variables.logged, nameRequest(body));
      // It would stay open for good, and has nothing to finish.
      if (rpc === "subscriptions/listen") inFlight.delete(variables.logged);
      const answer = await answerOverHttp(req.raw, body, variables.context, tool);
      if (typeof answer !== "string") return answer;
      // Straight to the socket: a `Response` would wrap the text in a stream.
      const headers = { "content-type": "application/json", "content-length": Buffer.byteLength(answer) };
      exchange.env.outgoing.writeHead(200, headers).end(answer);
      return RESPONSE_ALREADY_SENT;
    },
  );

  routes.route("/", oauthRoutes(authenticator, exposure));
  routes.use(limited, checkForm);
  routes.route("/", accessPages(authenticator, exposure));
  routes.route("/", view(authenticator, exposure));

  routes.onError((error, exchange) => {
    const failure = toHttpError(error);
    if (exchange.req.path !== "/mcp" && exchange.req.header("accept")?.includes("text/html"))
      return showFailure(exchange, failure);
    const { status, headers, message } = failure;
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
