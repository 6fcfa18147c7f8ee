import { Hono } from "hono";
import { html } from "hono/html";
import { callTool } from "../../app/chain.ts";
import { listToolsets } from "../../app/context.ts";
import { listServed } from "../../app/registry/registry.ts";
import { explain, InputError } from "../../lib/errors.ts";
import { type Authenticator, HttpError, toHttpError } from "../http/authenticator.ts";
import type { Environment, Exchange } from "../http/exchange.ts";
import type { Exposure } from "../http/origins.ts";
import { bookPage, booksPage } from "./pages/books.ts";
import { changesPage, chapterPage } from "./pages/chapter.ts";
import { type Page, renderDocument, text } from "./pages/parts.ts";
import { closeTask, notePage, notesPage, projectPage, projectsPage, replaceNote } from "./pages/projects.ts";
import { searchPage } from "./pages/search.ts";
import { artifactPage, threadPage, threadsPage } from "./pages/threads.ts";
import { usagePage } from "./pages/usage.ts";
import { protectPages } from "./policy.ts";
import { signInPage, signInRoutes } from "./sign-in.ts";
import type { Visit } from "./visit.ts";

/** By the part of the site that they belong to. A part's first page is its home. */
const PAGES: Record<string, Record<string, (visit: Visit) => Promise<Page>>> = {
  Projects: { "/": projectsPage, "/project": projectPage, "/notes": notesPage, "/note": notePage },
  Threads: { "/threads": threadsPage, "/thread": threadPage, "/artifact": artifactPage },
  Books: { "/books": booksPage, "/book": bookPage, "/chapter": chapterPage, "/changes": changesPage },
  Usage: { "/usage": usagePage },
  Search: { "/search": searchPage },
};
const FORMS = { "/close": closeTask, "/replace": replaceNote };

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
export function view(authenticator: Authenticator, exposure: Exposure): Hono<Environment> {
  const routes = new Hono<Environment>();
  const show = (exchange: Exchange, page: Page, current?: string, failure?: HttpError) => {
    const chrome = exchange.var.context && {
      parts: listParts(exchange),
      current,
      query: exchange.req.query("query"),
      isSignedIn: exchange.var.isSignedIn,
    };
    return exchange.html(renderDocument(page, chrome), failure?.status ?? 200, failure?.headers);
  };

  routes.use(protectPages);
  routes.route("/", signInRoutes(authenticator, exposure));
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
    if (failure.status === 401) return show(exchange, await signInPage(exchange, failure.message), undefined, failure);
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
