import * as z from "zod";
import { packPage, parseOffset } from "../context/pages.ts";
import { bestPassage } from "../context/passage.ts";
import type { Truncatable } from "../context/sections.ts";
import type { FindTree } from "../features/projects/code/working-tree.ts";
import { readDirectory } from "../features/projects/identity/directory.ts";
import { describeProjectHits, searchablePartitions } from "../features/projects/notes/searchable.ts";
import type { ProjectMatch } from "../features/projects/results.ts";
import { address } from "../features/projects/tools.ts";
import type { ThreadMatch } from "../features/threads/results.ts";
import { describeThreadHits, searchableThreadPartitions } from "../features/threads/searchable.ts";
import { openThread } from "../features/threads/thread.ts";
import { readQuery } from "../search/query.ts";
import type { Hit } from "../search/search.ts";
import { shortId } from "../storage/log/entry.ts";
import type { Reader, StreamPartitions } from "../storage/log/transaction.ts";
import { Count, Cursor, maxTokens, Name, Query } from "../tool/arguments.ts";
import { defineTool } from "../tool/define.ts";
import type { Context } from "./context.ts";
import { openFamily, searchNotesFirst } from "./corpus.ts";
import { type SearchHit, SearchPage } from "./results.ts";

/** What a hit costs besides its text. */
const HIT_FRAME_TOKENS = 32;
const MIN_PASSAGE_TOKENS = 40;
const MAX_PASSAGE_TOKENS = 300;

const Search = z.object({
  query: Query.describe("Plain words, names or paths."),
  ...address,
  thread_id: Name.optional().meta({ doc: "Search only this thread." }),
  scope: z.enum(["project", "threads", "all"]).optional().describe("project includes its hubs and children.").meta({
    doc: "Where to search. `project` includes its hubs and children, and is the default in a project's folder. Elsewhere it is `all`.",
  }),
  include_history: z.boolean().default(false).describe("Also replaced and dropped notes."),
  limit: Count.default(10).meta({ doc: "The most hits on one page." }),
  cursor: Cursor.optional(),
  max_tokens: maxTokens(2000),
});
type Search = z.output<typeof Search>;

type Match = ProjectMatch | ThreadMatch;

async function describe(reader: Reader, hits: Hit[], findTree: FindTree | undefined): Promise<[Hit, Match][]> {
  const directory = await readDirectory(reader);
  const described: [Hit, Match][] = [];
  for (const stream of new Set(hits.map((hit) => hit.stream))) {
    const own = hits.filter((hit) => hit.stream === stream);
    described.push(
      ...(await (stream.type === "thread"
        ? describeThreadHits(stream, own)
        : describeProjectHits(directory, stream, own, findTree))),
    );
  }
  return described.sort(([a], [b]) => hits.indexOf(a) - hits.indexOf(b));
}

async function answer(
  reader: Reader,
  streams: StreamPartitions[],
  input: Search,
  findTree?: FindTree,
): Promise<SearchPage> {
  const corpus = streams.map(({ stream, partitions }) => ({
    stream,
    partitions: (stream.type === "thread" ? searchableThreadPartitions : searchablePartitions)(
      partitions,
      input.include_history,
    ),
  }));
  const start = parseOffset(input.cursor);
  const limit = Math.min(input.limit, Math.ceil(input.max_tokens / (HIT_FRAME_TOKENS / 2)));
  const { hits, total, weights } = await searchNotesFirst(reader, corpus, readQuery(input.query), start + limit);

  const items: Truncatable<SearchHit>[] = [];
  for (const [hit, { text, ...fields }] of await describe(reader, hits.slice(start), findTree)) {
    let shown: { tokens: number; passage: string } | undefined;
    items.push((tokens): SearchHit => {
      if (shown?.tokens !== tokens) shown = { tokens, passage: bestPassage(text, weights, tokens) };
      const shortened = shown.passage !== text || undefined;
      return { id: shortId(hit.entry.id), text: shown.passage, at: hit.entry.at, ...fields, shortened };
    });
  }
  const fairShare = Math.floor((input.max_tokens - HIT_FRAME_TOKENS) / items.length) - HIT_FRAME_TOKENS;
  const maxTextTokens = Math.min(Math.max(fairShare, MIN_PASSAGE_TOKENS), MAX_PASSAGE_TOKENS);
  return packPage(items, { maxTokens: input.max_tokens, maxTextTokens }, (shown): SearchPage => {
    const omitted = Math.max(0, total - start - shown.length);
    return { hits: shown, omitted, next_cursor: omitted > 0 ? String(start + shown.length) : undefined };
  });
}

export const searchMemory = defineTool({
  name: "search_memory",
  description: "Search everything saved, best match first. By default in this project, its hubs and its children.",
  effect: "read",
  paths: ["path"],
  input: Search,
  output: SearchPage,
  run: (input, { journal, projects }: Context) => {
    const inAll = async (reader: Reader): Promise<SearchPage> =>
      answer(reader, await reader.streams(input.scope === "threads" ? "thread" : undefined), input);
    const { thread_id: threadId, scope = "threads" } = input;
    if (threadId && scope === "threads")
      return journal.read(async (reader) => answer(reader, [await openThread(reader, threadId)], input));
    if (input.scope === "all" || input.scope === "threads") return journal.read(inAll);
    return projects.read(
      input,
      async (reading) => answer(reading.reader, await openFamily(reading), input, reading.findTree),
      input.scope ? undefined : inAll,
    );
  },
});
