import * as z from "zod";
import type { Tally } from "../../../lib/importing.ts";
import { refuseLongText } from "../../../tool/limits.ts";
import { ARTIFACT, artifactKey, INHERITED_RECAP_KEY, RECAP } from "../entries.ts";
import { type ImportedItem, type ImportedThread, Label, parseAs, parseJson, parseTime, Title } from "./imported.ts";
import { Transcript } from "./transcript.ts";

const COMPRESSED = /^\[Compressed earlier context\]\r?\n/;
const ARTIFACT_HEAD = /^\s*# (.*)\n\s*Kind: (.*)\nThread: .*\n\n?/;

const Metadata = z.object({
  thread_id: Label,
  created_at: z.unknown().optional(),
  updated_at: z.unknown().optional(),
  model_preference: Label,
  summary: z.string().nullish(),
});
const SummaryEntry = z.object({ role: z.literal("system"), content: z.string().regex(COMPRESSED) });

/** One thread's folder, wherever it is kept. Paths are relative to it. */
export interface ThreadFolder {
  name: string;
  location: string;
  paths: string[];
  read(path: string): string;
}

/** Matches a file of a thread, and captures its folder. Files were committed one by one, so any may be alone. */
export const THREAD_FILE = /^(.*)[/\\](?:metadata\.json|messages\.json|artifacts[/\\].+\.md)$/i;

/** Whether this file could only be ThreadForge's. Other folders have files of the same names. */
export function isThreadForgeFile(path: string, text: string): boolean {
  if (/\.md$/i.test(path)) return ARTIFACT_HEAD.test(text);
  return /metadata\.json$/i.test(path)
    ? text.includes('"thread_id"')
    : /"role".*"ts"|"ts".*"role"/s.test(text.slice(0, 1e6));
}

function parseArtifact(
  filename: string,
  text: string,
): { filename: string; title: string; kind: string; content: string } {
  const [head = "", title, kind] = text.match(ARTIFACT_HEAD) ?? [];
  const content = refuseLongText(head ? text.slice(head.length).replace(/\n$/, "") : text);
  return { filename, title: Title.parse(title) ?? filename.slice(0, -3), kind: Label.parse(kind) ?? "note", content };
}

/** A file that is broken is named, and the others are still read. */
export function readThreadForge(folder: ThreadFolder, tally: Pick<Tally, "attempt">): ImportedItem[] {
  const attempt = <Item>(path: string, read: () => Item, item = "the whole file"): Item | undefined =>
    tally.attempt({ file: `${folder.location}/${path}`, item }, read);
  const json = <Value>(name: string, schema: z.ZodType<Value>): Value | undefined => {
    const path = folder.paths.find((known) => known.toLowerCase() === name);
    return path
      ? attempt(path, () => parseAs(schema, parseJson(folder.read(path)), `ThreadForge's ${name}`))
      : undefined;
  };
  const metadata = json("metadata.json", Metadata);
  const at = parseTime(metadata?.updated_at ?? metadata?.created_at);
  const thread: ImportedThread = {
    id: metadata?.thread_id ?? folder.name,
    settings: { model: metadata?.model_preference },
    at,
  };
  const items: ImportedItem[] = [];

  for (const path of folder.paths.filter((known) => /^artifacts\//i.test(known))) {
    const body = attempt(path, () =>
      parseArtifact(path.slice("artifacts/".length).replaceAll("/", "_"), folder.read(path)),
    );
    if (body)
      items.push({
        thread,
        draft: { kind: ARTIFACT, key: artifactKey(body.filename), body, at },
        chars: body.content.length,
      });
  }
  const transcript = new Transcript(() => thread);
  let text = metadata?.summary;
  for (const [index, element] of (json("messages.json", z.array(z.unknown())) ?? []).entries()) {
    const summary = SummaryEntry.safeParse(element).data?.content.replace(COMPRESSED, "");
    const item =
      summary === undefined && attempt("messages.json", () => transcript.read(element), `element ${index + 1}`);
    if (item) items.push(item);
    text ||= summary;
  }
  if (text?.trim())
    items.push({
      thread,
      draft: { kind: RECAP, key: INHERITED_RECAP_KEY, body: { text, to: 0 }, at },
      chars: text.length,
    });
  return items.length === 0 && metadata ? [{ thread, chars: 0 }] : items;
}
