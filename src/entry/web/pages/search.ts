import { html } from "hono/html";
import { listToolsets } from "../../../app/context.ts";
import type { SearchHit } from "../../../app/results.ts";
import { searchMemory } from "../../../app/search.ts";
import { searchManuscriptTool } from "../../../features/books/tools/chapters.ts";
import type { Visit } from "../visit.ts";
import { chapterName, chapterUrl, readBooks } from "./books.ts";
import { card, cards, day, type Html, link, meta, more, type Page, section, tag, text } from "./parts.ts";
import { noteUrl, projectUrl } from "./projects.ts";
import { artifactUrl, threadUrl } from "./threads.ts";

const HITS_IN_A_BOOK = 5;

function linkHit(hit: SearchHit): Html {
  if (!("thread_id" in hit)) {
    const { id, kind, project_id } = hit;
    if (kind === "commit") return link(projectUrl(project_id), `${project_id}, ${id}`);
    return link(kind === "remark" ? projectUrl(project_id) : noteUrl(project_id, id), project_id);
  }
  const { thread_id, turn, filename } = hit;
  return filename
    ? link(artifactUrl(thread_id, filename), filename)
    : link(threadUrl(thread_id, turn), `${thread_id}${turn ? `, turn ${turn}` : ""}`);
}

export async function searchPage(visit: Visit): Promise<Page> {
  const { query = "", cursor } = visit.query;
  const found = await visit.call(searchMemory, {
    query,
    cursor,
    scope: "all",
    limit: 20,
    max_tokens: 3000,
  });
  const memory = found.hits.map((hit) => card(text(hit.text), meta(linkHit(hit), tag(hit.kind), day(hit.at))));
  const passages = [];
  const books = !cursor && listToolsets(visit.context).includes("books") ? await readBooks(visit) : [];
  for (const { book, title } of books.filter(({ error }) => !error)) {
    const { hits } = await visit.call(searchManuscriptTool, {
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
