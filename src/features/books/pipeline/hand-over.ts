import { largestThatFits } from "../../../context/pack.ts";
import { InputError } from "../../../lib/errors.ts";
import { countJsonTokens } from "../../../lib/text/tokens.ts";
import { MAX_ANSWER_TOKENS } from "../../../tool/limits.ts";
import { hashContent } from "../folder/commit.ts";
import type { NeedsHost } from "../results/pipeline.ts";
import type { NextArguments } from "../results/shared.ts";
import { type Dossier, packDossier } from "./dossier.ts";

/** Beside the chapter. The host's chat must hold many steps. */
export const HOST_TOKENS = 6000;
/** Gemini CLI cuts the middle out of a result of 40,000 characters, and Codex out of one of about as many bytes. */
const CUTTING_HOST = /gemini-cli|codex/i;
const MAX_WHOLE_BYTES = 38_000;
const PART_BYTES = 30_000;

export interface HandOver {
  version?: string | undefined;
  max_tokens?: number | undefined;
  parts?: boolean | undefined;
  part?: number | undefined;
  notes?: string | undefined;
}

/** What the host is asked, and the call that takes its answer. */
export interface HostRequest {
  tool: string;
  dossier: Dossier;
  version: string;
  arguments: NextArguments;
}

function packWhole(
  { tool, dossier, version, arguments: next_arguments }: HostRequest,
  maxTokens: number | undefined,
  mayBeSplit: boolean,
): NeedsHost {
  const answerAt = (tokens: number): NeedsHost => {
    const { prompt, omitted } = packDossier(dossier, tokens);
    return {
      status: "needs_host",
      prompt: `${prompt.system}\n\n${prompt.messages[0]?.content}`,
      version,
      omitted,
      next_tool: tool,
      next_arguments,
      next: "Answer the prompt yourself, then make that call with your whole answer as text.",
    };
  };
  const least = Math.ceil(countJsonTokens(answerAt(0)));
  const most = mayBeSplit ? Number.POSITIVE_INFINITY : MAX_ANSWER_TOKENS;
  const limit = maxTokens ?? Math.min(Math.max(dossier.chapterTokens + HOST_TOKENS, least), most);
  if (least > limit) {
    const next =
      least > MAX_ANSWER_TOKENS
        ? "Pass parts=true, split the chapter with edit_chapter's split_at, or configure a model."
        : "Raise max_tokens.";
    throw new InputError(`This prompt needs ${least} tokens, and the limit is ${limit}. The chapter is never cut.`, {
      next,
    });
  }
  // What escaping costs is known only after packing.
  for (let tokens = limit; ; ) {
    const answer = answerAt(tokens);
    const overshoot = countJsonTokens(answer) - limit;
    if (overshoot <= 0) return answer;
    tokens -= overshoot + 8;
  }
}

const measureBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** At the end of a line where there is one. */
function splitPrompt(prompt: string): string[] {
  const parts: string[] = [];
  for (let rest = prompt; rest; rest = rest.slice(parts.at(-1)?.length)) {
    const length = largestThatFits(
      1,
      Math.min(rest.length, PART_BYTES),
      (chars) => measureBytes(rest.slice(0, chars)) <= PART_BYTES,
    );
    const most = rest.slice(0, length).replace(/[\ud800-\udbff]$/, "");
    const lineEnd = most.lastIndexOf("\n") + 1;
    parts.push(most.length < rest.length && lineEnd > most.length / 2 ? most.slice(0, lineEnd) : most);
  }
  return parts;
}

/** The prompt for the host's own model: whole, or the part that is due. */
export function handOver(request: HostRequest, input: HandOver, client: string | undefined): NeedsHost {
  const isInParts = input.part !== undefined || (input.parts ?? CUTTING_HOST.test(client ?? ""));
  const whole = packWhole(request, input.max_tokens, isInParts);
  if (!isInParts || measureBytes(whole) <= MAX_WHOLE_BYTES) return whole;
  const parts = splitPrompt(whole.prompt);
  // Parts of two different prompts must not be joined, so a book that has changed meanwhile starts again.
  const version = `${request.arguments.version}~${hashContent(whole.prompt).slice(0, 6)}`;
  const isChanged = input.part !== undefined && input.version !== undefined && input.version !== version;
  const part = isChanged ? 1 : (input.part ?? 1);
  if (part > parts.length) throw new InputError(`This prompt has ${parts.length} parts.`);
  const shown = { ...whole, prompt: parts[part - 1] ?? "", part, parts: parts.length };
  if (part === parts.length) return shown;
  return {
    ...shown,
    next_arguments: { ...request.arguments, notes: input.notes, max_tokens: input.max_tokens, version, part: part + 1 },
    next: `${isChanged ? "The book has changed, so forget the earlier parts. " : ""}This is only a part of the prompt. Do not answer yet: make that call, without text, for the next.`,
  };
}
