import { compareWithSnapshot, readSnapshots } from "../../../app/people/manuscript.ts";
import { restoreBookTool, snapshotBook } from "../../../features/books/tools/revision.ts";
import { InputError } from "../../../lib/errors.ts";
import type { Page } from "../ui/document.ts";
import { form, input, row, submit } from "../ui/forms.ts";
import {
  card,
  cards,
  count,
  link,
  meta,
  moment,
  more,
  notice,
  quiet,
  section,
  tag,
  takePage,
  url,
} from "../ui/parts.ts";
import type { Visit } from "../visit.ts";
import { renderDifferences } from "./changes.ts";
import { chapterName, chapterUrl, frameBook, openBook } from "./frame.ts";

const CONTEXT_CHARS = 100;

export async function snapshotsPage(visit: Visit): Promise<Page> {
  const described = await openBook(visit);
  const { book } = described;
  const page = takePage(await readSnapshots(visit.context, { book }), visit.query.cursor);
  const items = page.items.map(({ name, at, automatic, chapters }) =>
    card(
      link(url("/snapshot", { book, name }), name),
      meta(moment(at), count(chapters, "chapter"), tag(automatic && "taken before a large change")),
    ),
  );
  return frameBook(described, "Snapshots", [
    form(
      visit,
      "/snapshots",
      { book },
      row(input("Name", "name", "", { isRequired: true }), submit("Take a snapshot")),
    ),
    cards(
      items,
      "There is none yet. A snapshot marks the whole book, so that you can compare with it or return to it.",
    ),
    more("/snapshots", { book }, page),
  ]);
}

export async function snapshotPage(visit: Visit): Promise<Page> {
  const { name, cursor } = visit.query;
  const described = await openBook(visit);
  const { book } = described;
  const page = await compareWithSnapshot(visit.context, { book, name, cursor });
  const items = page.changes.map(({ title, was, now, parts }) => {
    const fate =
      now === undefined
        ? "removed since"
        : was === undefined
          ? "added since"
          : was !== now && `was ${chapterName(was)}`;
    const place = now !== undefined && link(chapterUrl(book, now), chapterName(now));
    return card(
      meta(place, title !== chapterName(now ?? "") && title, tag(fate, true)),
      parts && renderDifferences(parts, CONTEXT_CHARS),
    );
  });
  const restoring = form(
    visit,
    "/restore",
    { book, name },
    row(submit("Restore this snapshot")),
    quiet(
      "That returns the text, the order, the bible and the suggestions. The book as it is now is kept as a snapshot first.",
    ),
  );
  return frameBook(
    described,
    "Snapshots",
    section(`Since “${name}”`, [
      quiet(
        page.total > 0 ? `${count(page.total, "chapter has", "chapters have")} changed.` : "No chapter has changed.",
      ),
      cards(items),
      more("/snapshot", { book, name }, page),
      restoring,
    ]),
  );
}

export const takeSnapshot = ({ call, query: { book, name } }: Visit): Promise<unknown> =>
  call(snapshotBook, { book, name });

export async function restoreSnapshot(visit: Visit): Promise<Page> {
  const { book, name } = visit.query;
  const restored = await visit.call(restoreBookTool, { book, name });
  if (!("restored" in restored)) throw new InputError("No snapshot is named.");
  const { changed, snapshot } = restored;
  return frameBook(await openBook(visit), "Snapshots", [
    notice(`The book is back at “${restored.restored}”, which changed ${count(changed, "chapter")}.`),
    snapshot &&
      quiet(["What it was a moment ago is kept as ", link(url("/snapshot", { book, name: snapshot }), snapshot), "."]),
  ]);
}
