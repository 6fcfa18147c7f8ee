import { posix } from "node:path";
import * as z from "zod";
import { derivedId, shortId } from "../../../storage/log/entry.ts";
import { Canvas } from "./canvas.ts";
import { branchTo, type Conversation } from "./conversation.ts";
import { Keyword, Label, parseAs, parseTime, Title } from "./imported.ts";

const OLD_ARTIFACT = /<antArtifact\b([^>]{0,2000})>\n?(.*?)\n?(?:<\/antArtifact>|$)/gs;

const text = z.string().optional().catch(undefined);
const ToolInput = z.object({
  id: text,
  path: text,
  title: Title,
  type: text,
  content: text,
  file_text: text,
  old_str: text,
  new_str: text,
});
const Block = z.object({
  type: Keyword.nullish(),
  text: z.string().nullish(),
  title: Title,
  name: text,
  input: ToolInput.optional().catch(undefined),
});

const Message = z.object({
  uuid: z.string().nullish(),
  parent_message_uuid: z.string().nullish(),
  sender: Keyword,
  created_at: z.unknown().optional(),
  text: z.string().nullish(),
  content: z.array(Block).nullish(),
  attachments: z.array(z.object({ file_name: Title, extracted_content: z.string().nullish() })).nullish(),
});
type Message = z.infer<typeof Message>;

const Export = z.object({
  uuid: Label,
  name: Title,
  created_at: z.unknown().optional(),
  current_leaf_message_uuid: z.string().nullish(),
  chat_messages: z.array(Message),
});

const toKind = (type: string | undefined): string | undefined => type?.split(/[/.+]/).at(-1);

function replayTool(canvas: Canvas, input: z.infer<typeof ToolInput>): string | undefined {
  const { path, id = path ?? "", title = path && posix.basename(path), old_str, new_str = "" } = input;
  const content = input.content ?? input.file_text;
  if (old_str)
    return canvas.edit(id, (text) => (text.includes(old_str) ? text.replace(old_str, () => new_str) : undefined));
  return content === undefined
    ? undefined
    : canvas.write(id, content, { title, kind: path ? "file" : toKind(input.type) });
}

/** Before artifacts were a tool, they stood in the reply's text. */
function liftArtifacts(canvas: Canvas, reply: string): string {
  return reply.replace(OLD_ARTIFACT, (_, attributes: string, content: string) => {
    const read = (name: string): string | undefined => attributes.match(new RegExp(`\\b${name}="([^"]*)"`))?.[1];
    return canvas.write(read("identifier") ?? "", content, { title: read("title"), kind: toKind(read("type")) });
  });
}

function readBlock(
  canvas: Canvas,
  { type, text, title, name = "", input }: z.infer<typeof Block>,
  isReply: boolean,
): string | undefined {
  if (type === "text") return isReply ? liftArtifacts(canvas, text ?? "") : (text ?? "");
  if (type === "voice_note") return `[Voice note${title ? `: ${title}` : ""}]\n${text ?? ""}`;
  return type === "tool_use" && input && /^(?:artifacts|create_file|str_replace)$/.test(name)
    ? replayTool(canvas, input)
    : undefined;
}

/** Where there are blocks, `text` has the thinking mixed in. */
function readMessage(
  { sender, text, content, attachments }: Message,
  canvas: Canvas,
): { shown: string; known: string } {
  const blocks = content?.length ? content : [{ type: "text", text }];
  const attached = (attachments ?? []).map(({ file_name = "unnamed", extracted_content }) =>
    `[Attachment: ${file_name}]\n${extracted_content ?? ""}`.trimEnd(),
  );
  const join = (parts: (string | null | undefined)[]): string => [...parts, ...attached].filter(Boolean).join("\n\n");
  const shown = blocks.map((block) => readBlock(canvas, block, sender !== "human"));
  return {
    // Several edits in a row are one mark.
    shown: join(shown.filter((part, at) => !part?.startsWith("[Artifact: ") || shown.indexOf(part) === at)),
    known: join(blocks.map((block) => (block.type === "text" ? block.text : undefined))),
  };
}

/** Older exports name no parents, and hold one branch. */
function lastBranch({
  chat_messages: messages,
  current_leaf_message_uuid: current,
}: z.infer<typeof Export>): Message[] {
  const byId = new Map(messages.flatMap((message) => (message.uuid ? [[message.uuid, message]] : [])));
  if (!messages.some(({ parent_message_uuid }) => byId.has(parent_message_uuid ?? ""))) return messages;
  const timeOfMessage = ({ created_at }: Message): number => Date.parse(parseTime(created_at) ?? "") || 0;
  const parents = new Set(messages.map(({ parent_message_uuid }) => parent_message_uuid));
  const leaves = messages.filter(({ uuid }) => !parents.has(uuid)).sort((a, b) => timeOfMessage(a) - timeOfMessage(b));
  const leaf = byId.get(current ?? "") ?? leaves.at(-1) ?? messages.at(-1);
  return branchTo(leaf, ({ parent_message_uuid }) => byId.get(parent_message_uuid ?? ""));
}

export function readClaude(element: unknown): Conversation {
  const chat = parseAs(Export, element, "a Claude conversation");
  const canvas = new Canvas();
  const turns = lastBranch(chat).flatMap((message, index) => {
    const at = parseTime(message.created_at);
    canvas.at = at;
    const { shown, known } = readMessage(message, canvas);
    const body = { role: message.sender === "human" ? "user" : "assistant", content: shown };
    return shown.trim() ? [{ id: message.uuid ?? String(index), at, body, known }] : [];
  });
  const first = turns.find(({ known }) => known.trim());
  const opening = first && { id: first.id, at: first.at, body: { ...first.body, content: first.known } };
  return {
    id: chat.uuid ?? shortId(derivedId(chat.created_at, opening)),
    canvas,
    title: chat.name,
    at: parseTime(chat.created_at),
    turns,
  };
}
