import * as z from "zod";
import { derivedId, shortId } from "../../../storage/log/entry.ts";
import { Canvas } from "./canvas.ts";
import { replayCanvasCall } from "./chatgpt-canvas.ts";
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
  metadata: z
    .object({
      model_slug: Label,
      is_visually_hidden_from_conversation: z.unknown().optional(),
      canvas: z.object({ textdoc_id: Label }).nullish().catch(undefined),
    })
    .nullish(),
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

const readText = ({ content }: z.infer<typeof Message>): string =>
  content?.parts?.map(extractText).filter(Boolean).join("\n") ?? content?.text ?? "";

/** The page shows these codes as citations and cards. Only an entity's holds words of the sentence. */
function dropCodes(text: string): string {
  return text
    .replace(/\ue200\w*entity\ue202\["[^"]*",\s*"([^"]*)"[^\ue200\ue201]*\ue201/g, "$1")
    .replace(/ ?\ue200[^\ue200\ue201\n]*(?:\ue201|$)/gm, "")
    .replace(/[\ue200-\ue206]/g, "");
}

function readCanvas(branch: { id: string; message?: z.infer<typeof Message> | null }[]): Canvas {
  const canvas = new Canvas();
  let document = "";
  for (const [index, { id, message }] of branch.entries()) {
    const [, action] = message?.recipient?.match(/^canmore\.(create|update)_textdoc$/) ?? [];
    if (!message || !action) continue;
    // The tool's answer says which document it was. Without one, it is the latest.
    document = branch[index + 1]?.message?.metadata?.canvas?.textdoc_id ?? (action === "create" ? id : document);
    canvas.at = parseTime(message.create_time);
    replayCanvasCall(canvas, document, readText(message));
  }
  return canvas;
}

export function readChatGpt(element: unknown): Conversation {
  const chat = parseAs(Export, element, "a ChatGPT conversation");
  const nodes = new Map(Object.entries(chat.mapping).map(([id, node]) => [id, { id, ...node }]));
  const parents = new Set([...nodes.values()].map(({ parent }) => parent));
  const timeOfNode = ({ message }: { message?: z.infer<typeof Message> | null }): number =>
    Number(message?.create_time) || 0;
  const leaves = [...nodes.values()].filter(({ id }) => !parents.has(id)).sort((a, b) => timeOfNode(a) - timeOfNode(b));
  const leaf = nodes.get(chat.current_node ?? "") ?? leaves.at(-1) ?? [...nodes.values()].at(-1);

  const branch = branchTo(leaf, ({ parent }) => nodes.get(parent ?? ""));
  const turns = branch.flatMap(({ id, message }) => {
    if (!message?.content || (message.recipient ?? "all") !== "all") return [];
    const { author, content, metadata, create_time } = message;
    const isHidden = metadata?.is_visually_hidden_from_conversation || HIDDEN_CONTENT.test(content.content_type ?? "");
    const text = readText(message);
    const shown = author.role === "assistant" ? dropCodes(text) : text;
    if (isHidden || !shown.trim() || !["user", "assistant"].includes(author.role)) return [];
    const model = author.role === "assistant" ? (metadata?.model_slug ?? chat.default_model_slug) : undefined;
    return [{ id, at: parseTime(create_time), body: { role: author.role, content: shown, model }, known: text }];
  });
  const id =
    chat.conversation_id ?? chat.id ?? shortId(derivedId(chat.create_time ?? Label.parse(chat.title), turns[0]?.id));
  return { id, title: chat.title, at: parseTime(chat.create_time), turns, canvas: readCanvas(branch) };
}
