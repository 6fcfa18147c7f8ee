import { html, raw } from "hono/html";
import { listToolsets } from "../../../app/context.ts";
import { readTurn } from "../../../app/people/threads.ts";
import { InputError } from "../../../lib/errors.ts";
import { eraseLink } from "../erase.ts";
import { readProjects } from "../projects/list.ts";
import { renderNoteFields } from "../projects/notes.ts";
import type { Page } from "../ui/document.ts";
import { form, select } from "../ui/forms.ts";
import { markdown } from "../ui/markdown.ts";
import { type Content, card, cards, meta, quiet } from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { threadUrl, turnUrl } from "./addresses.ts";
import { describeTurn } from "./thread.ts";

const MAX_SPLIT_CHARS = 20_000;

type Turn = Awaited<ReturnType<typeof readTurn>>;

async function renderSaving(
  visit: Visit,
  { thread_id, project_id, private: isPrivate }: Turn,
  turn: number,
  content: string,
): Promise<Content> {
  const projects = visit.canWrite && listToolsets(visit.context).includes("projects") ? await readProjects(visit) : [];
  if (projects.length === 0) return undefined;
  const segments = new Intl.Segmenter("en", { granularity: "sentence" }).segment(content.slice(0, MAX_SPLIT_CHARS));
  const sentences = Array.from(segments, ({ segment }) => segment);
  const chosen = Number(visit.query.sentence ?? (sentences.length === 1 ? 1 : 0));
  const links = sentences.map((sentence, index) =>
    sentence.trim()
      ? html`<a href="${turnUrl(thread_id, turn, index + 1)}#note" ${index + 1 === chosen && raw('aria-current="true"')}>${sentence}</a>`
      : sentence,
  );
  const project = select(
    "Project",
    "project_id",
    projects.map((each) => [each.project_id, each.title]),
    project_id,
  );
  return html`<section id="save"><h2>Save a sentence as a note</h2>
    ${quiet("Choose a sentence, and reword it if you like.")}<p class="text card sentences" dir="auto">${links}</p>
    <div id="note">${form(visit, "/add-note", {}, project, renderNoteFields("decision", sentences[chosen - 1]?.trim()))}</div>
    ${isPrivate && quiet("This conversation is private. The note will not be.")}
  </section>`;
}

/** One turn whole, however long. */
export async function turnPage(visit: Visit): Promise<Page> {
  const found = await readTurn(visit.context, { thread_id: visit.query.thread_id, turn: visit.query.turn });
  const { thread_id, title, message } = found;
  if (!message) throw new InputError("That turn has been erased.");
  const { turn, content } = message;
  const erase = eraseLink(visit, { id: thread_id, turn }, threadUrl(thread_id), "Erase");
  return {
    title: `Turn ${turn}`,
    trail: [
      ["Threads", "/threads"],
      [title, threadUrl(thread_id, turn)],
    ],
    body: [
      cards([card(meta(...describeTurn(message), erase), markdown(content))]),
      await renderSaving(visit, found, turn, content),
    ],
  };
}
