import type * as z from "zod";
import { flag, number, result, text } from "../../tool/results.ts";

/** What a search says of a match in a thread. */
export const ThreadMatch = result(() => ({
  text: text("Its text, or the passage of it that matches best."),
  thread_id: text("The thread that holds it."),
  turn: number("A message's turn number.").optional(),
  role: text("Who wrote a message, such as `user` or `assistant`.").optional(),
  name: text("The speaker's name, where an imported message has one.").optional(),
  kind: text("In a thread, `artifact`, `summary` or `title`. A message has none.").optional(),
  filename: text("An artifact's file name.").optional(),
  history: flag("It is no longer current."),
  replaced: flag("A later version has taken its place."),
  replaced_by: text("The id of that version.").optional(),
}));
export type ThreadMatch = z.output<typeof ThreadMatch>;
