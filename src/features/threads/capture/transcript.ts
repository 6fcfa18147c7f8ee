/** One thing that happened in a conversation with an agent host. */
export type TranscriptEvent = {
  /** The same wherever the host copies this event, as into a fork, and different for any other of that host's. */
  id: string;
  /** In ISO 8601. */
  at: string | undefined;
  branch?: string | undefined;
  /** Where the host was working, if it says so for each event. */
  folder?: string | undefined;
} & (
  | { type: "prompt" | "reply" | "report"; text: string; model?: string | undefined }
  | { type: "edit"; files: string[] }
  | { type: "command"; command: string; failed: boolean }
);

/** A stretch of a transcript, small enough for one transaction. */
export interface Excerpt {
  /** The host's id for the conversation. */
  conversation: string;
  /** Where the conversation began, if the transcript says. */
  folder: string | undefined;
  events: TranscriptEvent[];
  /** Reading from it gives what follows this excerpt. It is stored, and holds none of the conversation's text. */
  cursor: string;
}

/** A host's own record of one conversation. */
export interface Transcript {
  host: string;
  /** Tells it from every other on this machine: its file, and its place there if the file holds several. */
  name: string;
  bytes: number;
  /** In milliseconds since 1970. */
  changedAt: number;
  /** Starts from the beginning without a cursor, or with one that no longer fits the file. */
  read(cursor: string | undefined): AsyncIterable<Excerpt>;
}
