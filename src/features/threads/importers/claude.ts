import * as z from "zod";
import { derivedId, shortId } from "../../../storage/log/entry.ts";
import { branchTo, type Conversation } from "./conversation.ts";
import { Keyword, Label, parseAs, parseTime, Title } from "./imported.ts";

const Message = z.object({
  uuid: z.string().nullish(),
  parent_message_uuid: z.string().nullish(),
  sender: Keyword,
  created_at: z.unknown().optional(),
  text: z.string().nullish(),
  content: z.array(z.object({ type: Keyword.nullish(), text: z.string().nullish() })).nullish(),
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

/** Where there are blocks, `text` has the thinking mixed in. */
function extractText({ text, content, attachments }: Message): string {
  const said = content?.length ? content.flatMap((block) => (block.type === "text" && block.text) || []) : [text];
  const attached = (attachments ?? []).map(({ file_name = "unnamed", extracted_content }) =>
    `[Attachment: ${file_name}]\n${extracted_content ?? ""}`.trimEnd(),
  );
  return [...said, ...attached].filter(Boolean).join("\n\n");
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
  const turns = lastBranch(chat).flatMap((message, index) => {
    const body = { role: message.sender === "human" ? "user" : "assistant", content: extractText(message) };
    return body.content.trim() ? [{ id: message.uuid ?? String(index), at: parseTime(message.created_at), body }] : [];
  });
  return {
    id: chat.uuid ?? shortId(derivedId(chat.created_at, turns[0])),
    title: chat.name,
    at: parseTime(chat.created_at),
    turns,
  };
}
