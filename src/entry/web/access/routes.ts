import { Hono } from "hono";
import { html } from "hono/html";
import { type Authenticator, type HttpError, toHttpError } from "../../http/authenticator.ts";
import { type Environment, type Exchange, readTextFields } from "../../http/exchange.ts";
import { findIssuer, PATHS } from "../../http/oauth/discovery.ts";
import type { Exposure } from "../../http/origins.ts";
import { contentSecurityPolicy, protectPages } from "../policy.ts";
import { renderDocument } from "../ui/document.ts";
import { connectionsPage, disconnect } from "./connections.ts";
import { Sessions } from "./sessions.ts";
import { acceptSignIn, signInPage } from "./sign-in.ts";

/** For a failure that comes before any of the view's own pages is reached. */
export async function showFailure(exchange: Exchange, { status, message, headers }: HttpError): Promise<Response> {
  const page =
    status === 401
      ? await signInPage(exchange, message)
      : {
          title: "That did not work",
          body: html`<p role="alert">${message}</p><p><a href="/">Go to the start</a></p>`,
        };
  exchange.header("content-security-policy", contentSecurityPolicy());
  return exchange.html(renderDocument(page), status, headers);
}

/** The pages where a person approves a client, and ends what they have approved. */
export function accessPages(authenticator: Authenticator, exposure: Exposure): Hono<Environment> {
  const routes = new Hono<Environment>();
  const sessions = new Sessions(authenticator, exposure);
  const { grants } = authenticator;

  routes.on(["GET", "POST"], PATHS.authorize, protectPages, async (exchange) => {
    const { askForConsent } = await import("./consent.ts");
    return askForConsent(exchange, authenticator, sessions, findIssuer(exchange, exposure));
  });

  routes.use("/connections", protectPages, acceptSignIn(authenticator, sessions), sessions.guard);
  routes.get("/connections", async (exchange) =>
    exchange.html(renderDocument(await connectionsPage(grants, exchange.var.visitor))),
  );
  routes.post("/connections", async (exchange) => {
    await disconnect(grants, exchange.var.visitor, (await readTextFields(exchange)).id);
    return exchange.redirect("/connections", 303);
  });

  routes.onError((error, exchange) => showFailure(exchange, toHttpError(error)));
  return routes;
}
