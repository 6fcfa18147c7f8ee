const OPENING = /<([a-z][\w-]{0,60})(?:\s[^<>]{0,500})?>/gi;

/** Drops the named elements and our own. One that never closes stays: that is a person mentioning a tag. */
export function dropElements(text: string, names: readonly string[] = []): string {
  const unclosed = new Set<string>();
  let kept = "";
  let from = 0;
  for (const { 1: name = "", index } of text.matchAll(OPENING)) {
    if (index < from || unclosed.has(name) || !(name.startsWith("throughline") || names.includes(name))) continue;
    const closing = text.indexOf(`</${name}>`, index);
    if (closing < 0) {
      unclosed.add(name);
      continue;
    }
    kept += text.slice(from, index);
    from = closing + `</${name}>`.length;
  }
  return (kept + text.slice(from)).trim();
}

/** One message from its blocks, without what was injected into them. */
export const joinTexts = (texts: string[], injected?: readonly string[]): string =>
  texts
    .map((text) => dropElements(text, injected))
    .filter(Boolean)
    .join("\n\n");

/** What lies between the first opening of a tag and its last closing. */
export function readElement(text: string, name: string): string | undefined {
  const opening = text.indexOf(`<${name}>`);
  const closing = text.lastIndexOf(`</${name}>`);
  return opening >= 0 && closing > opening ? text.slice(opening + `<${name}>`.length, closing).trim() : undefined;
}
