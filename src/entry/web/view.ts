import { Hono } from "hono";
import { html } from "hono/html";
import { callTool } from "../../app/chain.ts";
import { listToolsets } from "../../app/context.ts";
import { listServed } from "../../app/registry/registry.ts";
import { explain, InputError } from "../../lib/errors.ts";
import { refuseReadOnly } from "../../storage/log/caller.ts";
import { type Authenticator, HttpError, toHttpError } from "../http/authenticator.ts";
import { type Environment, type Exchange, readTextFields } from "../http/exchange.ts";
import type { Exposure } from "../http/origins.ts";
import { findDestination, toOwnPath } from "./access/sessions.ts";
import { signInPage, signInRoutes } from "./access/sign-in.ts";
import { booksPart } from "./books/index.ts";
import { erasePart } from "./erase.ts";
import { protectPages } from "./policy.ts";
import { projectsPart } from "./projects/index.ts";
import { searchPage } from "./search.ts";
import { threadsPart } from "./threads/index.ts";
import { type Page, renderDocument } from "./ui/document.ts";
import { type Choice, link } from "./ui/parts.ts";
import { usagePage } from "./usage.ts";
import type { Part, Visit } from "./visit.ts";
import { toPlainWords } from "./wording.ts";

/** Those that are named after a toolset are served only where it is. */
const TOOLSET_PARTS: Record<string, Part> = { Projects: projectsPart, Threads: threadsPart, Books: booksPart };
const PARTS: Record<string, Part> = {
  ...TOOLSET_PARTS,
  Usage: { pages: { "/usage": usagePage } },
  Search: { pages: { "/search": searchPage } },
  Erase: erasePart,
};
/** The fields that hold what a person has written, and not an id or a choice. */
const TYPED_FIELDS = ["note", "summary", "comment", "notes", "text", "fact", "description", "voice", "secret"];

const isServed = ({ var: { context } }: Exchange, part: string): boolean =>
  !(part in TOOLSET_PARTS) || listToolsets(context).some((toolset) => toolset === part.toLowerCase());

function listParts(exchange: Exchange, current?: string): Choice[] {
  const parts = [...Object.keys(TOOLSET_PARTS), "Usage"]
    .filter((label) => isServed(exchange, label))
    .map((label) => ({
      label,
      address: Object.keys(PARTS[label]?.pages ?? {})[0] ?? "/",
      isCurrent: label === current,
    }));
  return exchange.var.isSignedIn
    ? [...parts, { label: "Connections", address: "/connections", isCurrent: false }]
    : parts;
}

/** Browsers send each line break as two characters. */
async function readForm(exchange: Exchange): Promise<Visit["query"]> {
  const fields = Object.entries(await readTextFields(exchange));
  return Object.fromEntries(fields.map(([name, value]) => [name, value.replaceAll("\r\n", "\n")]));
}

function createVisit(exchange: Exchange, part: string, query: Visit["query"], upload?: File): Visit {
  const { context } = exchange.var;
  const unserved = new InputError("That is not served here, or not to this token.");
  if (!isServed(exchange, part)) throw unserved;
  const { tools } = listServed(context);
  const call: Visit["call"] = async (tool, input) => {
    if (!tools.some(({ name }) => name === tool.name)) throw unserved;
    return callTool(tool, input, context);
  };
  const given = Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ""));
  const { canWrite } = context.journal.caller;
  return { context, query: given, upload, address: findDestination(exchange), canWrite, call };
}

async function describeFailure(exchange: Exchange, { status, message }: HttpError): Promise<Page> {
  if (status === 401) return signInPage(exchange, message);
  const fields = exchange.req.method === "POST" ? await readForm(exchange) : {};
  const typed = TYPED_FIELDS.flatMap((name) => fields[name] || []).join("\n\n");
  const body = html`<p role="alert">${toPlainWords(message)}</p>
    ${typed && html`<label class="wide">What you typed<textarea rows="8" dir="auto" readonly>${`\n${typed}`}</textarea></label>`}
    <p>${fields.back ? link(toOwnPath(fields.back), "Go back") : link("/", "Go to the start")}</p>`;
  return { title: status === 404 ? "Not found" : "That did not work", body };
}

function show(exchange: Exchange, page: Page, part?: string, failure?: HttpError): Response | Promise<Response> {
  const chrome = exchange.var.context && {
    parts: listParts(exchange, part),
    query: exchange.req.query("query"),
    isSignedIn: exchange.var.isSignedIn,
  };
  return exchange.html(renderDocument(page, chrome), failure?.status ?? 200, failure?.headers);
}

/** Pages for people, made from the same tools and under the same rules as an agent's answers. */
export function view(authenticator: Authenticator, exposure: Exposure): Hono<Environment> {
  const routes = new Hono<Environment>();
  routes.use(protectPages);
  routes.route("/", signInRoutes(authenticator, exposure));
  routes.get("/", (exchange, next) => {
    const home = listParts(exchange)[0]?.address ?? "/";
    return home === "/" ? next() : exchange.redirect(home);
  });
  for (const [part, { pages, forms = {} }] of Object.entries(PARTS)) {
    for (const [path, render] of Object.entries(pages))
      routes.get(path, async (exchange) => {
        const page = await render(createVisit(exchange, part, exchange.req.query()));
        return page instanceof Response ? exchange.newResponse(page.body, page) : show(exchange, page, part);
      });
    for (const [path, act] of Object.entries(forms))
      routes.post(path, async (exchange) => {
        refuseReadOnly(exchange.var.context.journal.caller);
        const [fields, { file }] = [await readForm(exchange), await exchange.req.parseBody()];
        const back = toOwnPath(fields.back);
        const visit = createVisit(exchange, part, fields, file instanceof File ? file : undefined);
        const outcome = (await act({ ...visit, address: back.replace(/#.*/, "") })) ?? back;
        return typeof outcome === "string" ? exchange.redirect(outcome, 303) : show(exchange, outcome, part);
      });
  }
  routes.all("*", () => {
    throw new HttpError(404, "There is no such page.");
  });

  routes.onError(async (error, exchange) => {
    const status = exchange.req.method === "GET" ? 404 : 400;
    const failure = error instanceof InputError ? new HttpError(status, explain(error)) : toHttpError(error);
    return show(exchange, await describeFailure(exchange, failure), undefined, failure);
  });
  return routes;
}
