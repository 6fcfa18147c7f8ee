import { html } from "hono/html";
import { editEntry, editPlan, readEntries, readPlan, type WholeEntry } from "../../../app/people/bible.ts";
import { withoutComments } from "../../../features/books/chapters/markers.ts";
import { ENTRY_KINDS } from "../../../features/books/folder/formats.ts";
import type { Page } from "../ui/document.ts";
import { form, input, row, submit, textarea } from "../ui/forms.ts";
import { markdown } from "../ui/markdown.ts";
import {
  anchoredCard,
  type Content,
  capitalise,
  cards,
  choices,
  disclosure,
  type Html,
  link,
  meta,
  more,
  quiet,
  tag,
  takePage,
  text,
  url,
} from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { chapterName, frameBook, openBook } from "./frame.ts";

function renderSections(book: string, current: string): Html {
  const kinds = ENTRY_KINDS.map((kind) => ({
    label: `${capitalise(kind)}s`,
    address: url("/bible", { book, kind }),
    isCurrent: kind === current,
  }));
  return choices("Sections", "chips", [
    ...kinds,
    { label: "The plan", address: url("/plan", { book }), isCurrent: current === "plan" },
  ]);
}

function renderEntryFields(kind: string, entry?: WholeEntry): Content {
  return [
    row(input("Name", "name", entry?.name, { isRequired: true })),
    textarea("Description", "description", entry?.description),
    textarea("Other names, one on each line", "aliases", entry?.aliases.join("\n"), { rows: 2 }),
    (kind === "character" || entry?.voice) && textarea("Voice", "voice", entry?.voice, { rows: 2 }),
    textarea("A secret, which the writer is not told", "secret", entry?.secret, { rows: 2 }),
    row(
      input("It comes out in chapter", "secret_until", entry?.until),
      submit("Save"),
      entry && !entry.inheritedFrom && html`<button name="remove" value="true">Remove from the bible</button>`,
    ),
  ];
}

export async function biblePage(visit: Visit): Promise<Page> {
  const { kind = "character", cursor } = visit.query;
  const described = await openBook(visit);
  const { book } = described;
  const page = takePage(await readEntries(visit.context, { book, kind }), cursor);
  const items = page.items.map((entry, index) => {
    const { name, aliases, description, voice, secret, until, inheritedFrom } = entry;
    const anchor = `entry-${index + 1}`;
    return anchoredCard(
      anchor,
      html`<strong><bdi>${name}</bdi></strong>`,
      description && markdown(description),
      voice && quiet(`Voice: ${voice}`),
      disclosure(until ? `Secret until ${chapterName(until)}` : "Secret", secret && text(secret)),
      meta(
        ...aliases.map((alias) => tag(alias)),
        inheritedFrom && `from ${inheritedFrom}`,
        link(url("/mentions", { book, name }), "Mentions"),
        link(url("/facts", { book, about: name }), "Facts"),
      ),
      disclosure(
        "Edit",
        form(visit, "/entry", { book, kind, was: name, shown: entry.shown, anchor }, renderEntryFields(kind, entry)),
      ),
    );
  });
  return frameBook(described, "Bible", [
    renderSections(book, kind),
    disclosure(`Add a ${kind}`, form(visit, "/entry", { book, kind }, renderEntryFields(kind))),
    cards(items, "There are none yet. Your agent can read them in from the chapters."),
    more("/bible", { book, kind }, page),
  ]);
}

export async function planPage(visit: Visit): Promise<Page> {
  const described = await openBook(visit);
  const { book } = described;
  const sections = (await readPlan(visit.context, { book })).map(({ phase, text, shown }) => {
    const field = textarea(`The ${phase}`, "text", text, { rows: 14, isRequired: true });
    return html`<section id="${phase}"><h2>${capitalise(phase)}</h2>${text ? markdown(withoutComments(text)) : quiet("Not written yet.")}
      ${disclosure(`Edit the ${phase}`, form(visit, "/plan", { book, phase, shown, anchor: phase }, field, submit("Save")))}</section>`;
  });
  return frameBook(described, "Bible", [renderSections(book, "plan"), sections]);
}

export function saveEntry({ context, query }: Visit): Promise<void> {
  const { book, kind, name, was, shown, remove, aliases, description, voice, secret, secret_until } = query;
  return editEntry(context, {
    book,
    kind,
    name,
    was,
    shown,
    remove,
    aliases,
    description,
    voice,
    secret,
    secret_until,
  });
}

export const savePlan = ({ context, query: { book, phase, shown, text } }: Visit): Promise<void> =>
  editPlan(context, { book, phase, shown, text });
