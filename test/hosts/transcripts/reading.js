import { mkdtempSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { openTranscripts } from "../../../src/hosts/transcripts/index.ts";

export const newHome = () => mkdtempSync(join(homedir(), "transcripts-"));

export function describeEvent({ type, text, files, command, failed }) {
  return `${failed ? "failed" : type}: ${text ?? command ?? files.join(", ")}`;
}

export async function readTranscript(transcript, from) {
  const excerpts = [];
  for await (const excerpt of transcript.read(from)) excerpts.push(excerpt);
  const events = excerpts.flatMap((excerpt) => excerpt.events);
  return { excerpts, events, said: events.map(describeEvent), cursor: excerpts.at(-1)?.cursor ?? from };
}

/** Opens the file afresh, as each run of a hook does. */
export async function read({ file, id }, cursor) {
  const [transcript] = (await openTranscripts(file, id)) ?? [];
  return transcript ? readTranscript(transcript, cursor) : { excerpts: [], events: [], said: [], cursor };
}
