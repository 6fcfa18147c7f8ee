import { html } from "hono/html";
import { compareVersions } from "../../../app/people/manuscript.ts";
import { changedWords, type Difference } from "../../../features/books/chapters/differences.ts";
import type { Proof } from "../../../features/books/chapters/proof.ts";
import type { Version } from "../../../features/books/folder/formats.ts";
import { editChapter } from "../../../features/books/tools/edit-chapter.ts";
import type { Page } from "../ui/document.ts";
import { action, actions } from "../ui/forms.ts";
import {
  type Content,
  card,
  cards,
  count,
  disclosure,
  type Html,
  link,
  meta,
  moment,
  quiet,
  tag,
  url,
} from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { chapterName, chapterUrl, listTrail, openBook } from "./frame.ts";

const SHOWN_VERSIONS = 8;
const WRITERS = { author: "you", host: "your agent", model: "a model", import: "an import" };

const nameWriter = ({ by, model }: Version): string => `by ${model ?? WRITERS[by]}`;

/** With `contextChars`, long stretches that are the same are cut to that much at each end. */
export function renderDifferences(parts: Difference[], contextChars = Number.POSITIVE_INFINITY): Html {
  const pieces = parts.map(({ kind, text }, index): Content => {
    const [words, space] = [text.trimEnd(), text.slice(text.trimEnd().length)];
    if (kind !== "same") return [kind === "removed" ? html`<del>${words}</del>` : html`<ins>${words}</ins>`, space];
    if (text.length <= 3 * contextChars) return text;
    const head = index > 0 ? text.slice(0, contextChars).replace(/\S*$/, "") : "";
    const tail = index < parts.length - 1 ? text.slice(-contextChars).replace(/^\S*/, "") : "";
    return `${head}…${tail}`.toWellFormed();
  });
  return html`<p class="prose" dir="auto">${pieces}</p>`;
}

export function renderVersions(visit: Visit, { id, chapter, versions }: Proof): Content {
  const { book } = visit.query;
  const present = versions.findLast(({ beside }) => !beside);
  const items = versions.toReversed().map((each) => {
    const { number, at, beside, isApproved } = each;
    // What was set beside a draft is compared with the present one, whose place it could take.
    const changes = url("/changes", { book, chapter, from: beside ? "current" : undefined, to: number });
    const restore =
      each.version !== present?.version &&
      action(visit, "/restore-version", { book, chapter: id, version: number }, beside ? "Take this text" : "Restore");
    const labels = [
      tag(each === present && "present"),
      tag(isApproved && "approved"),
      tag(beside && "set beside yours", true),
    ];
    return card(
      meta(
        link(chapterUrl(book, chapter, number), `Version ${number}`),
        nameWriter(each),
        moment(at),
        ...labels,
        number > 1 && link(changes, "Changes"),
        actions(restore),
      ),
    );
  });
  return (
    items.length > 0 && [
      cards(items.slice(0, SHOWN_VERSIONS)),
      disclosure("Earlier versions", cards(items.slice(SHOWN_VERSIONS))),
    ]
  );
}

export async function changesPage(visit: Visit): Promise<Page> {
  const described = await openBook(visit);
  const { book } = described;
  const { chapter = "", ...named } = visit.query;
  const { from, to, parts } = await compareVersions(visit.context, { book, chapter, from: named.from, to: named.to });
  const describe = (version: typeof from): Content =>
    version && link(chapterUrl(book, chapter, version.number), `Version ${version.number}, ${nameWriter(version)}`);
  const body = from
    ? [
        meta("From", describe(from), "to", describe(to), `${count(changedWords(parts), "word")} changed`),
        html`<div class="leaf">${renderDifferences(parts)}</div>`,
      ]
    : quiet("It has no earlier version.");
  return {
    title: "Changes",
    trail: [...listTrail(described), [chapterName(Number(chapter) || chapter), chapterUrl(book, chapter)]],
    body,
  };
}

export async function restoreVersion({ call, query: { book, chapter = "", version } }: Visit): Promise<string> {
  const restored = await call(editChapter, { book, chapter, restore: version });
  return chapterUrl(book, "chapter" in restored ? restored.chapter : chapter);
}
