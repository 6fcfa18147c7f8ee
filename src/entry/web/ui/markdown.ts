import { html, raw } from "hono/html";
import MarkdownIt from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";
import { type Html, text } from "./parts.ts";

/** Past this, a text is shown as it is, which costs nothing. */
const MAX_CHARS = 300_000;

// HTML stays text. An image is a link, since showing it would tell another site that the page was read.
const parser = new MarkdownIt({ breaks: true }).disable("image").use(cjkFriendly);
// A link into this site could be made to look like one of its buttons.
parser.validateLink = (address) => /^(?:https?:\/\/|mailto:)/i.test(address);

parser.core.ruler.push("fit_page", ({ tokens }) => {
  for (const token of tokens) {
    // A text's headings are not the page's, and the policy allows no style attribute.
    if (token.type.startsWith("heading_")) token.tag = "p";
    token.attrs = token.attrs?.filter(([name]) => name !== "style") ?? null;
    if (token.type === "heading_open") token.attrSet("class", "heading");
    if (token.type === "paragraph_open" || token.type === "list_item_open") token.attrSet("dir", "auto");
    if (token.type === "table_open") token.attrSet("tabindex", "0");
  }
});

export function markdown(source: string): Html {
  if (source.length > MAX_CHARS) return text(source);
  return html`<div class="markdown">${raw(parser.render(source))}</div>`;
}
