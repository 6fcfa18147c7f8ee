import { Hono, type MiddlewareHandler } from "hono";
import { html } from "hono/html";
import { type Authenticator, HttpError, toHttpError } from "../../http/authenticator.ts";
import { type Environment, type Exchange, readTextFields } from "../../http/exchange.ts";
import type { Exposure } from "../../http/origins.ts";
import { type Page, renderDocument } from "../ui/document.ts";
import { hidden } from "../ui/forms.ts";
import { quiet } from "../ui/parts.ts";
import { findDestination, Sessions } from "./sessions.ts";
import { carry, readCarriedForm, readSubmittedForm, renderUnsent, type UnsentForm } from "./unsent-form.ts";

/** Marks the sign-in form, and says what it interrupted: a `link` or a `form`. */
const INTERRUPTED = "sign-in-after";

async function isSigningIn(exchange: Exchange): Promise<boolean> {
  const { method, path } = exchange.req;
  return method === "POST" && (path === "/sign-in" || INTERRUPTED in (await readTextFields(exchange)));
}

async function findUnsentForm(exchange: Exchange): Promise<UnsentForm | undefined> {
  if (exchange.req.method !== "POST") return undefined;
  if (!(await isSigningIn(exchange))) return readSubmittedForm(exchange);
  return (await readTextFields(exchange))[INTERRUPTED] === "form" ? readCarriedForm(exchange) : undefined;
}

/** What is shown in place of any page or form, to someone who is not signed in. */
export async function signInPage(exchange: Exchange, message: string): Promise<Page> {
  const unsent = await findUnsentForm(exchange);
  // With no action it posts to the page's own address, and so keeps even the fragment, which a server is never sent.
  const form = html`<form method="post" class="row">
    ${hidden({ [INTERRUPTED]: unsent ? "form" : "link" })}${unsent && carry(unsent)}
    <label for="token">Token</label><input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
    <button>Sign in</button></form>`;
  const kept =
    unsent &&
    html`<h2>Your form has not been sent</h2>
    <p>This page keeps it. Sign in above, or open the server's sign-in link in another tab and then come back here.</p>
    ${renderUnsent(unsent, findDestination(exchange), "Send it again")}`;
  return { title: "Sign in", body: html`${quiet(message)}${form}${kept}` };
}

/** Takes the sign-in form at whatever address it was shown, and goes on to what it interrupted. */
export function acceptSignIn(authenticator: Authenticator, sessions: Sessions): MiddlewareHandler<Environment> {
  return async (exchange, next) => {
    if (!(await isSigningIn(exchange))) return next();
    try {
      const { admission } = await authenticator.admit((await readTextFields(exchange)).token?.trim(), ["token"]);
      if (admission) await sessions.start(exchange, admission.tokenHash);
    } catch (error) {
      // Whatever went wrong, the page that holds the unsent form is shown again.
      const { message, status, headers } = toHttpError(error);
      return exchange.html(renderDocument(await signInPage(exchange, message)), status, headers);
    }
    const unsent = await findUnsentForm(exchange);
    if (!unsent) return exchange.redirect(findDestination(exchange), 303);
    const body = html`<p>Your form has not been sent yet.</p>${renderUnsent(unsent, findDestination(exchange), "Send it now")}`;
    return exchange.html(renderDocument({ title: "You are signed in", body }));
  };
}

/** Signs in and out, and lets only those who are signed in pass to the routes after it. */
export function signInRoutes(authenticator: Authenticator, exposure: Exposure): Hono<Environment> {
  const routes = new Hono<Environment>();
  const sessions = new Sessions(authenticator, exposure);

  routes.get("/sign-in", async (exchange) => {
    const key = exchange.req.query("key");
    if (key && authenticator.isLinkKey(key)) await sessions.start(exchange, undefined);
    else if (!key) throw new HttpError(401, "Sign in with a token. Get one with throughline token create.");
    else if ((await sessions.find(exchange)) instanceof HttpError)
      throw new HttpError(401, "That link has expired. Start the server again for a new one, or use a token.");
    return exchange.redirect(sessions.takeDestination(exchange), 303);
  });
  routes.post("/sign-out", async (exchange) => {
    await sessions.end(exchange);
    return exchange.redirect("/", 303);
  });
  routes.use(acceptSignIn(authenticator, sessions), sessions.guard);
  return routes;
}
