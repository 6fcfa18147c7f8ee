import { statSync } from "node:fs";
import * as v from "valibot";
import type { Excerpt, Transcript } from "../../../features/threads/capture/transcript.ts";
import { parseAs, parseJson } from "./fields.ts";
import { ignoreUnreadable, isInAny } from "./folders.ts";
import { parseLine, readRange } from "./lines.ts";
import { OpenCalls } from "./open-calls.ts";
import { openSource, type Source } from "./source.ts";
import { Batch, type Step } from "./steps.ts";

/** How far to look for a first record of the host's. */
const SEARCH_LINES = 50;
const SEARCH_BYTES = 1024 * 1024;

export type Header = Pick<Excerpt, "conversation" | "folder">;

/** What earlier records said of later ones, such as the branch. It goes into the cursor, so it holds no text. */
export type State = Record<string, string | undefined>;

/** A host that appends one JSON record to a line. */
export interface LineFormat {
  host: string;
  /** Tells by its path a file that is still empty. */
  paths: RegExp;
  /** For a host that also stores its records in some other way than a line each. */
  openSource?(file: string): Source;
  /** A preamble is the host's, but says no more. Undefined is a record that need not be the host's. */
  identify(record: unknown, file: string): Header | "preamble" | "subagent" | undefined;
  parse(record: unknown, state: State, transcript: Header & { changedAt: number }): Step[];
}

const Offset = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const Cursor = v.object({
  offset: Offset,
  fingerprint: v.string(),
  state: v.record(v.string(), v.optional(v.string())),
  calls: v.array(v.tuple([v.string(), Offset, Offset])),
});

async function* readExcerpts(
  format: LineFormat,
  file: string,
  header: Header,
  cursor: string | undefined,
): AsyncGenerator<Excerpt> {
  const source = (format.openSource ?? openSource)(file);
  const transcript = { ...header, changedAt: statSync(file).mtimeMs };
  const saved = parseAs(Cursor, parseJson(cursor));
  const resumed = saved && saved.fingerprint === source.fingerprint(saved.offset) ? saved : undefined;
  const seeked = source.isSeekable ? resumed : undefined;
  const state = seeked?.state ?? {};
  const calls = new OpenCalls();
  for (const [call, start, end] of seeked?.calls ?? []) {
    for (const step of format.parse(parseLine(readRange(file, start, end)), { ...state }, transcript)) {
      if (step.type === "call" && step.call === call) calls.apply(step, { start, end });
    }
  }

  const batch = new Batch();
  let given = resumed?.offset ?? 0;
  let offset = seeked?.offset ?? 0;
  const cut = (): Excerpt => {
    given = offset;
    const next = { offset, fingerprint: source.fingerprint(offset), state, calls: calls.positions };
    return { ...header, events: batch.take(), cursor: JSON.stringify(next) };
  };
  for await (const line of source.lines(offset)) {
    const steps = line.record === undefined ? [] : format.parse(line.record, state, transcript);
    const events = steps.flatMap((step) => calls.apply(step, line));
    offset = line.end;
    if (offset > given) batch.add(events);
    if (batch.isFull) yield cut();
  }
  if (offset > given) yield cut();
}

/** "none" is a file of the host's that holds no conversation with a person. */
async function readHeader(format: LineFormat, file: string): Promise<Header | "none" | undefined> {
  let isHosts = false;
  let count = 0;
  for await (const { record, end } of (format.openSource ?? openSource)(file).lines(0)) {
    const found = format.identify(record, file);
    if (found === "subagent") return "none";
    if (typeof found === "object") return found;
    isHosts ||= found === "preamble";
    if (!isHosts && (++count >= SEARCH_LINES || end > SEARCH_BYTES)) return undefined;
  }
  return isHosts || (count === 0 && format.paths.test(file.replaceAll("\\", "/"))) ? "none" : undefined;
}

function toTranscript(format: LineFormat, file: string, header: Header): Transcript {
  const { size, mtimeMs } = statSync(file);
  return {
    host: format.host,
    name: file,
    bytes: size,
    changedAt: mtimeMs,
    read: (cursor) => readExcerpts(format, file, header, cursor),
  };
}

export async function openLines(format: LineFormat, file: string): Promise<Transcript[] | undefined> {
  const header = await readHeader(format, file);
  return header === "none" ? [] : header && [toTranscript(format, file, header)];
}

/** Those of the files whose conversations began in one of the folders. */
export async function findLines(format: LineFormat, files: string[], workingFolders: string[]): Promise<Transcript[]> {
  const found: Transcript[] = [];
  for (const file of files) {
    try {
      const header = await readHeader(format, file);
      if (typeof header !== "object" || !isInAny(workingFolders, header.folder)) continue;
      found.push(toTranscript(format, file, header));
    } catch (error) {
      ignoreUnreadable(error);
    }
  }
  return found;
}
