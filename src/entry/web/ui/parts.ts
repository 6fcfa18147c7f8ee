import { html, raw } from "hono/html";
import { slicePage } from "../../../context/pages.ts";
import type { Paged } from "../../../tool/results.ts";

/** Whatever is put into `html` is escaped, unless it is `html` itself. */
export type Html = ReturnType<typeof html>;
export type Content = Html | string | number | false | undefined | null | Content[];
export type Query = Record<string, string | number | undefined>;

const PAGE_ITEMS = 50;

/** Ids go in the query: in a path, a project called ".." would be a step up. */
export function url(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return given.length > 0 ? `${path}?${new URLSearchParams(Object.fromEntries(given))}` : path;
}

export const capitalise = (words: string): string => words.replace(/^./, (first) => first.toUpperCase());
/** A stage or a kind, as a person says it. */
export const spoken = (name: string): string => name.replaceAll("_", " ");
export const count = (number: number, noun: string, plural = `${noun}s`): string =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

export const link = (address: string, text: Content): Html => html`<a href="${address}">${text}</a>`;
export const text = (content: Content): Html => html`<p class="text" dir="auto">${content}</p>`;
export const quiet = (content: Content): Html => html`<p class="quiet">${content}</p>`;
export const quotation = (words: string | undefined): Content =>
  words && html`<blockquote dir="auto">${words}</blockquote>`;
export const notice = (content: Content): Html => html`<div class="notice">${content}</div>`;
export const tag = (label: Content, isWarning = false): Content =>
  label && html`<span class="${isWarning ? "tag warn" : "tag"}">${label}</span>`;

/** In UTC, until the page's script puts it in the reader's zone. */
export const day = (at: string): Html => html`<time datetime="${at}">${at.slice(0, 10)}</time>`;
export const moment = (at: string): Html =>
  html`<time datetime="${at}" data-clock="short">${at.slice(0, 10)} ${at.slice(11, 16)} UTC</time>`;

export const meta = (...items: Content[]): Html =>
  html`<div class="meta">${items.filter(Boolean).map((item) => (typeof item === "string" ? html`<span>${item}</span>` : item))}</div>`;
export const card = (...content: Content[]): Html => html`<li class="card">${content}</li>`;
export const anchoredCard = (id: string, ...content: Content[]): Html =>
  html`<li class="card" id="${id}">${content}</li>`;
export const section = (heading: string, content: Content): Content =>
  content && html`<section><h2>${heading}</h2>${content}</section>`;
export const disclosure = (label: string, content: Content): Content =>
  content && html`<details><summary>${label}</summary>${content}</details>`;
export const columns = (main: Content, side: Content): Html =>
  html`<div class="columns"><div>${main}</div><div>${side}</div></div>`;
export const sideBySide = (items: Content[]): Html => html`<ul class="cards side-by-side">${items}</ul>`;

export function cards(items: Content[], whenEmpty?: string): Content {
  return items.length > 0 ? html`<ul class="cards">${items}</ul>` : whenEmpty && quiet(whenEmpty);
}

export const figures = (items: [value: Content, label: string][]): Html =>
  html`<dl class="figures">${items.map(([value, label]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;

/** A region that scrolls must be reachable by the keyboard. */
export const scrolling = (label: string, content: Content): Html =>
  html`<div class="scroll" role="group" aria-label="${label}" tabindex="0">${content}</div>`;

export function table(label: string, head: string[], rows: Content[][]): Html {
  return scrolling(
    label,
    html`<table>
    <thead><tr>${head.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table>`,
  );
}

export interface Choice {
  label: Content;
  address: string;
  isCurrent: boolean;
}

/** `paths` is by label. */
export const listTabs = (paths: Record<string, string>, query: Query, current: string): Choice[] =>
  Object.entries(paths).map(([label, path]) => ({ label, address: url(path, query), isCurrent: label === current }));

export const choices = (label: string, style: "parts" | "tabs" | "chips", items: Choice[]): Html =>
  html`<nav class="${style}" aria-label="${label}">${items.map(
    (item) => html`<a href="${item.address}" ${item.isCurrent && raw('aria-current="page"')}>${item.label}</a>`,
  )}</nav>`;

export const more = (
  path: string,
  query: Query,
  { next_cursor }: Pick<Paged, "next_cursor">,
  label = "More",
): Content => next_cursor && html`<p>${link(url(path, { ...query, cursor: next_cursor }), label)}</p>`;

/** One page of a list that is at hand whole. */
export function takePage<Item>(
  all: Item[],
  cursor: string | undefined,
  size = PAGE_ITEMS,
): { items: Item[]; next_cursor?: string } {
  return slicePage(all, Number(cursor) || 0, size);
}
