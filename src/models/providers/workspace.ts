import * as z from "zod";
import type { Settings } from "../../config/settings.ts";
import { explain } from "../../lib/errors.ts";
import { fetchJson, type Service, ServiceError, send } from "../../lib/http-client.ts";
import { countTokens } from "../../lib/text/tokens.ts";
import { randomId, shortId } from "../../storage/log/entry.ts";
import { withoutThinking } from "../prompt.ts";
import type { StreamRequest } from "./stream.ts";
import { nothingStreamed, type Streamed } from "./streamed.ts";

const CHAT_TIMEOUT_MS = 280_000;
const CLEAN_UP_MS = 1000;

/** A thread that lives for one question. */
export const SCRATCH_PREFIX = "throughline-question-";

/** Such a thread, left by a process that could not delete it. */
export const isAbandoned = (slug: string): boolean =>
  slug.startsWith(SCRATCH_PREFIX) &&
  Number.parseInt(slug.slice(SCRATCH_PREFIX.length), 10) + CHAT_TIMEOUT_MS < Date.now();

const Reply = z.object({
  type: z.string(),
  textResponse: z.string().nullish(),
  error: z.unknown().optional(),
  chatId: z.unknown().optional(),
});

/** A slash after a space would expand a preset. A word joiner before it stops that, and cannot be seen. */
export const withoutCommands = (text: string): string => text.replace(/(?<=^|\s)\//g, "\u2060/");

/** One AnythingLLM workspace, which is both a remote and a model of last resort. */
export class Workspace {
  readonly service: Service;
  readonly slug: string;
  readonly mode: string;

  constructor(settings: Settings) {
    const { key, slug, baseUrl, mode } = settings.anythingLlm;
    const remedies = {
      0: "Start AnythingLLM, and check ANYTHINGLLM_BASE_URL.",
      400: "Check ANYTHINGLLM_WORKSPACE_SLUG and ANYTHINGLLM_MODE.",
      403: "Check ANYTHINGLLM_API_KEY.",
      500: "Check the workspace's model: nothing can be stored without it.",
    };
    this.service = { name: "AnythingLLM", base: `${baseUrl}/api/v1`, token: () => key, remedies };
    this.slug = slug;
    this.mode = mode;
  }

  toThreadPath(thread: string): string {
    return `/workspace/${encodeURIComponent(this.slug)}/thread/${encodeURIComponent(thread)}`;
  }

  /** The slug that it got. Undefined if that is taken, in any workspace. */
  async createThread(name: string, slug: string, signal: AbortSignal): Promise<string | undefined> {
    const request = { method: "POST", path: this.toThreadPath("new"), body: { name, slug }, signal };
    return (await fetchJson(this.service, request, z.object({ thread: z.object({ slug: z.string() }).nullable() })))
      .thread?.slug;
  }

  async deleteThread(thread: string, signal: AbortSignal): Promise<void> {
    await send(this.service, { method: "DELETE", path: this.toThreadPath(thread), signal });
  }

  /** Several failures come under a 200. */
  async chat(thread: string, message: string, mode: string, signal: AbortSignal): Promise<string> {
    const request = {
      method: "POST",
      path: `${this.toThreadPath(thread)}/chat`,
      body: { message, mode },
      timeoutMs: CHAT_TIMEOUT_MS,
      signal,
    };
    const { type, textResponse, error, chatId } = await fetchJson(this.service, request, Reply);
    if (mode === "query" && !chatId && !error) {
      throw new ServiceError("The workspace has no documents to answer from in query mode.", {
        next: "Set ANYTHINGLLM_MODE to chat.",
      });
    }
    if (type !== "abort" && !error && !/^The agent model failed/.test(chatId ? "" : (textResponse ?? "")))
      return textResponse ?? "";
    throw new ServiceError(`AnythingLLM's model failed: ${error || textResponse}`.slice(0, 300), {
      next: this.service.remedies[500],
    });
  }
}

/** Asks in a thread of its own: the project's would show the model its last twenty messages, replaced decisions and all. */
export async function askWorkspace(settings: Settings, { prompt, signal }: StreamRequest): Promise<Streamed> {
  const streamed = nothingStreamed();
  const message = withoutCommands(
    [prompt.system, ...prompt.messages.map(({ role, content }) => `${role}: ${content}`)].join("\n\n"),
  );
  const thread = `${SCRATCH_PREFIX}${Date.now()}-${shortId(randomId())}`;
  try {
    const workspace = new Workspace(settings);
    await workspace.createThread("A question from Throughline", thread, signal);
    const reply = await workspace
      .chat(thread, message, workspace.mode, signal)
      .finally(() => workspace.deleteThread(thread, AbortSignal.timeout(CLEAN_UP_MS)).catch(() => {}));
    return {
      ...streamed,
      text: withoutThinking(reply),
      usage: { input: undefined, output: Math.ceil(countTokens(reply)) },
    };
  } catch (error) {
    return { ...streamed, failure: { kind: "rejected", reason: explain(error) } };
  }
}
