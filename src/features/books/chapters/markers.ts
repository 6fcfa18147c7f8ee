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
