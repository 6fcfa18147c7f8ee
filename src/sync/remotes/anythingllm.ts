import * as z from "zod";
import type { Settings } from "../../config/settings.ts";
import { fetchJson, ServiceError, unless } from "../../lib/http-client.ts";
import { unaccent } from "../../lib/text/fold.ts";
import { withoutThinking } from "../../models/prompt.ts";
import { isAbandoned, SCRATCH_PREFIX, Workspace, withoutCommands } from "../../models/providers/workspace.ts";
import { derivedId, randomId, shortId } from "../../storage/log/entry.ts";
import { batchInMessage, renderMessages } from "../batch.ts";
import {
  type Container,
  type Delivery,
  deliverEach,
  type Label,
  type Memo,
  type Part,
  type Reading,
  type Remote,
  type SyncAdapter,
} from "../remote.ts";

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

const InFlight = z.object({ thread: z.string(), message: z.string(), until: z.number() });
const IN_FLIGHT_MS = 60_000;

const hashText = (message: string): string => shortId(derivedId(message));

/** A thread for each project. Nothing enters one without a model call, so entries go in few, large messages. */
export class AnythingLlm implements Remote {
  readonly name = "anythingllm";
  readonly types = ["project"] as const;
  readonly destination: string;
  readonly #workspace: Workspace;
  readonly #adapter: SyncAdapter;
  readonly #memo: Memo;
  /** The digest of each of our messages that has been read back. */
  readonly #stored = new Set<string>();
  #threads = new Set<string>();

  constructor(settings: Settings, adapter: SyncAdapter, openMemo: (destination: string) => Memo) {
    this.#workspace = new Workspace(settings);
    this.#adapter = adapter;
    this.destination = `${this.#workspace.service.base}/workspace/${this.#workspace.slug}`;
    this.#memo = openMemo(this.destination);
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
    for (const thread of [...this.#threads].filter(isAbandoned))
      await this.#workspace.deleteThread(thread, signal).catch(unless(400, 404));
    // A thread whose slug came out empty has no address.
    return threads
      .filter((thread) => thread.slug && !thread.slug.startsWith(SCRATCH_PREFIX))
      .map((thread) => ({ id: thread.slug, name: thread.name ?? undefined }));
  }

  async read({ id }: Container, { signal }: Reading): Promise<Part[]> {
    const found = await fetchJson(
      this.#workspace.service,
      { path: `${this.#workspace.toThreadPath(id)}/chats`, signal },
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
      if (batch !== undefined) this.#stored.add(hashText(asked));
      // A restored backup gives out the same numbers again.
      return { id: `${chatId}-${hashText(asked)}`, batch, said: batch === undefined ? said : undefined };
    });
  }

  deliver(deliveries: Delivery[], labels: ReadonlyMap<string, Label | undefined>, signal: AbortSignal): Promise<void> {
    return deliverEach(deliveries, async (delivery) => {
      const { container, entries, erase, label } = delivery;
      const thread = container ?? (entries.length > 0 ? await this.#threadFor(delivery, labels, signal) : undefined);
      if (thread) await this.#store(thread, delivery, signal);
      // No route removes one message, and a reset only hides them.
      for (const gone of erase) await this.#workspace.deleteThread(gone, signal);
      // The copy kept the project safe meanwhile. Now it can have its own slug back.
      if (container || !thread || !label || !erase.includes(label.name)) return;
      const own = await this.#workspace.createThread(label.name, label.name, signal);
      if (!own) return;
      await this.#store(own, delivery, signal);
      await this.#workspace.deleteThread(thread, signal);
    });
  }

  /** The service goes on with a message whose sender has gone, so one is not sent again until it is overdue. */
  async #store(thread: string, delivery: Delivery, signal: AbortSignal): Promise<void> {
    const left = InFlight.safeParse(JSON.parse((await this.#memo.read()) ?? "0")).data;
    if (left?.thread === thread && left.until > Date.now() && !this.#stored.has(left.message)) {
      throw new ServiceError("AnythingLLM has not finished with an earlier message.", {
        next: "It will be tried again shortly.",
      });
    }
    for (const message of renderMessages(delivery, this.#adapter.describe).map(withoutCommands)) {
      await this.#memo.write({ thread, message: hashText(message), until: Date.now() + IN_FLIGHT_MS });
      // In any other mode, a message may be dropped or handed to an agent.
      await this.#workspace
        .chat(thread, message, "chat", signal)
        .finally(() => signal.aborted || this.#memo.write(undefined));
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
