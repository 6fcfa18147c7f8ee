import { Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { html } from "hono/html";
import { type Authenticator, HttpError } from "../http/authenticator.ts";
import { type Environment, type Exchange, readBearerToken } from "../http/exchange.ts";
import type { Exposure } from "../http/origins.ts";
import { type Page, quiet } from "./pages/parts.ts";

const SESSION_SECONDS = 30 * 24 * 60 * 60;

/** What is shown in place of any page or form, to someone who is not signed in. */
export async function signInPage(_exchange: Exchange, message: string): Promise<Page> {
  return {
    title: "Sign in",
    body: html`${quiet(message)}<form method="post" action="/sign-in" class="row">
    <label for="token">Token</label><input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
    <button>Sign in</button></form>`,
  };
}

/** Signs in and out, and lets only those who are signed in pass to the routes after it. */
export function signInRoutes(authenticator: Authenticator, { publicUrl }: Exposure): Hono<Environment> {
  const routes = new Hono<Environment>();
  // Browsers send one host's cookies to all its ports, but replicas behind one address listen on any ports.
  const nameCookie = ({ env }: Exchange): string =>
    publicUrl ? "throughline" : `throughline-${env.incoming.socket.localPort}`;
  const signIn = (exchange: Exchange, session: string): Response => {
    const secure = exchange.req.header("origin")?.startsWith("https:");
    setCookie(exchange, nameCookie(exchange), session, {
      httpOnly: true,
      sameSite: "Lax",
      secure,
      maxAge: SESSION_SECONDS,
    });
    return exchange.redirect("/", 303);
  };

  routes.get("/sign-in", (exchange) => {
    const session = authenticator.sessionForLink(exchange.req.query("key") ?? "");
    if (session) return signIn(exchange, session);
    throw new HttpError(401, "That link has expired. Start the server again for a new one, or use a token.");
  });
  routes.post("/sign-in", async (exchange) => {
    const token = new URLSearchParams(await exchange.req.text()).get("token")?.trim() ?? "";
    await authenticator.admit(token);
    return signIn(exchange, token);
  });
  routes.post("/sign-out", (exchange) => {
    deleteCookie(exchange, nameCookie(exchange));
    return exchange.redirect("/", 303);
  });

  routes.use(async (exchange, next) => {
    exchange.set(
      "context",
      await authenticator.admitBrowser(readBearerToken(exchange) ?? getCookie(exchange, nameCookie(exchange))),
    );
    exchange.set("isSignedIn", getCookie(exchange, nameCookie(exchange)) !== undefined);
    exchange.var.logged.caller = exchange.var.context.journal.caller.name;
    await next();
  });
  return routes;
}
