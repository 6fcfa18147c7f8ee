import { html } from "hono/html";
import type { Exchange } from "../../http/exchange.ts";
import { hidden } from "../ui/forms.ts";
import type { Html } from "../ui/parts.ts";

const FIELD_PREFIX = "unsent:";
const UPLOADS_FIELD = "unsent-upload";

/** A form that came from someone who was not signed in. It travels in the pages, since a stranger may store nothing. */
export interface UnsentForm {
  fields: [name: string, value: string][];
  /** The names of its file fields. A page cannot hold a file. */
  uploads: string[];
}

async function listEntries({ req }: Exchange): Promise<[string, string | File][]> {
  const form = Object.entries(await req.parseBody({ all: true }));
  return form.flatMap(([name, values]) => [values].flat().map((value): [string, string | File] => [name, value]));
}

/** The form that a request submits. */
export async function readSubmittedForm(exchange: Exchange): Promise<UnsentForm> {
  const entries = await listEntries(exchange);
  return {
    fields: entries.flatMap(([name, value]) => (typeof value === "string" ? [[name, value]] : [])),
    uploads: entries.flatMap(([name, value]) => (typeof value === "string" ? [] : [name])),
  };
}

/** The form that `carry` put inside the one that a request submits. */
export async function readCarriedForm(exchange: Exchange): Promise<UnsentForm> {
  const { fields } = await readSubmittedForm(exchange);
  return {
    fields: fields.flatMap(([name, value]) =>
      name.startsWith(FIELD_PREFIX) ? [[name.slice(FIELD_PREFIX.length), value]] : [],
    ),
    uploads: fields.flatMap(([name, value]) => (name === UPLOADS_FIELD ? [value] : [])),
  };
}

export const carry = ({ fields, uploads }: UnsentForm): Html =>
  html`${fields.map(([name, value]) => hidden({ [FIELD_PREFIX + name]: value }))}${uploads.map((name) => hidden({ [UPLOADS_FIELD]: name }))}`;

/** Ids and choices are single words, and would mean nothing to the reader. */
const isProse = (value: string): boolean => /\S\s+\S|[^\0-~]/.test(value);

/** Shows what was typed, and offers to send it where it was going. */
export function renderUnsent({ fields, uploads }: UnsentForm, action: string, button: string): Html {
  const typed = fields.map(([, value]) => value).filter(isProse);
  const encoding = uploads.length > 0 ? "multipart/form-data" : "application/x-www-form-urlencoded";
  return html`<form method="post" action="${action}" enctype="${encoding}">
    ${fields.map(([name, value]) => hidden({ [name]: value }))}
    ${typed.length > 0 && html`<label for="typed">What you typed</label><textarea id="typed" rows="8" dir="auto" readonly>${typed.join("\n\n")}</textarea>`}
    ${uploads.map((name) => html`<p><label>Choose the file again <input type="file" name="${name}" required></label></p>`)}
    <p><button>${button}</button></p></form>`;
}
