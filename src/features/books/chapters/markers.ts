import { lineAt } from "../../../lib/text/quotation.ts";
import { shorten } from "../../../lib/text/tokens.ts";

const MARKER_TOKENS = 50;
const COMMENT = /<!--[\s\S]{0,2000}?-->|<!--/;
/** Not a link, a footnote's mark, an ellipsis or a "sic". */
const BRACKETED = /\[(?!\^|(?:\d+|sic|[ .…*]*)\])[^[\]]{1,500}\](?![(:])/;
const WORD = /(?<![A-Za-z0-9])(?:TODO|FIXME|(?:TK)+|[Tt]odo(?=:)|[Ff]ixme|tk)(?![A-Za-z0-9])/;
const MARKER = new RegExp(`(${COMMENT.source}|${BRACKETED.source})|${WORD.source}`, "g");

/** What an author has left in a text to come back to. */
export function markersIn(text: string): { line: number; text: string }[] {
  let [line, counted] = [1, 0];
  return Array.from(text.matchAll(MARKER), ({ 1: enclosed, index }) => {
    line += lineAt(text.slice(counted, index), index - counted) - 1;
    counted = index;
    const around =
      text.slice(Math.max(0, index - 40), index).replace(/^.*\n/s, "") +
      text.slice(index, index + 200).replace(/\n.*/s, "");
    return { line, text: shorten((enclosed ?? around).replace(/\s+/g, " ").trim(), MARKER_TOKENS) };
  });
}

/** A comment is the author's note, and no part of the book. One that is never closed stays, since it might be all the rest. */
export function withoutComments(text: string): string {
  const parts: string[] = [];
  let from = 0;
  for (let start = text.indexOf("<!--"); start >= 0; start = text.indexOf("<!--", from)) {
    const end = text.indexOf("-->", start + 2);
    if (end < 0) break;
    const before = text.slice(from, start);
    const [gap = ""] = text.slice(end + 3, end + 10).match(/^[ \t]*\n{0,2}/) ?? [];
    const opensLine = start === 0 || text[start - 1] === "\n";
    const opensParagraph = start === 0 || text.slice(start - 2, start) === "\n\n";
    parts.push(opensLine || /^[\p{L}\p{N}]/u.test(text.charAt(end + 3)) ? before : before.replace(/ $/, ""));
    from = end + 3 + (opensLine && (opensParagraph || !gap.endsWith("\n\n")) ? gap.length : 0);
  }
  return parts.join("") + text.slice(from);
}
