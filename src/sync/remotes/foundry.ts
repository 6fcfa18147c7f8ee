import * as z from "zod";
import type { Settings } from "../../config/settings.ts";
import { ConfigError } from "../../lib/errors.ts";
import { fetchJson, type Service, send, unless } from "../../lib/http-client.ts";
import { derivedId, shortId } from "../../storage/log/entry.ts";
import { Id } from "../../storage/log/entry-schema.ts";
import { BATCH_FORMAT, batchInMessage, renderMessages } from "../batch.ts";
import {
  type Container,
  type Delivery,
  deliverEach,
  type Part,
  type Reading,
  type Remote,
  type SyncAdapter,
} from "../remote.ts";

const ITEMS_PER_CALL = 20;
/** A conversation holds 100,000. Past this, a project goes on in another. */
const MAX_ITEMS = 90_000;

const Conversation = z.object({
  id: z.string(),
  metadata: z.object({ throughline_stream: Id }).optional().catch(undefined),
});
const Item = z.object({
  id: z.string(),
  type: z.string().optional(),
  role: z.string().optional(),
  content: z
    .union([
      z.string(),
      z.array(z.object({ text: z.string().catch("") })).transform((parts) => parts.map(({ text }) => text).join("")),
    ])
    .catch(""),
});

function toPart({ id, type, role, content }: z.infer<typeof Item>): Part {
  const batch = batchInMessage(content);
  const isSaid = type === "message" && batch === undefined && (role === "user" || role === "assistant");
  return {
    id: `${id} ${shortId(derivedId(content))}`,
    batch,
    said: isSaid ? [{ role, content, at: undefined }] : undefined,
  };
}

/** A conversation for each project, known by its metadata. */
export class Foundry implements Remote {
  readonly name = "foundry";
  readonly types = ["project"] as const;
  readonly destination: string;
  readonly #service: Service;
  readonly #adapter: SyncAdapter;
  readonly #sizes = new Map<string, number>();

  constructor(settings: Settings, adapter: SyncAdapter) {
    const base = settings.foundryUrl;
    if (!base) throw new ConfigError("Foundry is not set up.", { next: "Set FOUNDRY_PROJECT_ENDPOINT." });
    const [address, role] = [
      "Check FOUNDRY_PROJECT_ENDPOINT.",
      "Sign in with az login, as someone with the role Azure AI User on the project.",
    ];
    const token = async (): Promise<string> => (await import("../../models/providers/entra.ts")).foundryToken(settings);
    this.#service = { name: "Foundry", base, token, remedies: { 0: address, 401: role, 403: role, 404: address } };
    this.#adapter = adapter;
    this.destination = base;
  }

  async list(signal: AbortSignal): Promise<Container[]> {
    const conversations = await this.#pages("/conversations", Conversation, undefined, signal);
    return conversations.flatMap(({ id, metadata }) =>
      metadata ? { id, stream: { id: metadata.throughline_stream, type: "project" as const } } : [],
    );
  }

  async read({ id }: Container, { known, isThorough, signal }: Reading): Promise<Part[]> {
    const itemsAfter = (after: string | undefined) =>
      this.#pages(`${toConversationPath(id)}/items`, Item, after, signal);
    const later =
      isThorough || known.size === 0
        ? undefined
        : await itemsAfter([...known].at(-1)?.split(" ")[0]).catch(unless(400, 404));
    const items = later ?? (await itemsAfter(undefined).catch(unless(404))) ?? [];
    const parts = [...(later ? [...known].map((part) => ({ id: part })) : []), ...items.map(toPart)];
    this.#sizes.set(id, parts.length);
    return parts;
  }

  deliver(deliveries: Delivery[], _labels: unknown, signal: AbortSignal): Promise<void> {
    return deliverEach(deliveries, async (delivery) => {
      if (delivery.entries.length > 0) await this.#append(delivery, signal);
      for (const id of delivery.erase)
        await send(this.#service, { method: "DELETE", path: toConversationPath(id), signal }).catch(unless(404));
    });
  }

  async #append(delivery: Delivery, signal: AbortSignal): Promise<void> {
    const { container, stream, label } = delivery;
    const metadata = {
      throughline: String(BATCH_FORMAT),
      throughline_stream: stream.id,
      project_id: label?.name ?? "forgotten",
    };
    const creation = { method: "POST", path: "/conversations", body: { metadata }, signal };
    const hasRoom = container && (this.#sizes.get(container) ?? 0) < MAX_ITEMS;
    const path = `${toConversationPath(hasRoom ? container : (await fetchJson(this.#service, creation, Conversation)).id)}/items`;
    const items = renderMessages(delivery, this.#adapter.describe).map((content) => ({
      type: "message",
      role: "user",
      content,
    }));
    while (items.length > 0)
      await send(this.#service, { method: "POST", path, body: { items: items.splice(0, ITEMS_PER_CALL) }, signal });
  }

  async #pages<Value extends { id: string }>(
    path: string,
    schema: z.ZodType<Value>,
    start: string | undefined,
    signal: AbortSignal,
  ): Promise<Value[]> {
    const values: Value[] = [];
    for (let after = start; ; after = values.at(-1)?.id) {
      const query = new URLSearchParams({ limit: "100", order: "asc", ...(after && { after }) });
      const { data, has_more } = await fetchJson(
        this.#service,
        { path: `${path}?${query}`, signal },
        z.object({ data: z.array(schema), has_more: z.boolean().nullish() }),
      );
      values.push(...data);
      if (!has_more || data.length === 0) return values;
    }
  }
}

const toConversationPath = (conversation: string): string => `/conversations/${encodeURIComponent(conversation)}`;
