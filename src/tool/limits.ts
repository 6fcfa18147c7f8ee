import { InputError } from "../lib/errors.ts";

/** The size of any one text, in UTF-8 bytes: a note, a summary, a decision record. */
export const MAX_TEXT_BYTES = 1024 * 1024;

/** Names, titles, topics and status labels. */
export const MAX_NAME_CHARS = 200;

/** Each version of a task repeats its latest comments. */
export const MAX_COMMENT_CHARS = 8000;

export const MAX_PATH_CHARS = 4096;

/** Items in a list argument, such as `files` or `related_paths`. */
export const MAX_LIST_ITEMS = 500;

export const MAX_QUERY_CHARS = 100_000;

/** Hosts cut tool results at about 25,000 tokens. */
export const MAX_ANSWER_TOKENS = 20_000;

/** A project's context, where the caller names no budget. */
export const CONTEXT_TOKENS = 2000;

/** One HTTP request: room for the largest text with every character escaped. */
export const MAX_BODY_BYTES = 8 * 1024 * 1024;

/** One message from an MCP client. Far above any text's limit, so that a text too long gets an answer. */
export const MAX_MESSAGE_BYTES = 128 * 1024 * 1024;

export function refuseLongText(text: string): string {
  if (Buffer.byteLength(text) > MAX_TEXT_BYTES) throw new InputError("Its text is over the limit of 1 MB.");
  return text;
}
