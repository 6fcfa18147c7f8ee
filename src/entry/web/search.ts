import { listToolsets } from "../../app/context.ts";
import type { SearchHit } from "../../app/results.ts";
import { searchMemory } from "../../app/search.ts";
import { KINDS } from "../../app/search-filter.ts";
import { searchManuscriptTool } from "../../features/books/tools/chapters.ts";
import { chapterName, placeUrl } from "./books/frame.ts";
import { readBooks } from "./books/list.ts";
import { noteUrl, projectUrl } from "./projects/frame.ts";
import { readProjects } from "./projects/list.ts";
import { artifactUrl, threadUrl } from "./threads/addresses.ts";
import type { Page } from "./ui/document.ts";
import { checkbox, filters, input, select } from "./ui/forms.ts";
import {
  type Content,
  capitalise,
  card,
  cards,
  day,
  type Html,
  link,
  meta,
  more,
  section,
  tag,
  text,
  url,
} from "./ui/parts.ts";
import type { Visit } from "./visit.ts";

const HITS_IN_EACH_BOOK = 5;
const PAGE_HITS = 20;

type Option = [value: string, label: string];

function linkHit(hit: SearchHit): Html {
  if (!("thread_id" in hit)) {
    const { id, kind, project_id } = hit;
    if (kind === "commit") return link(url("/timeline", { project_id, kind }), `${project_id}, ${id}`);
    return link(kind === "remark" ? projectUrl(project_id) : noteUrl(project_id, id), project_id);
  }
  const { thread_id, turn, filename } = hit;
  return filename
    ? link(artifactUrl(thread_id, filename), filename)
    : link(threadUrl(thread_id, turn), `${thread_id}${turn ? `, turn ${turn}` : ""}`);
}

function hitCard(hit: SearchHit, project_id: string | undefined): Html {
  const labels = [
    tag(hit.kind),
    tag((hit.replaced || hit.history) && "no longer current", true),
    tag(hit.by_meaning && "by meaning"),
  ];
  return card(
    text(hit.text),
    meta(
      linkHit("thread_id" in hit ? hit : { ...hit, project_id: hit.project_id ?? project_id }),
      ...labels,
      day(hit.at),
    ),
  );
}

async function searchProjectsAndThreads(visit: Visit, place: string | undefined): Promise<Content> {
  const { query, kind, since, before, include_history, cursor } = visit.query;
  const project_id = place?.match(/^project:(.*)/s)?.[1];
  const scope = project_id ? "project" : place === "threads" ? "threads" : "all";
  const narrowing = { project_id, scope, kind, since, before, include_history };
  const found = await visit.call(searchMemory, { query, ...narrowing, cursor, limit: PAGE_HITS, max_tokens: 3000 });
  const items = found.hits.map((hit) => hitCard(hit, project_id));
  return section("Projects and threads", [cards(items, "Nothing matches."), more("/search", visit.query, found)]);
}

async function searchBook(visit: Visit, [place, title]: Option, isAlone: boolean): Promise<Content> {
  const { query, exact, cursor } = visit.query;
  const book = place.slice("book:".length);
  const paging = isAlone ? { cursor, limit: PAGE_HITS } : { limit: HITS_IN_EACH_BOOK };
  const found = await visit.call(searchManuscriptTool, { book, query, exact, ...paging });
  // A sequel's search reaches the earlier books, which are listed by themselves.
  const items = found.hits
    .filter((hit) => isAlone || !hit.book)
    .map((hit) =>
      card(
        text(hit.text),
        meta(link(placeUrl(hit.book ?? book, hit), `${hit.book ?? title}: ${chapterName(hit.chapter)}`)),
      ),
    );
  return (
    (isAlone || items.length > 0) &&
    section(title, [cards(items, "Nothing matches."), more("/search", { query, exact, in: place }, found)])
  );
}

export async function searchPage(visit: Visit): Promise<Page> {
  const { query, in: place, kind, since, before, include_history, exact, cursor } = visit.query;
  const toolsets = listToolsets(visit.context);
  const projects = (toolsets.includes("projects") ? await readProjects(visit) : []).map(
    ({ project_id, title }): Option => [`project:${project_id}`, title],
  );
  const books = (toolsets.includes("books") ? await readBooks(visit) : []).flatMap(({ book, title }): Option[] =>
    title ? [[`book:${book}`, title]] : [],
  );
  const form = filters(
    "/search",
    {},
    "Search",
    input("Words", "query", query, { isRequired: true }),
    select("In", "in", [["", "Everything"], ["threads", "Threads"], ...projects, ...books], place),
    select("Kind", "kind", [["", "Any"], ...KINDS.map((each): Option => [each, capitalise(each)])], kind),
    input("Since", "since", since, { type: "date" }),
    input("Before", "before", before, { type: "date" }),
    checkbox("With what is no longer current", "include_history", Boolean(include_history)),
    books.length > 0 && checkbox("In books, this exact phrase", "exact", Boolean(exact)),
  );
  if (!query) return { title: "Search", body: form };
  const book = books.find(([value]) => value === place);
  // A book's passages have no kind and no date.
  const alongside = (place ?? kind ?? since ?? before ?? cursor) ? [] : books;
  const results = [book ? await searchBook(visit, book, true) : await searchProjectsAndThreads(visit, place)];
  for (const each of alongside) results.push(await searchBook(visit, each, false));
  return { title: `Search: ${query}`, body: [form, results] };
}
