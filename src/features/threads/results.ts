import * as z from "zod";
import { Provenance, Running, Unsaved } from "../../models/results.ts";
import { either, type Fields, fields, flag, list, number, Paged, result, text, texts } from "../../tool/results.ts";
import type { Message } from "./entries.ts";

/** What a search says of a match in a thread. */
export const ThreadMatch = result(() => ({
  text: text("Its text, or the passage of it that matches best."),
  thread_id: text("The thread that holds it."),
  turn: number("A message's turn number.").optional(),
  role: text("Who wrote a message, such as `user` or `assistant`.").optional(),
  name: text("The speaker's name, where an imported message has one.").optional(),
  kind: text(
    "In a thread, `artifact`, `summary`, `title`, or `conversation` for a turn that was captured from a host. Any other message has none.",
  ).optional(),
  filename: text("An artifact's file name.").optional(),
  history: flag("It is no longer current."),
  replaced: flag("A later version has taken its place."),
  replaced_by: text("The id of that version.").optional(),
}));
export type ThreadMatch = z.output<typeof ThreadMatch>;

const threadId = (): z.ZodString => text("The thread's id.");
const created = (): z.ZodOptional<z.ZodBoolean> => flag("This call began the thread.");
const title = (): z.ZodString => text("Its title, or else the beginning of its first message.");
const turns = (): z.ZodNumber => number("How many messages it has.");

const captured = () => ({
  host: text("The agent host from which it was captured.").optional(),
  private: flag("Only the local user sees it, until `throughline publish` releases it."),
});

const ArtifactCall = result(() => ({
  tool: text("The tool that the model called, such as `save_artifact`."),
  filename: text("The artifact's file name."),
}));
export type ArtifactCall = z.output<typeof ArtifactCall>;

const Delivery = result(() => ({
  sent: texts("The files and diffs that this model was shown.").optional(),
  omitted: list(
    z.object({ name: text("The file, diff or artifact."), reason: text("Why.") }),
    "What it was not shown.",
  ).optional(),
  unlisted: z
    .object({ sent: number("More that were sent."), omitted: number("More that were not.") })
    .optional()
    .describe("What did not fit those two lists."),
}));
export type Delivery = z.output<typeof Delivery>;

const PanelAnswer = result(() => ({
  ...fields(Provenance),
  stance: text("The side that it was given to argue.").optional(),
  reply: text("Its answer, unless it failed.").optional(),
  error: text("Why it gave none.").optional(),
  turn: number("The answer's turn number.").optional(),
  ...fields(Delivery),
  next_cursor: text("If the answer was too long to show, pass this to `get_thread` for the rest.").optional(),
})).meta({ title: "Answer" });
export type PanelAnswer = z.output<typeof PanelAnswer>;

const PanelReply = result(() => ({
  thread_id: text("The thread that keeps the answers. Pass it to `chat` or `ask_models` to go on."),
  answers: list(PanelAnswer, "One for each model, in order."),
  synthesis: PanelAnswer.optional().describe("With `synthesize`, where they agree and differ."),
  created: created(),
  ...fields(Unsaved),
}));
export type PanelReply = z.output<typeof PanelReply>;
export const PanelResult = either(PanelReply, Running);

const ChatReply = result(() => ({
  thread_id: text("The thread's id. Pass it back to go on."),
  reply: text("The model's answer."),
  turn: number("The answer's turn number, unless it could not be saved.").optional(),
  ...fields(Unsaved),
  unsaved_artifacts: list(
    z.object({ filename: text("Its name."), content: text("Its text.") }),
    "What the model wrote, if it could not be saved.",
  ).optional(),
  ...fields(Provenance),
  ...fields(Delivery),
  created: created(),
  artifacts: list(ArtifactCall, "What the model did with the thread's artifacts.").optional(),
  next_cursor: text("If the answer was too long to show, pass this to `get_thread` for the rest.").optional(),
  next: text("Says so in words.").optional(),
}));
export type ChatReply = z.output<typeof ChatReply>;
export const ChatResult = either(ChatReply, Running);

const ListedThread = result(() => ({
  thread_id: threadId(),
  title: title(),
  turns: turns(),
  ...captured(),
  updatedAt: text("When it last changed, in ISO 8601."),
  match: z
    .object({
      turn: number("Its turn number, if it is in a message.").optional(),
      text: text("The passage."),
      by_meaning: flag("It holds no word of the query, and was found by its meaning alone."),
    })
    .optional()
    .describe("With `query`, the passage that matches best."),
}));
export type ListedThread = z.output<typeof ListedThread>;

export const ThreadList = result(() => ({
  threads: list(ListedThread, "The threads, last changed first, or with `query` best match first."),
  ...fields(Paged),
}));
export type ThreadList = z.output<typeof ThreadList>;

const ShownMessage = result(() => ({
  ...({
    turn: number("Its turn number, from 1."),
    role: text("Who wrote it, such as `user` or `assistant`. `activity` lists an agent's commands and edits."),
    content: text("Its text."),
    name: text("The speaker's name, where an imported message has one.").optional(),
    model: text("The model that wrote it.").optional(),
    truncated: flag("The model was cut off before the end."),
    stance: text("The side that its model was given to argue.").optional(),
    synthesis: flag("It compares the answers before it."),
    branch: text("In a captured conversation, the git branch that it was said on.").optional(),
    at: text("When it was written, in ISO 8601."),
  } satisfies Fields<Omit<Message, "reply_to" | "files">>),
  shortened: flag("`content` is only its beginning. Pass `full` for the whole."),
  offset: number("For a message that is split over pages, the character at which this part begins.").optional(),
  continues: flag("The message goes on in the next page."),
}));
export type ShownMessage = z.output<typeof ShownMessage>;

export const ThreadPage = result(() => ({
  thread_id: threadId(),
  title: title(),
  summary: text("A summary of its earlier turns. Empty if it has none, and on later pages."),
  summary_covers: z
    .object({ from: number("The first of them."), to: number("The last of them.") })
    .optional()
    .describe("The turns that the summary tells of."),
  model_preference: text("The model that it tries first, or null.").nullable(),
  system_prompt: text("Its system prompt. On the first page only.").optional(),
  project_id: text("The project whose context its model is given.").optional(),
  ...captured(),
  turns: turns(),
  messages: list(ShownMessage, "The messages of this page, oldest first."),
  omitted: number("How many of its messages are not on this page."),
  next_cursor: text("Pass it as `cursor`: to read on after `full` or `turn`, else to read further back.").optional(),
}));
export type ThreadPage = z.output<typeof ThreadPage>;

export const ModelPreference = result(() => ({
  thread_id: threadId(),
  model_preference: text("The model that it now tries first, or null.").nullable(),
  warning: text("Why that model cannot be used for now.").optional(),
  created: created(),
}));
export type ModelPreference = z.output<typeof ModelPreference>;

export const Fork = result(() => ({
  thread_id: text("The new thread's id."),
  forked_from: text("The id of the thread that was copied."),
  turns: number("How many messages were copied."),
}));
export type Fork = z.output<typeof Fork>;
