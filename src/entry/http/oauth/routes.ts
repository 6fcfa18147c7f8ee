import { Hono } from "hono";
import { type Authenticator, HttpError, refuseUnchecked, toHttpError } from "../authenticator.ts";
import { checkForm, limitBody } from "../body.ts";
import { type Environment, readTextFields } from "../exchange.ts";
import type { Exposure } from "../origins.ts";
import { describeResource, describeServer, findIssuer, PATHS } from "./discovery.ts";

/** Anyone may send to these routes. */
const limited = limitBody(16 * 2 ** 10);

/** What an OAuth client calls. The page where a person approves it is `web/access/consent.ts`. */
export function oauthRoutes({ grants, needsToken }: Authenticator, exposure: Exposure): Hono<Environment> {
  const routes = new Hono<Environment>();
  const { resourceMetadata, serverMetadata, register, token, revoke } = PATHS;

  for (const path of ["/.well-known/*", register, token, revoke])
    routes.use(path, async (exchange, next) => {
      if (!needsToken) throw new HttpError(404, "This server runs with --no-auth, so it has no OAuth.");
      exchange.header("cache-control", "no-store");
      await next();
    });

  for (const path of [resourceMetadata, `${resourceMetadata}/mcp`])
    routes.get(path, (exchange) => exchange.json(describeResource(findIssuer(exchange, exposure))));
  routes.get(serverMetadata, (exchange) => exchange.json(describeServer(findIssuer(exchange, exposure))));
  // Clients try several of these, and go on to the next only after a 404.
  routes.all("/.well-known/*", () => {
    throw new HttpError(404, "There is no such document.");
  });

  routes.post(register, limited, async (exchange) => {
    const { registerClient } = await import("./clients.ts");
    const { status, body } = registerClient(await exchange.req.json().catch(() => undefined));
    return exchange.json(body, status);
  });
  routes.post(token, limited, checkForm, async (exchange) => {
    const { answerTokenRequest } = await import("./protocol.ts");
    const request = { headers: exchange.req.header(), fields: await readTextFields(exchange) };
    const answer = await answerTokenRequest(grants, request, findIssuer(exchange, exposure)).catch(refuseUnchecked);
    return exchange.json(answer.body, answer.status, answer.headers);
  });
  // RFC 7009. A public client proves nothing but that it holds the secret, and learns nothing of one that is unknown.
  routes.post(revoke, limited, checkForm, async (exchange) => {
    const secret = (await readTextFields(exchange)).token;
    if (!secret) throw new HttpError(400, "Missing parameter: `token`");
    await grants.endBySecret(secret).catch(refuseUnchecked);
    return exchange.json({});
  });
  for (const path of [register, token, revoke])
    routes.all(path, () => {
      throw new HttpError(405, "Use POST.", { allow: "POST" });
    });

  routes.onError((error, exchange) => {
    const { status, headers, message } = toHttpError(error);
    const name = status < 500 ? "invalid_request" : status === 503 ? "temporarily_unavailable" : "server_error";
    return exchange.json({ error: name, error_description: message }, status, headers);
  });
  return routes;
}
