import { html, raw } from "hono/html";
import type { Paged } from "../../../tool/results.ts";
import type { Visit } from "../visit.ts";
import { STYLE } from "./style.ts";

/** Whatever is put into `html` is escaped, unless it is `html` itself. */
export type Html = ReturnType<typeof html>;
type Content = Html | string | number | false | undefined | null | Content[];

export interface Page {
  title: string;
  body: Html;
}

/** Ids go in the query: in a path, a project called ".." would be a step up. */
export function url(path: string, query: Record<string, string | number | undefined> = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return given.length > 0 ? `${path}?${new URLSearchParams(Object.fromEntries(given))}` : path;
}

export const link = (address: string, text: Content): Html => html`<a href="${address}">${text}</a>`;
export const text = (content: string): Html => html`<p class="text" dir="auto">${content}</p>`;
export const tag = (label: Content, isWarning = false): Content =>
  label && html`<span class="${isWarning ? "tag warn" : "tag"}">${label}</span>`;
export const day = (at: string): Html => html`<time datetime="${at}">${at.slice(0, 10)}</time>`;
export const count = (number: number, noun: string): string =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const meta = (...items: Content[]): Html =>
  html`<div class="meta">${items.filter(Boolean).map((item) => (typeof item === "string" ? html`<span>${item}</span>` : item))}</div>`;
export const card = (...content: Content[]): Html => html`<li class="card">${content}</li>`;
export const section = (heading: string, content: Content): Content =>
  content && html`<section><h2>${heading}</h2>${content}</section>`;
export const quiet = (content: Content): Html => html`<p class="quiet">${content}</p>`;

export function cards(items: Content[], whenEmpty?: string): Content {
  return items.length > 0 ? html`<ul class="cards">${items}</ul>` : whenEmpty && quiet(whenEmpty);
}

export function table(label: string, head: string[], rows: Content[][]): Html {
  return html`<div class="scroll" role="region" aria-label="${label}" tabindex="0"><table>
    <thead><tr>${head.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table></div>`;
}

export const more = (
  path: string,
  query: Visit["query"],
  { next_cursor }: Pick<Paged, "next_cursor">,
  label = "More",
): Content => next_cursor && html`<p>${link(url(path, { ...query, cursor: next_cursor }), label)}</p>`;

export const hidden = (fields: Visit["query"]): Html[] =>
  Object.entries(fields).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`);

export interface Chrome {
  /** Each part of the site that the visitor may see: its label and path. */
  parts: [string, string][];
  current: string | undefined;
  query: string | undefined;
  isSignedIn: boolean;
}

function renderHeader({ parts, current, query, isSignedIn }: Chrome): Html {
  const links = parts.map(
    ([label, path]) => html`<a href="${path}" ${label === current && raw('aria-current="page"')}>${label}</a>`,
  );
  return html`<nav aria-label="Parts">${links}</nav>
    <form role="search" action="/search"><input type="search" name="query" value="${query}" placeholder="Search everything" aria-label="Search everything" required></form>
    ${isSignedIn && html`<form method="post" action="/sign-out" class="meta"><button>Sign out</button></form>`}`;
}

export function renderDocument({ title, body }: Page, chrome?: Chrome): Html {
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Throughline</title>
  <link rel="icon" href="data:,">
  <style>${raw(STYLE)}</style>
</head>
<body>
  <header><a class="skip" href="#main">Skip to the content</a><strong>Throughline</strong>${chrome && renderHeader(chrome)}</header>
  <main id="main" tabindex="-1"><h1 dir="auto">${title}</h1>${body}</main>
</body>
</html>`;
}
