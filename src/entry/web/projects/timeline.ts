import { html } from "hono/html";
import { type Conversation, EVENT_KINDS, type ProjectEvent, readTimeline } from "../../../app/people/timeline.ts";
import type { Message } from "../../../features/threads/entries.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import { threadUrl, turnUrl } from "../threads/addresses.ts";
import type { Page } from "../ui/document.ts";
import { markdown } from "../ui/markdown.ts";
import {
  type Content,
  capitalise,
  card,
  choices,
  count,
  type Html,
  link,
  meta,
  moment,
  more,
  quiet,
  tag,
  text,
  url,
} from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { frameProject, openProject } from "./frame.ts";
import { linkNote, listTags } from "./note-card.ts";

const TURN_TOKENS = 90;
const SHOWN_FILES = 5;

function renderConversation(visit: Visit, { thread_id, title, asked, ended }: Conversation): Content {
  const quote = (label: string, message: Message | undefined): Content =>
    message &&
    html`<blockquote>${markdown(shorten(message.content, TURN_TOKENS))}
      ${meta(label, visit.canWrite && link(`${turnUrl(thread_id, message.turn)}#save`, "Save a sentence as a note"))}</blockquote>`;
  return [link(threadUrl(thread_id), title), quote("Asked", asked), quote("Ended", ended)];
}

function renderEvent(visit: Visit, event: ProjectEvent): Html {
  const when = moment(event.at);
  if ("conversation" in event) {
    const { host, turns } = event.conversation;
    return card(
      renderConversation(visit, event.conversation),
      meta(tag("conversation"), when, host, count(turns, "turn")),
    );
  }
  if ("commit" in event) {
    const { short, message, files } = event.commit;
    const changed = files.slice(0, SHOWN_FILES).join(", ") + (files.length > SHOWN_FILES ? ", …" : "");
    return card(text(shorten(message, TURN_TOKENS)), meta(tag("commit"), when, html`<code>${short}</code>`, changed));
  }
  const { decision, replaces } = event;
  return card(
    markdown(decision.note),
    replaces && html`<p class="relation">In place of: <bdi>${replaces.note}</bdi></p>`,
    meta(tag("decision"), when, ...listTags(decision), linkNote(visit, { ...decision, kind: "decision" })),
  );
}

export async function timelinePage(visit: Visit): Promise<Page> {
  const { kind, cursor } = visit.query;
  const project = await openProject(visit, visit.query.project_id);
  const { project_id } = project;
  const page = await readTimeline(visit.context, { project_id, kind, cursor });
  const kinds = [undefined, ...EVENT_KINDS].map((each) => ({
    label: each ? `${capitalise(each)}s` : "Everything",
    address: url("/timeline", { project_id, kind: each }),
    isCurrent: each === kind,
  }));
  const events = page.events.map((event) => renderEvent(visit, event));
  return frameProject(project, "Timeline", [
    choices("Kind", "chips", kinds),
    events.length > 0 ? html`<ol class="timeline">${events}</ol>` : quiet("Nothing has been recorded yet."),
    more("/timeline", { project_id, kind }, page, "Earlier"),
  ]);
}
