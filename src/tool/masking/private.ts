/** The first group marks a closing tag, and the second an opening one that can be nothing else. */
const TAG = /<(\/)private\s*>|<private(?:(\s*>|\s+[\w:-]+\s*=)|\s(?!\s*\/>))/gi;

/** Replaces each `<private>` element, with all that is nested in it. One that is never closed runs to the end. */
export function hidePrivate(text: string): string {
  const open: { start: number; isCertain: boolean }[] = [];
  const hidden: { start: number; end: number }[] = [];
  const hide = (start: number, end: number): void => {
    while ((hidden.at(-1)?.start ?? -1) > start) hidden.pop();
    hidden.push({ start, end });
  };
  for (const { 0: tag, 1: closing, 2: certain, index } of text.matchAll(TAG)) {
    const closed = closing ? open.pop() : undefined;
    if (closed) hide(closed.start, index + tag.length);
    if (!closing) open.push({ start: index, isCertain: certain !== undefined });
  }
  // Unless something closes it, `<private key>` is a placeholder and not a tag.
  const unclosed = open.find(({ isCertain }) => isCertain);
  if (unclosed) hide(unclosed.start, text.length);
  const kept = hidden.map(({ start }, index) => text.slice(hidden[index - 1]?.end ?? 0, start));
  return [...kept, text.slice(hidden.at(-1)?.end ?? 0)].join("[private]");
}
