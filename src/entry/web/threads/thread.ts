import { html } from "hono/html";
import { readTurnPage } from "../../../app/people/threads.ts";
import { listArtifacts } from "../../../features/threads/artifacts/tools.ts";
import type { Message } from "../../../features/threads/entries.ts";
import { takeTokens } from "../../../lib/text/tokens.ts";
import { eraseLink } from "../erase.ts";
import { projectUrl } from "../projects/frame.ts";
import type { Page } from "../ui/document.ts";
import { filters, input } from "../ui/forms.ts";
import { markdown } from "../ui/markdown.ts";
import {
  type Content,
  card,
  cards,
  count,
  type Html,
  link,
  meta,
  moment,
  quiet,
  section,
  sideBySide,
  tag,
  url,
} from "../ui/parts.ts";
import { readPages, type Visit } from "../visit.ts";
import { artifactUrl, threadUrl, turnUrl } from "./addresses.ts";

const TURN_TOKENS = 2000;
const SHOWN_ARTIFACTS = 100;

export function describeTurn({ role, name, model, at, stance, synthesis, truncated, branch }: Message): Content[] {
  const labels = [stance && `arguing: ${stance}`, synthesis && "compares the answers", branch && `on ${branch}`];
  return [
    html`<strong><bdi>${name ?? model ?? role}</bdi></strong>`,
    ...labels.map((label) => tag(label)),
    tag(truncated && "cut off", true),
    moment(at),
  ];
}

function turnCard(thread_id: string, message: Message): Html {
  const { turn, role, content } = message;
  const shown = takeTokens(content, TURN_TOKENS);
  const own = turnUrl(thread_id, turn);
  return html`<li class="${role === "user" ? "card user" : "card"}" id="turn-${turn}">
    ${meta(...describeTurn(message), link(own, `turn ${turn}`))}${markdown(shown)}${shown !== content && html`<p>${link(own, "Read on")}</p>`}
  </li>`;
}

/** Older links name their place by a cursor of `get_thread`. */
function readWantedTurn({ turn, cursor = "" }: Visit["query"]): string | number | undefined {
  const number = Number(cursor.match(/\d+/)?.[0]);
  return turn ?? (number ? Math.max(1, number - Number(cursor.startsWith("before"))) : undefined);
}

export async function threadPage(visit: Visit): Promise<Page> {
  const thread = await readTurnPage(visit.context, {
    thread_id: visit.query.thread_id,
    turn: readWantedTurn(visit.query),
  });
  const { thread_id, turns, first, last, project_id } = thread;
  const artifacts = (await readPages(visit, listArtifacts, { thread_id })).flatMap((page) => page.artifacts);
  const groups = thread.groups.map((group) => {
    const items = group.map((message) => turnCard(thread_id, message));
    return items.length > 1 ? html`<li>${sideBySide(items)}</li>` : items;
  });
  const turning = (label: string): Content =>
    (first > 1 || last < turns) &&
    html`<nav class="turning" aria-label="${label}">
      ${first > 1 && html`<a rel="prev" href="${threadUrl(thread_id, first - 1)}">Earlier turns</a>`}
      ${last < turns && html`<a rel="next" href="${threadUrl(thread_id, last + 1)}">Later turns</a>`}</nav>`;
  const files = artifacts
    .slice(0, SHOWN_ARTIFACTS)
    .map(({ filename, title, kind }) => card(link(artifactUrl(thread_id, filename), title), meta(tag(kind), filename)));
  const erase = eraseLink(visit, { id: `thread:${thread_id}` }, "/threads", "Erase");
  const side = [
    section("Summary", thread.summary && markdown(thread.summary)),
    section("Artifacts", cards(files)),
    artifacts.length > files.length && quiet(`And ${artifacts.length - files.length} more, which a search finds.`),
  ];
  const main = section(turns > 0 ? `Turns ${first} to ${last}` : "Turns", [
    turning("Pages, above"),
    cards(groups, "There are none yet."),
    turning("Pages, below"),
  ]);
  const body = [
    meta(
      thread_id,
      tag(thread.host),
      tag(thread.private && "private"),
      count(turns, "turn"),
      project_id && link(projectUrl(project_id), project_id),
      first > 1 && link(url("/thread", { thread_id, turn: 1 }), "From the start"),
      erase,
    ),
    turns > 0 &&
      filters(
        "/jump",
        { thread_id },
        "Go",
        input("Go to turn", "turn", undefined, { type: "number", isRequired: true }),
      ),
    side.some(Boolean) && !thread.groups.some(({ length }) => length > 1)
      ? html`<div class="columns"><div>${main}</div><aside>${side}</aside></div>`
      : [main, side],
  ];
  return { title: thread.title, trail: [["Threads", "/threads"]], body };
}

/** A form cannot put a fragment in its address. */
export const jumpToTurn = async ({ query: { thread_id, turn } }: Visit): Promise<Response> =>
  new Response(null, { status: 303, headers: { location: threadUrl(thread_id, Number(turn) || undefined) } });
