import * as z from "zod";
import { packPage, parseOffset } from "../context/pages.ts";
import { bestPassage } from "../context/passage.ts";
import type { Truncatable } from "../context/sections.ts";
import { address } from "../features/projects/arguments.ts";
import { normaliseCitation } from "../features/projects/code/cited-files.ts";
import { createTreeFinder, type FindTree, type WorkingTree } from "../features/projects/code/working-tree.ts";
import { type Directory, readDirectory } from "../features/projects/identity/directory.ts";
import { describeProjectHits } from "../features/projects/notes/searchable.ts";
import { followReplaced } from "../features/projects/notes/successors.ts";
import type { ProjectMatch } from "../features/projects/results.ts";
import type { ThreadMatch } from "../features/threads/results.ts";
import { describeThreadHits } from "../features/threads/searchable.ts";
import { openThread } from "../features/threads/thread.ts";
import { readQuery } from "../search/query.ts";
import type { Hit } from "../search/search.ts";
import type { Meaning } from "../search/signals/closeness.ts";
import { shortId } from "../storage/log/entry.ts";
import type { Reader, StreamPartitions } from "../storage/log/transaction.ts";
import { Count, Cursor, limitedList, maxTokens, Name, Path, Query } from "../tool/arguments.ts";
import { defineTool } from "../tool/define.ts";
import type { Context } from "./context.ts";
import { openFamily, searchNotesFirst } from "./corpus.ts";
import { type SearchHit, SearchPage } from "./results.ts";
import { admitsNote, KINDS, narrow, readFilter } from "./search-filter.ts";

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
  files: limitedList(Path)
    .optional()
    .describe("Files at hand.")
    .meta({ doc: "The files at hand. Notes and commits that cite them, or a folder above them, gain." }),
  kind: z.enum(KINDS).optional().meta({ doc: "Only hits of this kind. `conversation` is any message." }),
  since: Name.optional().describe("A date, or as in 3 days ago.").meta({
    doc: "Only what was written from then on: `2025-03-14`, `March 2025`, `yesterday`, `last week` or `3 days ago`. In UTC, unless a zone is given.",
  }),
  before: Name.optional().meta({ doc: "Only what was written before then. It is read as `since` is." }),
  include_history: z.boolean().default(false).describe("Also replaced and dropped notes."),
  limit: Count.default(10).meta({ doc: "The most hits on one page." }),
  cursor: Cursor.optional(),
  max_tokens: maxTokens(2000),
});
type Search = z.output<typeof Search> & { meaning: Meaning | undefined };

/** How things look from the caller's folder. */
interface View {
  directory?: Directory;
  findTree?: FindTree | undefined;
  tree?: WorkingTree | undefined;
}

type Match = ProjectMatch | ThreadMatch;

async function describe(directory: Directory, hits: Hit[], findTree: FindTree | undefined): Promise<[Hit, Match][]> {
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
  view: View = {},
): Promise<SearchPage> {
  const { findTree, tree, directory = await readDirectory(reader) } = view;
  const filter = readFilter(input);
  const corpus = streams.map((part) => narrow(part, filter, input.include_history));
  const files = input.files?.map((file) => tree?.cite(file) ?? normaliseCitation(file, undefined));
  const query = { ...readQuery(input.query, { files, filter }), meaning: input.meaning };
  const follow = async (former: Hit): Promise<Hit | undefined> => {
    const hit = await followReplaced({ directory, findTree }, former);
    return hit && admitsNote(hit.entry, filter) ? hit : undefined;
  };
  const start = parseOffset(input.cursor);
  const limit = Math.min(input.limit, Math.ceil(input.max_tokens / (HIT_FRAME_TOKENS / 2)));
  const { hits, total, weights } = await searchNotesFirst(reader, { corpus, query, limit: start + limit, follow });

  const items: Truncatable<SearchHit>[] = [];
  for (const [hit, { text, ...fields }] of await describe(directory, hits.slice(start), findTree)) {
    let shown: { tokens: number; passage: string } | undefined;
    items.push((tokens): SearchHit => {
      if (shown?.tokens !== tokens) shown = { tokens, passage: bestPassage(text, weights, tokens) };
      const shortened = shown.passage !== text || undefined;
      return {
        id: shortId(hit.entry.id),
        text: shown.passage,
        at: hit.entry.at,
        ...fields,
        shortened,
        by_meaning: hit.isByMeaning || undefined,
      };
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
  paths: ["path", "files"],
  input: Search,
  output: SearchPage,
  run: async (given, { journal, projects, embeddings }: Context) => {
    const input = { ...given, meaning: await embeddings.interpret(given.query) };
    const inAll = async (reader: Reader, view: View = {}): Promise<SearchPage> =>
      answer(reader, await reader.streams(input.scope === "threads" ? "thread" : undefined), input, view);
    const { thread_id: threadId, scope = "threads" } = input;
    if (threadId && scope === "threads")
      return journal.read(async (reader) => answer(reader, [await openThread(reader, threadId)], input));
    if (input.scope === "threads") return journal.read(inAll);
    if (input.scope === "all") {
      const site = await projects.inspect(input.path);
      if (site.repository?.top)
        return projects.read({ path: input.path }, ({ reader, directory, findTree }) =>
          inAll(reader, { directory, findTree }),
        );
      return journal.read(async (reader) =>
        inAll(reader, { findTree: createTreeFinder(await readDirectory(reader), site) }),
      );
    }
    return projects.read(
      input,
      async (reading) => {
        const { reader, directory, project, findTree } = reading;
        return answer(reader, await openFamily(reading), input, {
          directory,
          findTree,
          tree: input.files && findTree?.(project),
        });
      },
      input.scope ? undefined : inAll,
    );
  },
});
