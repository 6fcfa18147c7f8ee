import { hash } from "node:crypto";
import { Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { html } from "hono/html";
import { callTool } from "../../app/chain.ts";
import { listToolsets } from "../../app/context.ts";
import { listServed } from "../../app/registry/registry.ts";
import { explain, InputError } from "../../lib/errors.ts";
import { type Authenticator, HttpError, toHttpError } from "../http/authenticator.ts";
import { type Environment, type Exchange, readBearerToken } from "../http/exchange.ts";
import type { Exposure } from "../http/origins.ts";
import { bookPage, booksPage } from "./pages/books.ts";
import { changesPage, chapterPage } from "./pages/chapter.ts";
import { type Page, quiet, renderDocument, text } from "./pages/parts.ts";
import { closeTask, notePage, notesPage, projectPage, projectsPage, replaceNote } from "./pages/projects.ts";
import { searchPage } from "./pages/search.ts";
import { STYLE } from "./pages/style.ts";
import { artifactPage, threadPage, threadsPage } from "./pages/threads.ts";
import { usagePage } from "./pages/usage.ts";
import type { Visit } from "./visit.ts";

const SESSION_SECONDS = 30 * 24 * 60 * 60;

/** By the part of the site that they belong to. A part's first page is its home. */
const PAGES: Record<string, Record<string, (visit: Visit) => Promise<Page>>> = {
  Projects: { "/": projectsPage, "/project": projectPage, "/notes": notesPage, "/note": notePage },
  Threads: { "/threads": threadsPage, "/thread": threadPage, "/artifact": artifactPage },
  Books: { "/books": booksPage, "/book": bookPage, "/chapter": chapterPage, "/changes": changesPage },
  Usage: { "/usage": usagePage },
  Search: { "/search": searchPage },
};
const FORMS = { "/close": closeTask, "/replace": replaceNote };

const HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    `style-src 'sha256-${hash("sha256", STYLE, "base64")}'`,
    "img-src data:",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; "),
  "x-content-type-options": "nosniff",
  // With no referrer at all, a browser would also hide the Origin of our own forms.
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

const signInPage = (message: string): Page => ({
  title: "Sign in",
  body: html`${quiet(message)}<form method="post" action="/sign-in" class="row">
    <label for="token">Token</label><input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
    <button>Sign in</button></form>`,
});

/** Browsers send one host's cookies to all its ports, and two servers must not sign each other out. */
const nameCookieByPort = ({ env }: Exchange): string => `throughline-${env.incoming.socket.localPort}`;

function listParts({ var: { context } }: Exchange): [string, string][] {
  const shown = [...listToolsets(context), "usage"];
  return Object.entries(PAGES).flatMap(([part, pages]) =>
    shown.includes(part.toLowerCase()) ? [[part, Object.keys(pages)[0] ?? ""]] : [],
  );
}

function createVisit({ var: { context } }: Exchange, query: Visit["query"]): Visit {
  const { tools } = listServed(context);
  const call: Visit["call"] = async (tool, input) => {
    if (!tools.some(({ name }) => name === tool.name))
      throw new InputError("That is not served here, or not to this token.");
    return callTool(tool, input, context);
  };
  return { context, query, call };
}

async function readForm({ req }: Exchange): Promise<Visit["query"]> {
  return Object.fromEntries(new URLSearchParams(await req.text()));
}

/** Pages for people, made from the same tools and under the same rules as an agent's answers. */
export function view(authenticator: Authenticator, { publicUrl }: Exposure): Hono<Environment> {
  const routes = new Hono<Environment>();
  // Replicas behind one address listen on any ports.
  const nameCookie = (exchange: Exchange): string => (publicUrl ? "throughline" : nameCookieByPort(exchange));
  const show = (exchange: Exchange, page: Page, current?: string, failure?: HttpError) => {
    const chrome = exchange.var.context && {
      parts: listParts(exchange),
      current,
      query: exchange.req.query("query"),
      isSignedIn: getCookie(exchange, nameCookie(exchange)) !== undefined,
    };
    return exchange.html(renderDocument(page, chrome), failure?.status ?? 200, failure?.headers);
  };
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

  routes.use(async (exchange, next) => {
    for (const [name, value] of Object.entries(HEADERS)) exchange.header(name, value);
    // A foreign Origin has been refused already. A browser that sends none cannot show that a form is ours.
    if (exchange.req.method === "POST" && !exchange.req.header("origin") && !readBearerToken(exchange))
      throw new HttpError(403, "That form did not come from this site.");
    await next();
  });

  routes.get("/sign-in", (exchange) => {
    const session = authenticator.sessionForLink(exchange.req.query("key") ?? "");
    if (session) return signIn(exchange, session);
    throw new HttpError(401, "That link has expired. Start the server again for a new one, or use a token.");
  });
  routes.post("/sign-in", async (exchange) => {
    const token = (await readForm(exchange)).token?.trim() ?? "";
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
    exchange.var.logged.caller = exchange.var.context.journal.caller.name;
    await next();
  });
  routes.get("/", (exchange, next) => {
    const home = listParts(exchange)[0]?.[1] ?? "/";
    return home === "/" ? next() : exchange.redirect(home);
  });
  for (const [part, pages] of Object.entries(PAGES)) {
    for (const [path, page] of Object.entries(pages))
      routes.get(path, async (exchange) =>
        show(exchange, await page(createVisit(exchange, exchange.req.query())), part),
      );
  }
  for (const [path, act] of Object.entries(FORMS))
    routes.post(path, async (exchange) =>
      exchange.redirect(await act(createVisit(exchange, await readForm(exchange))), 303),
    );
  routes.all("*", () => {
    throw new HttpError(404, "There is no such page.");
  });

  routes.onError(async (error, exchange) => {
    const isBadInput = error instanceof InputError;
    const failure = isBadInput
      ? new HttpError(exchange.req.method === "GET" ? 404 : 400, explain(error))
      : toHttpError(error);
    if (failure.status === 401) return show(exchange, signInPage(failure.message), undefined, failure);
    // What a person has typed is not lost with the error.
    const typed = isBadInput && exchange.req.method === "POST" ? (await readForm(exchange)).note : undefined;
    const body = html`<p role="alert">${failure.message}</p>${typed && html`<div class="card">${text(typed)}</div>`}`;
    return show(
      exchange,
      { title: failure.status === 404 ? "Not found" : "That did not work", body },
      undefined,
      failure,
    );
  });
  return routes;
}
