import { countJsonTokens, shorten } from "../../lib/text/tokens.ts";
import type { Journal } from "../../storage/log/journal.ts";
import type { CommonFields } from "../../tool/results.ts";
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

export function countNoticeTokens(notices: CommonFields, { isIndexing }: Journal): number {
  const added = isIndexing ? { ...notices, indexing: true } : notices;
  return Object.keys(added).length > 0 ? Math.ceil(countJsonTokens(added)) : 0;
}

/** Takes what the notices will cost out of `max_tokens`, so that the whole result keeps to it. */
export function budget({ context, input, notices }: Request): void {
  const maxTokens = typeof input.max_tokens === "number" ? input.max_tokens : undefined;
  if (notices.ignored)
    notices.ignored = abridge(notices.ignored, Math.min(MAX_IGNORED_TOKENS, (maxTokens ?? Infinity) / 5));
  if (maxTokens !== undefined) input.max_tokens = maxTokens - countNoticeTokens(notices, context.journal);
}
