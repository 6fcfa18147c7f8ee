import { ServiceError } from "../lib/http-client.ts";
import type { Entry, StreamRef, StreamType } from "../storage/log/entry.ts";
import type { Reader, SyncedStream, Writer } from "../storage/log/transaction.ts";

/** Where a service keeps a stream: a thread, a conversation, a folder. */
export interface Container {
  id: string;
  /** What the service calls it, if that is not its id. */
  name?: string | undefined;
  /** Where the listing tells. */
  stream?: StreamRef | undefined;
  /** Changes with its content. Without one, only reading it tells. */
  marker?: string | undefined;
  /** It is a folder that ThreadForge left. */
  isSource?: boolean;
}

export interface Said {
  role: "user" | "assistant";
  content: string;
  at: string | undefined;
}

/** One message or file. A part never changes: one that is rewritten gets another id. A known one needs only its id. */
export interface Part {
  id: string;
  /** One of our batches, as it was stored. */
  batch?: string | undefined;
  /** What someone else said there. */
  said?: Said[] | undefined;
  /** A source's files, by path. */
  files?: Map<string, string>;
}

/** How a stream is shown to people. */
export interface Label {
  /** The `project_id` or `thread_id`. */
  name: string;
  title: string;
}

export interface Delivery {
  stream: SyncedStream;
  /** Undefined once the stream is forgotten. */
  label: Label | undefined;
  /** Where the stream is kept already. */
  container: string | undefined;
  entries: Entry[];
  /** Containers that hold something forgotten. `entries` start afresh, and must be stored before these go. */
  erase: string[];
  /** Files to keep beside the entries, by name. Undefined text removes one. */
  attachments: Map<string, string | undefined>;
}

export interface Reading {
  known: ReadonlySet<string>;
  /** Known parts must be seen to be there, even if that costs more requests. */
  isThorough: boolean;
  signal: AbortSignal;
}

/** All that the sync loop needs of a service. */
export interface Remote {
  name: string;
  /** For people. It also tells this remote's state from another's. */
  destination: string;
  types: readonly StreamType[];
  list(signal: AbortSignal): Promise<Container[]>;
  /** Every part that it holds now, oldest first. */
  read(container: Container, reading: Reading): Promise<Part[]>;
  /** `labels` has each container that is known to hold a stream. */
  deliver(deliveries: Delivery[], labels: ReadonlyMap<string, Label | undefined>, signal: AbortSignal): Promise<void>;
}

/** Another machine wrote first. Reading again and delivering again will do. */
export class LostRace extends Error {}

const MAX_FAILURES = 5;

/** One item that a service refuses must not hold up the others. Its failure is thrown at the end. */
export async function deliverEach(
  deliveries: Delivery[],
  deliver: (delivery: Delivery) => Promise<void>,
): Promise<void> {
  const failures: unknown[] = [];
  for (const delivery of deliveries) {
    await deliver(delivery).catch((error: unknown) => {
      if (!isOfOneItem(error) || failures.push(error) >= MAX_FAILURES) throw error;
    });
  }
  if (failures.length > 0) throw failures[0];
}

export const isOfOneItem = (error: unknown): boolean => error instanceof ServiceError && !error.isGeneral;

/** What a remote may keep between processes. */
export interface Memo {
  read(): Promise<string | undefined>;
  write(value: unknown): Promise<void>;
}

/** What the jobs know of their own streams, and remotes do not. */
export interface SyncAdapter {
  readLabel(reader: Reader, stream: StreamRef): Promise<Label | undefined>;
  /** Markdown for people, or nothing for bookkeeping. */
  describe(entry: Entry): string | undefined;
  readAttachments(reader: Reader, stream: StreamRef, entries: Entry[]): Promise<Delivery["attachments"]>;
  /** Entries for what people said in a container. They are the same on every machine. */
  adoptSaid(
    reader: Reader,
    container: Container,
    stream: StreamRef | undefined,
    part: Part,
  ): Promise<{ stream: StreamRef; entries: Entry[] }>;
  identifySource(container: Container): StreamRef;
  /** Answers what it could not read. */
  importSource(writer: Writer, container: Container, files: Map<string, string>): Promise<string[]>;
}
