import * as z from "zod";
import { derivedId, shortId } from "../../../storage/log/entry.ts";
import { branchTo, type Conversation } from "./conversation.ts";
import { Keyword, Label, parseAs, parseTime, Title } from "./imported.ts";

const HIDDEN_CONTENT = /^(?:thoughts|reasoning_recap|(?:user|model)_editable_context)$/;

const Message = z.object({
  author: z.object({ role: Keyword }),
  recipient: Keyword.nullish(),
  create_time: z.unknown().optional(),
  content: z
    .object({
      content_type: Keyword.nullish(),
      parts: z.array(z.unknown()).nullish(),
      text: z.string().nullish().catch(undefined),
    })
    .nullish(),
  metadata: z.object({ model_slug: Label, is_visually_hidden_from_conversation: z.unknown().optional() }).nullish(),
});

const Export = z.object({
  id: Label,
  conversation_id: Label,
  title: Title,
  create_time: z.unknown().optional(),
  default_model_slug: Label,
  current_node: z.string().nullish(),
  mapping: z.record(z.string(), z.object({ parent: z.string().nullish(), message: Message.nullish() })),
});

const Attachment = z.object({ text: z.string().optional(), content_type: z.string().optional() });

/** An export holds no pictures, but a turn that was only a picture is still a turn. */
function extractText(part: unknown): string {
  if (typeof part === "string") return part;
  const { text, content_type } = Attachment.safeParse(part).data ?? {};
  return text ?? (content_type === "image_asset_pointer" ? "[image]" : "");
}

export function readChatGpt(element: unknown): Conversation {
  const chat = parseAs(Export, element, "a ChatGPT conversation");
  const nodes = new Map(Object.entries(chat.mapping).map(([id, node]) => [id, { id, ...node }]));
  const parents = new Set([...nodes.values()].map(({ parent }) => parent));
  const timeOfNode = ({ message }: { message?: z.infer<typeof Message> | null }): number =>
    Number(message?.create_time) || 0;
  const leaves = [...nodes.values()].filter(({ id }) => !parents.has(id)).sort((a, b) => timeOfNode(a) - timeOfNode(b));
  const leaf = nodes.get(chat.current_node ?? "") ?? leaves.at(-1) ?? [...nodes.values()].at(-1);

  const turns = branchTo(leaf, ({ parent }) => nodes.get(parent ?? "")).flatMap(({ id, message }) => {
    if (!message?.content || (message.recipient ?? "all") !== "all") return [];
    const { author, content, metadata, create_time } = message;
    const isHidden = metadata?.is_visually_hidden_from_conversation || HIDDEN_CONTENT.test(content.content_type ?? "");
    const text = content.parts?.map(extractText).filter(Boolean).join("\n") ?? content.text ?? "";
    if (isHidden || !text.trim() || !["user", "assistant"].includes(author.role)) return [];
    const model = author.role === "assistant" ? (metadata?.model_slug ?? chat.default_model_slug) : undefined;
    return [{ id, at: parseTime(create_time), body: { role: author.role, content: text, model } }];
  });
  const id =
    chat.conversation_id ?? chat.id ?? shortId(derivedId(chat.create_time ?? Label.parse(chat.title), turns[0]?.id));
  return { id, title: chat.title, at: parseTime(chat.create_time), turns };
}
