import { countJsonTokens, shorten } from "../../lib/text/tokens.ts";
import type { Request } from "./request.ts";

const MAX_IGNORED_TOKENS = 100;
const MAX_NAME_TOKENS = 16;

/** As many names as fit, and a count of the rest. */
function abridge(names: string[], maxTokens: number): string[] {
  const shown: string[] = [];
  for (const name of names) {
    const short = shorten(name, Math.min(MAX_NAME_TOKENS, maxTokens - 2));
    if (shown.length > 0 && countJsonTokens([...shown, short]) > maxTokens)
      return [...shown, `and ${names.length - shown.length} more`];
    shown.push(short);
  }
  return shown;
}

/** Takes what the notices will cost out of `max_tokens`, so that the whole result keeps to it. */
export function budget({ context, input, notices }: Request): void {
  const maxTokens = typeof input.max_tokens === "number" ? input.max_tokens : undefined;
  if (notices.ignored)
    notices.ignored = abridge(notices.ignored, Math.min(MAX_IGNORED_TOKENS, (maxTokens ?? Infinity) / 5));
  const added = context.journal.isIndexing ? { ...notices, indexing: true } : notices;
  if (maxTokens !== undefined && Object.keys(added).length > 0)
    input.max_tokens = maxTokens - Math.ceil(countJsonTokens(added));
}
