const CONTROL = /(?![\n\t]|\r\n)\p{Cc}/gu;
const FENCE = /^[ \t]*(`{3,}(?!.*`)|~{3,})(.*)$/gm;
/** Headings of both kinds, and HTML, which may open a comment that never ends. */
const STRUCTURE = /^ {0,3}(?:#{1,6}(?:\s|$)|=+\s*$|-+\s*$|<[!?a-z])/im;

/** A terminal would obey the escape sequences in a saved text. */
export const replaceControls = (text: string): string => text.replace(CONTROL, "\ufffd");

const unifyLineEnds = (text: string): string => text.replace(/\r\n?/g, "\n");

/** A code block that was left open, or cut short, would take in all that follows it. */
function closeFence(text: string): string {
  let open: string | undefined;
  for (const [, fence = "", rest = ""] of text.matchAll(FENCE)) {
    if (!open) open = fence;
    else if (fence.startsWith(open) && !rest.trim()) open = undefined;
  }
  return open ? `${text}\n${open}` : text;
}

const prepare = (text: string): string => closeFence(replaceControls(unifyLineEnds(text)));

export const toQuotation = (text: string): string => prepare(text).replace(/^/gm, "> ");

/** Someone's text as a part of our Markdown. It is quoted if it could pass for the document's own structure. */
export function toBlock(text: string): string {
  const block = prepare(text);
  return STRUCTURE.test(block) || /^[ \t]+(?:```|~~~)/m.test(block) ? toQuotation(block) : block;
}

/** Someone's text as an item of our list, indented so that nothing in it is outside the item. */
export function toListItem(text: string, remark?: string): string {
  const body = prepare(text.trim());
  const gap = /(?:^|\n)[ \t]*(?:```|~~~).*$/.test(body.slice(-200)) ? "\n" : " ";
  const whole = remark === undefined ? body : `${body}${gap}(${replaceControls(remark)})`;
  // "- ---" would be a rule, and no item.
  return `- ${/^[- \t]+(?:\n|$)/.test(whole) ? "\\" : ""}${whole.replace(/\n(?=.)/g, "\n  ")}`;
}
