import { html } from "hono/html";
import { listToolsets } from "../../../app/environment.ts";
import { chapterName, chapterUrl, listBooks } from "./books.ts";
import { card, cards, day, link, meta, more, type Page, type Paged, section, tag, text, type Visit } from "./parts.ts";
import { noteUrl, projectUrl } from "./projects.ts";
import { artifactUrl, threadUrl } from "./threads.ts";

const HITS_IN_A_BOOK = 5;

interface Hit {
  id: string;
  text: string;
  at: string;
  kind?: string;
  project_id?: string;
  thread_id?: string;
  turn?: number;
  filename?: string;
}

function linkHit({ id, kind, project_id, thread_id, turn, filename }: Hit) {
  if (project_id) return link(kind === "remark" ? projectUrl(project_id) : noteUrl(project_id, id), project_id);
  return filename
    ? link(artifactUrl(thread_id, filename), filename)
    : link(threadUrl(thread_id, turn), `${thread_id}${turn ? `, turn ${turn}` : ""}`);
}

export async function searchPage(visit: Visit): Promise<Page> {
  const { query = "", cursor } = visit.query;
  const found = await visit.call<Paged & { hits: Hit[] }>("search_memory", {
    query,
    cursor,
    scope: "all",
    limit: 20,
    max_tokens: 3000,
  });
  const memory = found.hits.map((hit) => card(text(hit.text), meta(linkHit(hit), tag(hit.kind), day(hit.at))));
  const passages = [];
  const books = !cursor && listToolsets(visit.context).includes("books") ? await listBooks(visit) : [];
  for (const { book, title } of books.filter(({ error }) => !error)) {
    const { hits } = await visit.call<{ hits: { chapter: number | string; text: string }[] }>("search_manuscript", {
      book,
      query,
      limit: HITS_IN_A_BOOK,
    });
    passages.push(
      ...hits.map((hit) =>
        card(text(hit.text), meta(link(chapterUrl(book, hit.chapter), `${title}: ${chapterName(hit.chapter)}`))),
      ),
    );
  }
  const body = html`${section("Projects and threads", [cards(memory, "Nothing matches."), more("/search", { query }, found)])}${section("Books", cards(passages))}`;
  return { title: `Search: ${query}`, body };
}
