import { ServiceError } from "../../lib/http-client.ts";
import { hashSpeaker, removeSpeakers, splitIntoPieces } from "../../search/meaning/pieces.ts";
import { derivedId } from "../../storage/log/entry.ts";
import type { Journal } from "../../storage/log/journal.ts";
import type { Reader } from "../../storage/log/transaction.ts";
import { projectEntry } from "../../storage/projections/projection.ts";
import { quantise } from "../../storage/vectors/encoding.ts";
import { PassageTable } from "../../storage/vectors/passage-table.ts";
import { type Backlog, VectorTable } from "../../storage/vectors/vector-table.ts";
import { isLocal } from "./choice.ts";
import type { LoadedModel } from "./loaded-model.ts";

/** What is lost when a process ends at its work. */
export const BATCH_SIZE = 32;

interface Batch {
  /** What will be left after it. */
  backlog: Backlog;
  size: number;
  pieces: { position: number; text: string }[];
}

export const hashPassage = (text: string): string => derivedId("passage", text);

async function readBatch(reader: Reader, withPrivate: boolean): Promise<Batch | undefined> {
  const [backlog] = await reader.use(VectorTable).listBacklogs(withPrivate, 1);
  const stream = backlog && (await (withPrivate ? reader : reader.withoutPrivate()).open(backlog.streamId));
  const gap = backlog?.gaps.pop();
  if (!backlog || !stream || !gap) return undefined;
  const [first, last] = gap;
  const size = Math.min(BATCH_SIZE, last - first + 1);
  if (last - size >= first) backlog.gaps.push([first, last - size]);
  const entries = await stream.at(Array.from({ length: size }, (_, back) => last - back));
  const projected = entries.map((entry) => ({
    position: entry.position,
    ...projectEntry(entry, stream.scope.rules.projectors).projection,
  }));
  const speakers = new Set([...backlog.speakers, ...projected.flatMap(({ turn }) => hashSpeaker(turn?.speaker ?? ""))]);
  const pieces = projected.flatMap(({ position, text = "" }) =>
    splitIntoPieces(text).map((piece) => ({ position, text: removeSpeakers(piece, speakers) })),
  );
  return { backlog: { ...backlog, speakers: [...speakers] }, size, pieces };
}

const isRefusal = (error: unknown): boolean =>
  error instanceof ServiceError && [400, 413, 422].includes(error.status ?? 0);

/** A text that a server refuses gets no vector, and holds up no other. A server that refuses any text is at fault. */
async function embedAcceptable(
  texts: string[],
  embed: (texts: string[]) => Promise<Float32Array[]>,
): Promise<(Float32Array | undefined)[]> {
  try {
    return await embed(texts);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    if (texts.length === 1) return embed(["Ready"]).then(() => [undefined]);
    const half = texts.length >> 1;
    return [
      ...(await embedAcceptable(texts.slice(0, half), embed)),
      ...(await embedAcceptable(texts.slice(half), embed)),
    ];
  }
}

/** Gives the newest entries that lack them their vectors. Answers how many it dealt with: 0 when none is left. */
export async function embedEntries(journal: Journal, model: LoadedModel, signal: AbortSignal): Promise<number> {
  const { identity } = model.choice;
  const before = await journal.read(async (reader) => {
    const { model: stored, epoch } = reader.use(VectorTable);
    return { epoch, batch: stored === identity ? await readBatch(reader, isLocal(model.choice.model)) : undefined };
  });
  if (!before.batch) return 0;
  const { backlog, size, pieces } = before.batch;
  const texts = pieces.map(({ text }) => text);
  const vectors = await embedAcceptable(texts, (some) => model.embed(some, "text", journal, signal));
  const added = pieces.flatMap(({ position }, index) => {
    const vector = vectors[index];
    return vector
      ? { position, pieces: pieces.filter((piece) => piece.position === position).length, vector: quantise(vector) }
      : [];
  });
  await journal.write(
    async (writer) => {
      const [table, stream] = [writer.use(VectorTable), await writer.open(backlog.streamId)];
      if (stream && table.epoch === before.epoch) await table.add(stream, added, backlog);
    },
    [backlog.streamId],
  );
  return size;
}

/** As `embedEntries`, for a manuscript's passages. */
export async function embedPassages(
  journal: Journal,
  model: LoadedModel,
  texts: string[],
  signal: AbortSignal,
): Promise<void> {
  const known = await journal.read((reader) => reader.use(PassageTable).read(texts.map(hashPassage)));
  const due = texts
    .filter((text) => !known.has(hashPassage(text)))
    .map((text) => ({ text, pieces: splitIntoPieces(text) }));
  if (due.length === 0) return;
  const vectors = await model.embed(
    due.flatMap(({ pieces }) => pieces),
    "text",
    journal,
    signal,
  );
  const added = new Map(
    due.map(({ text, pieces }) => [hashPassage(text), vectors.splice(0, pieces.length).map(quantise)]),
  );
  await journal.write(async (writer) => {
    if (writer.use(VectorTable).model === model.choice.identity) writer.use(PassageTable).add(added);
  }, []);
}
