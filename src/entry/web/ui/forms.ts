import { html } from "hono/html";
import type { Visit } from "../visit.ts";
import type { Content, Html, Query } from "./parts.ts";

export const hidden = (fields: Query): Html[] =>
  Object.entries(fields).flatMap(([name, value]) =>
    value === undefined ? [] : html`<input type="hidden" name="${name}" value="${value}">`,
  );

/** Only a visitor who may write is shown one. It leads back to this page, at the element `anchor`. */
export function form(visit: Visit, path: string, { anchor, ...fields }: Query, ...content: Content[]): Content {
  const back = visit.address + (anchor ? `#${anchor}` : "");
  return visit.canWrite && html`<form method="post" action="${path}">${hidden({ back, ...fields })}${content}</form>`;
}

/** A form that is one button. */
export const action = (visit: Visit, path: string, fields: Query, label: string): Content =>
  form(visit, path, fields, html`<button>${label}</button>`);

export const actions = (...items: Content[]): Content =>
  items.some(Boolean) && html`<div class="actions">${items}</div>`;

/** A form that only chooses what a page shows. */
export const filters = (path: string, fields: Query, button: string, ...content: Content[]): Html =>
  html`<form action="${path}" class="row">${hidden(fields)}${content}<button>${button}</button></form>`;

export const row = (...content: Content[]): Html => html`<div class="row">${content}</div>`;
export const submit = (label: string): Html => html`<button class="primary">${label}</button>`;

export function input(
  label: string,
  name: string,
  value?: string | number,
  { type = "text", isRequired = false } = {},
): Html {
  return html`<label>${label} <input type="${type}" name="${name}" value="${value}" dir="auto" ${isRequired && "required"}></label>`;
}

export function textarea(label: string, name: string, value = "", { rows = 3, isRequired = false } = {}): Html {
  // A parser drops the first line break in a textarea.
  return html`<label class="wide">${label}<textarea name="${name}" rows="${rows}" dir="auto" ${isRequired && "required"}>${`\n${value}`}</textarea></label>`;
}

export function select(label: string, name: string, options: [value: string, label: string][], chosen?: string): Html {
  const items = options.map(
    ([value, shown]) => html`<option value="${value}" ${value === chosen && "selected"}>${shown}</option>`,
  );
  return html`<label>${label} <select name="${name}">${items}</select></label>`;
}

export const checkbox = (label: string, name: string, isChecked = false): Html =>
  html`<label class="check"><input type="checkbox" name="${name}" value="true" ${isChecked && "checked"}> ${label}</label>`;
