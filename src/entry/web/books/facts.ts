import { html } from "hono/html";
import { editFact, readFacts, type WholeFact, withdrawFact } from "../../../app/people/bible.ts";
import type { ShownFact } from "../../../features/books/results/bible.ts";
import { getBible } from "../../../features/books/tools/bible.ts";
import type { Page } from "../ui/document.ts";
import { action, actions, checkbox, filters, form, input, row, submit, textarea } from "../ui/forms.ts";
import {
  anchoredCard,
  type Content,
  card,
  cards,
  disclosure,
  type Html,
  meta,
  more,
  quiet,
  quotation,
  section,
  tag,
  text,
} from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { chapterName, frameBook, linkPlace, openBook } from "./frame.ts";

function describeFact(book: string, shown: ShownFact): Content {
  const { fact, quote, about, secret, status, time, known_by = [], learned = [] } = shown;
  const knowers = [...known_by, ...learned.map(({ name, chapter }) => `${name} (from ${chapterName(chapter)})`)];
  const labels = [
    ...about.map((name) => tag(name)),
    tag(secret && "secret", true),
    tag(status === "open" ? "set-up" : status && "pay-off"),
  ];
  return [
    text(fact),
    quotation(quote),
    meta(
      shown.book,
      linkPlace(shown.book ?? book, shown),
      time,
      ...labels,
      knowers.length > 0 && `Known to ${knowers.join(", ")}`,
    ),
  ];
}

export const factCard = (book: string, fact: ShownFact): Html => card(describeFact(book, fact));

function renderFactFields(fact?: WholeFact): Content {
  return [
    textarea("What is so", "fact", fact?.fact, { rows: 2, isRequired: true }),
    textarea("The words that establish it", "quote", fact?.quote, { rows: 2 }),
    row(
      input("Chapter", "chapter", fact?.chapter, { isRequired: true }),
      input("Story time", "time", fact?.time),
      checkbox("Secret", "secret", fact?.secret),
    ),
    textarea("About whom or what, one on each line", "about", fact?.about.join("\n"), { rows: 2 }),
    textarea("Known only to, one on each line", "known_by", fact?.known_by?.join("\n"), { rows: 2 }),
    submit("Save"),
  ];
}

export async function factsPage(visit: Visit): Promise<Page> {
  const { about, as_of, cursor } = visit.query;
  const described = await openBook(visit);
  const { book } = described;
  const page = await visit.call(getBible, { book, section: "facts", about, as_of, cursor });
  const editable = visit.canWrite ? await readFacts(visit.context, { book }) : {};
  const items = page.facts.map((fact) => {
    const anchor = `fact-${fact.id}`;
    const whole = fact.book ? undefined : editable[fact.id];
    const named = { book, id: fact.id, shown: whole?.shown };
    const editor = whole && [
      form(visit, "/fact", { ...named, anchor }, renderFactFields(whole)),
      actions(action(visit, "/fact", { ...named, withdraw: "true" }, "Withdraw this fact")),
    ];
    return anchoredCard(anchor, describeFact(book, fact), disclosure("Edit", editor));
  });
  const list = (facts: ShownFact[] = []): Content => cards(facts.map((fact) => factCard(book, fact)));
  return frameBook(described, "Facts", [
    filters("/facts", { book }, "Show", input("Only about", "about", about), input("As of chapter", "as_of", as_of)),
    disclosure("Add a fact", form(visit, "/fact", { book }, renderFactFields())),
    cards(items, "None is recorded."),
    section(`What ${about} knows`, list(page.knows)),
    section(`What ${about} does not know`, list(page.does_not_know)),
    more("/facts", { book, about, as_of }, page),
  ]);
}

export async function storyTimePage(visit: Visit): Promise<Page> {
  const described = await openBook(visit);
  const { book } = described;
  const page = await visit.call(getBible, { book, section: "timeline", cursor: visit.query.cursor });
  const events = (page.timeline ?? []).map((event) =>
    card(
      html`<strong><bdi>${event.time}</bdi></strong>`,
      text(event.event),
      meta(event.book, linkPlace(event.book ?? book, event), tag(event.flashback && "flashback", true)),
    ),
  );
  return frameBook(described, "Timeline", [
    events.length > 0
      ? html`<ol class="timeline">${events}</ol>`
      : quiet("No chapter or fact has a story time yet, such as 1811-10-15 or day 12."),
    more("/story-time", { book }, page),
  ]);
}

export function saveFact({ context, query }: Visit): Promise<unknown> {
  const { book, id, shown, chapter, fact, quote, about, known_by, time, secret, withdraw } = query;
  if (withdraw) return withdrawFact(context, { book, id, shown });
  return editFact(context, { book, id, shown, chapter, fact, quote, about, known_by, time, secret });
}
