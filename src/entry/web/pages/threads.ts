import { html } from "hono/html";
import { getArtifact, listArtifacts } from "../../../features/threads/artifacts/tools.ts";
import { getThread, listThreadsTool } from "../../../features/threads/tools.ts";
import { MAX_ANSWER_TOKENS } from "../../../tool/limits.ts";
import { readPages, type Visit } from "../visit.ts";
import { card, cards, count, day, link, meta, more, type Page, quiet, section, tag, text, url } from "./parts.ts";
import { projectUrl } from "./projects.ts";

export const threadUrl = (thread_id: string | undefined, turn?: number): string =>
  url("/thread", { thread_id, turn }) + (turn ? `#turn-${turn}` : "");
export const artifactUrl = (thread_id: string | undefined, filename: string): string =>
  url("/artifact", { thread_id, filename });

export async function threadsPage({ call, query }: Visit): Promise<Page> {
  const page = await call(listThreadsTool, { limit: 50, cursor: query.cursor });
  const items = page.threads.map(({ thread_id, title, turns, updatedAt, private: isPrivate }) =>
    card(
      link(threadUrl(thread_id), title),
      meta(thread_id, tag(isPrivate && "private"), count(turns, "turn"), day(updatedAt)),
    ),
  );
  return {
    title: "Threads",
    body: html`${cards(items, "No thread yet. Start one with chat, or import an export.")}${more("/threads", {}, page)}`,
  };
}

export async function threadPage(visit: Visit): Promise<Page> {
  const { thread_id, turn, cursor } = visit.query;
  const thread = await visit.call(getThread, { thread_id, turn, cursor, max_tokens: MAX_ANSWER_TOKENS });
  const artifacts = (await readPages(visit, listArtifacts, { thread_id })).flatMap((page) => page.artifacts);
  const messages = thread.messages.map(({ turn, role, name, content, at, model, shortened }) => {
    const details = meta(
      name ?? role,
      `turn ${turn}`,
      day(at),
      model,
      shortened && link(threadUrl(thread_id, turn), "Read on"),
    );
    return html`<li class="${role === "user" ? "card user" : "card"}" id="turn-${turn}">${text(content)}${details}</li>`;
  });
  const goesBack = thread.next_cursor?.startsWith("before");
  const onward = more("/thread", { thread_id }, thread, goesBack ? "Earlier turns" : "Read on");
  const files = artifacts.map(({ filename, title, kind }) =>
    card(link(artifactUrl(thread_id, filename), title), meta(tag(kind), filename)),
  );
  const body = html`${meta(thread.thread_id, tag(thread.private && "private"), count(thread.turns, "turn"), thread.project_id && link(projectUrl(thread.project_id), thread.project_id), link(url("/thread", { thread_id, cursor: "1:0" }), "From the start"))}
    <div class="columns">
      <div>${section("Turns", [goesBack && onward, cards(messages, "There are none yet."), !goesBack && onward])}</div>
      <aside>${section("Summary", thread.summary ? text(thread.summary) : !cursor && quiet("None has been needed yet."))}${section("Artifacts", cards(files))}</aside>
    </div>`;
  return { title: thread.title, body };
}

export async function artifactPage(visit: Visit): Promise<Page> {
  const { thread_id, filename } = visit.query;
  const pages = await readPages(visit, getArtifact, {
    thread_id,
    filename,
    max_tokens: MAX_ANSWER_TOKENS,
  });
  const content = pages.map((page) => page.content).join("");
  return {
    title: pages[0].title,
    body: html`${quiet(link(threadUrl(thread_id), thread_id))}${cards([card(text(content))])}`,
  };
}
