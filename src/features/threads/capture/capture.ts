import { derivedId } from "../../../storage/log/entry.ts";
import type { Journal } from "../../../storage/log/journal.ts";
import { draftPlacement } from "../../../storage/log/placement.ts";
import type { Reader, Writer } from "../../../storage/log/transaction.ts";
import type { Masker } from "../../../tool/masking/masker.ts";
import { threadStreamId } from "../entries.ts";
import { changeThread, findThread, Thread } from "../thread.ts";
import { capturedThreadId } from "./digest.ts";
import { lookAhead } from "./look-ahead.ts";
import type { Excerpt, Transcript } from "./transcript.ts";
import { cleanEvent, draftTurns, type Stretch, toEntryId } from "./turns.ts";

/** Where a conversation belongs. */
export interface Destination {
  /** Edited files are named from here. */
  top: string | undefined;
  /** For turns whose host records none. */
  branch?: string | undefined;
  /** Answers the stream of its project, which it creates if need be. */
  openProject(): Promise<string | undefined>;
}

export interface CaptureJob {
  journal: Journal;
  masker: Masker;
  /** Is given the folder that the transcript names. Answers undefined if the conversation is not to be kept. */
  locate(folder: string | undefined): Promise<Destination | undefined>;
  /** Whether to leave out what happened while the conversation was in this folder. */
  excludes(folder: string): Promise<boolean>;
}

export interface Captured {
  threadId: string | undefined;
  added: number;
}

/** `overtaken`: another process has moved the cursor meanwhile. */
type Outcome = "stored" | "unwanted" | "overtaken";

/** A stream that is there, but is no thread. */
async function isForgotten(reader: Reader, streamId: string): Promise<boolean> {
  const stream = await reader.open(streamId);
  return stream !== undefined && !(await Thread.of(stream));
}

/** One reading of one transcript. */
class Capture {
  readonly result: Captured = { threadId: undefined, added: 0 };
  readonly #transcript: Transcript;
  readonly #job: CaptureJob;
  readonly #source: string;
  #cursor: string | undefined;
  #destination: Destination | undefined;

  constructor(transcript: Transcript, job: CaptureJob) {
    this.#transcript = transcript;
    this.#job = job;
    // A hash, since a path names a project that may be forgotten one day.
    this.#source = derivedId("transcript", transcript.name);
  }

  async run(): Promise<Outcome> {
    this.#cursor = await this.#job.journal.read(({ cursors }) => cursors.find(this.#source));
    for await (const excerpt of lookAhead(this.#transcript.read(this.#cursor))) {
      const outcome = await this.#store(excerpt);
      if (outcome !== "stored") return outcome;
    }
    return "stored";
  }

  async #store({ conversation, folder, events, ahead, cursor }: Excerpt & Stretch): Promise<Outcome> {
    const { journal, masker, locate, excludes } = this.#job;
    const threadId = capturedThreadId(this.#transcript.host, conversation);
    const streamId = threadStreamId(threadId);
    const [isNew, isGone] = await journal.read(async (reader) => [
      !(await reader.open(streamId)),
      await isForgotten(reader, streamId),
    ]);
    const destination = isGone ? undefined : (this.#destination ?? (await locate(folder)));
    if (!destination) return "unwanted";
    this.#destination = destination;
    const kept: Stretch = { events: [], ahead };
    for (const event of events)
      if (!event.folder || !(await excludes(event.folder)))
        kept.events.push(
          await cleanEvent({ ...event, branch: event.branch ?? destination.branch }, masker, destination.top),
        );
    const isWorthStarting = isNew && (await journal.read((reader) => this.#bringsNews(reader, kept)));
    const project = isWorthStarting ? await destination.openProject() : undefined;
    const isStored = await journal.write(
      async (writer) => {
        if ((await writer.cursors.find(this.#source)) !== this.#cursor) return false;
        writer.cursors.save(this.#source, cursor);
        await this.#append(writer, threadId, project, kept);
        return true;
      },
      [streamId],
    );
    this.#cursor = cursor;
    return isStored ? "stored" : "overtaken";
  }

  #locate(reader: Reader, { events, ahead }: Stretch): Promise<Map<string, string>> {
    return reader.locateEntries([...events, ...ahead].map((event) => toEntryId(this.#transcript.host, event)));
  }

  /** A conversation that goes on from a forgotten one, under a new id, begins with a copy of it. */
  async #continuesForgotten(reader: Reader, known: Map<string, string>): Promise<boolean> {
    for (const streamId of new Set(known.values())) if (await isForgotten(reader, streamId)) return true;
    return false;
  }

  async #bringsNews(reader: Reader, stretch: Stretch): Promise<boolean> {
    const known = await this.#locate(reader, stretch);
    const turns = draftTurns(this.#transcript.host, stretch, (id) => known.has(id));
    return turns.length > 0 && !(await this.#continuesForgotten(reader, known));
  }

  async #append(writer: Writer, threadId: string, project: string | undefined, stretch: Stretch): Promise<void> {
    const { host } = this.#transcript;
    const ref = { id: threadStreamId(threadId), type: "thread" } as const;
    if (stretch.events.length === 0 || (await isForgotten(writer, ref.id))) return;
    const known = await this.#locate(writer, stretch);
    const drafts = draftTurns(host, stretch, (id) => known.has(id));
    const isNew = !(await findThread(writer, threadId));
    if (isNew && (await this.#continuesForgotten(writer, known))) {
      // With no id it is forgotten too, and stays so when the copy is no longer in sight.
      await (await writer.edit(ref)).append(draftPlacement({ visibility: "private" }));
      return;
    }
    if (drafts.length === 0) return;
    const at = drafts[0]?.at;
    if (isNew) await (await writer.edit(ref)).append(draftPlacement({ parent: project, visibility: "private" }, at));
    await changeThread(writer, threadId, { settings: isNew ? { host, project } : {}, drafts, at });
    this.result.threadId = threadId;
    this.result.added += drafts.length;
  }
}

/** Adds what is new in a transcript to its conversation's thread. It repeats nothing, even if two run at once. */
export async function captureTranscript(transcript: Transcript, job: CaptureJob): Promise<Captured> {
  const capture = new Capture(transcript, job);
  while ((await capture.run()) === "overtaken");
  return capture.result;
}
