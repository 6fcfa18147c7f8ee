import * as z from "zod";
import { fetchJson, ServiceError, unless } from "../http.ts";
import { derivedId, randomId, shortId } from "../journal/entry.ts";
import { withoutThinking } from "../models/prompt.ts";
import { SCRATCH_PREFIX, Workspace, withoutCommands } from "../models/workspace.ts";
import type { Settings } from "../settings.ts";
import { unaccent } from "../text/fold.ts";
import { batchInMessage, messagesOf } from "./batch.ts";
import type { Container, Delivery, Keeper, Label, Part, Reading, Remote } from "./remote.ts";

const Workspaces = z.object({
  workspaces: z.array(
    z.object({
      slug: z.string(),
      threads: z.array(z.object({ slug: z.string(), name: z.string().nullish() })).default([]),
    }),
  ),
});
const History = z.object({
  history: z.array(
    z.object({
      role: z.string(),
      content: z.string().catch(""),
      chatId: z.number(),
      sentAt: z.number().min(0).max(1e11).optional().catch(undefined),
    }),
  ),
});

/** A thread for each project. Nothing enters one without a model call, so entries go in few, large messages. */
export class AnythingLlm implements Remote {
  readonly name = "anythingllm";
  readonly types = ["project"] as const;
  readonly destination: string;
  readonly #workspace: Workspace;
  readonly #keeper: Keeper;
  #threads = new Set<string>();

  constructor(settings: Settings, keeper: Keeper) {
    this.#workspace = new Workspace(settings);
    this.#keeper = keeper;
    this.destination = `${this.#workspace.service.base}/workspace/${this.#workspace.slug}`;
  }

  async list(signal: AbortSignal): Promise<Container[]> {
    const { service, slug } = this.#workspace;
    const { workspaces } = await fetchJson(service, { path: "/workspaces", signal }, Workspaces);
    const threads = workspaces.find((workspace) => workspace.slug === slug)?.threads;
    if (!threads)
      throw new ServiceError(`AnythingLLM has no workspace "${slug}".`, {
        next: "Create it there, or correct ANYTHINGLLM_WORKSPACE_SLUG.",
      });
    this.#threads = new Set(threads.map((thread) => thread.slug));
    // A thread whose slug came out empty has no address.
    return threads
      .filter((thread) => thread.slug && !thread.slug.startsWith(SCRATCH_PREFIX))
      .map((thread) => ({ id: thread.slug, name: thread.name ?? undefined }));
  }

  async read({ id }: Container, { signal }: Reading): Promise<Part[]> {
    const found = await fetchJson(
      this.#workspace.service,
      { path: `${this.#workspace.pathOf(id)}/chats`, signal },
      History,
    ).catch(unless(404));
    const exchanges = new Map<number, z.infer<typeof History>["history"]>();
    for (const message of found?.history ?? [])
      exchanges.set(message.chatId, [...(exchanges.get(message.chatId) ?? []), message]);
    return [...exchanges].map(([chatId, messages]) => {
      const asked = messages[0]?.content ?? "";
      const batch = batchInMessage(asked);
      const said = messages.map(({ role, content, sentAt }) => ({
        role: role === "user" ? ("user" as const) : ("assistant" as const),
        content: role === "user" ? content : withoutThinking(content),
        at: sentAt ? new Date(sentAt * 1000).toISOString() : undefined,
      }));
      // A restored backup gives out the same numbers again.
      return { id: `${chatId}-${shortId(derivedId(asked))}`, batch, said: batch === undefined ? said : undefined };
    });
  }

  async deliver(
    deliveries: Delivery[],
    labels: ReadonlyMap<string, Label | undefined>,
    signal: AbortSignal,
  ): Promise<void> {
    for (const delivery of deliveries) {
      // No route removes one message, and a reset only hides them.
      for (const thread of delivery.erase) {
        await this.#workspace.deleteThread(thread, signal);
        this.#threads.delete(thread);
      }
      if (delivery.entries.length === 0) continue;
      const thread = delivery.container ?? (await this.#threadFor(delivery, labels, signal));
      // In any other mode, a message may be dropped or handed to an agent.
      for (const message of messagesOf(delivery, this.#keeper.describe))
        await this.#workspace.chat(thread, withoutCommands(message), "chat", signal);
    }
  }

  async #threadFor(
    { stream, label }: Delivery,
    labels: ReadonlyMap<string, unknown>,
    signal: AbortSignal,
  ): Promise<string> {
    const name = label?.name ?? "forgotten";
    const stem = unaccent(name).match(/\w+/g)?.join("-") ?? "project";
    for (const slug of [
      ...(stem === name && label ? [name] : []),
      `${stem}-${shortId(stream.id)}`,
      `${stem}-${shortId(randomId())}`,
    ]) {
      // An empty one is left from a first message that failed.
      const thread = this.#threads.has(slug)
        ? labels.has(slug)
          ? undefined
          : slug
        : await this.#workspace.createThread(name, slug, signal);
      if (thread) return thread;
    }
    throw new ServiceError(`AnythingLLM would not create a thread for ${name}.`, { next: "Look at its log." });
  }
}
