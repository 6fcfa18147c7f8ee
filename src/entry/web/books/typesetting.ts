import { html } from "hono/html";
import { type Paragraph, paragraphsIn, type Run } from "../../../features/books/export/paragraphs.ts";
import type { Span } from "../../../lib/text/quotation.ts";
import type { Content } from "../ui/parts.ts";

/** A stretch of a chapter's text that is shown in some way. */
export interface Highlight extends Span {
  look: "remark" | "deleted" | "kept";
}

export interface Insertion {
  at: number;
  text: string;
}

function emphasise(content: Content, { isItalic, isBold, isStruck }: Run): Content {
  const italic = isItalic ? html`<em>${content}</em>` : content;
  const bold = isBold ? html`<strong>${italic}</strong>` : italic;
  return isStruck ? html`<s>${bold}</s>` : bold;
}

function highlight(content: Content, looks: Set<Highlight["look"]>): Content {
  const kept = looks.has("kept") ? html`<span class="kept" title="Kept word for word">${content}</span>` : content;
  const marked = looks.has("remark") ? html`<mark>${kept}</mark>` : kept;
  return looks.has("deleted") ? html`<del>${marked}</del>` : marked;
}

/** Markdown that stands within a line. A pilcrow shows where it begins a paragraph. */
export function typesetInline(text: string): Content {
  const [, lead = "", body = "", tail = ""] = text.match(/^(\s*)(.*?)(\s*)$/s) ?? [];
  const gap = (space: string): string => (space.includes("\n\n") ? " ¶ " : space && " ");
  const paragraphs = paragraphsIn(body).map(({ kind, runs }, index) => [
    index > 0 && " ¶ ",
    kind === "break" ? "* * *" : runs.map((run) => emphasise(run.text, run)),
  ]);
  return [gap(lead), paragraphs, gap(tail)];
}

/** Where in the source each character of a run is. Markup only adds characters, so each is the next of its kind. */
function locateCharacters(source: string, run: string, from: number): number[] {
  let at = from;
  return run.split("").map((character) => {
    const isSpace = /\s/.test(character);
    let next = at;
    while (next < source.length && (isSpace ? !/\s/.test(source.charAt(next)) : source[next] !== character)) next++;
    at = next < source.length ? next + 1 : at;
    return at - 1;
  });
}

/** One paragraph with its emphasis, the highlights that reach into it, and the insertions that belong to it. */
export function typeset(
  text: string,
  { runs, span }: Paragraph,
  highlights: Highlight[],
  insertions: Insertion[],
): Content {
  const own = highlights.filter(({ start, end }) => start < span.end && end > span.start);
  if (own.length + insertions.length === 0) return runs.map((run) => emphasise(run.text, run));
  const waiting = insertions.toSorted((a, b) => a.at - b.at);
  const insertUpTo = (offset: number): Content =>
    waiting
      .splice(0, waiting.filter(({ at }) => at <= offset).length)
      .map((each) => html`<ins>${typesetInline(each.text)}</ins>`);
  const edges = [...own.flatMap(({ start, end }) => [start, end]), ...waiting.map(({ at }) => at)];
  const source = text.slice(0, span.end);
  let read = span.start;
  const pieces = runs.flatMap((run) => {
    const offsets = locateCharacters(source, run.text, read);
    read = (offsets.at(-1) ?? read) + 1;
    const cuts = new Set([
      0,
      ...edges.map((edge) => offsets.findIndex((offset) => offset >= edge)).filter((index) => index >= 0),
    ]);
    return [...cuts]
      .sort((a, b) => a - b)
      .map((cut, index, all) => {
        const offset = offsets[cut] ?? read;
        const looks = new Set(own.filter(({ start, end }) => start <= offset && offset < end).map(({ look }) => look));
        return [insertUpTo(offset), highlight(emphasise(run.text.slice(cut, all[index + 1]), run), looks)];
      });
  });
  return [pieces, insertUpTo(Number.POSITIVE_INFINITY)];
}
