import { packPage, parseOffset } from "../../context/pages.ts";
import { bestPassage } from "../../context/passage.ts";
import { readQuery } from "../../search/query.ts";
import { type Hit, search } from "../../search/search.ts";
import type { Meaning } from "../../search/signals/closeness.ts";
import type { Reader, StreamPartitions } from "../../storage/log/transaction.ts";
import { SETTING } from "./entries.ts";
import type { ListedThread, ThreadList } from "./results.ts";
import { describeThreadHits, searchableThreadPartitions } from "./searchable.ts";
import { loadThreads, locateThread, recentStreams } from "./thread.ts";

const LIST_TOKENS = 8000;
const MAX_ROWS = 400;
const HITS_TO_WEIGH = 1000;
const MATCH_TOKENS = 30;

interface Match extends StreamPartitions {
  score: number;
  best?: Hit;
}

/** A thread is as good as its best turn. Further ones count less and less, so that length alone does not win. */
async function matching(
  reader: Reader,
  streams: StreamPartitions[],
  query: string,
  meaning: Meaning | undefined,
): Promise<{ matches: Match[]; weights: Map<string, number> }> {
  const corpus = streams.map(({ stream, partitions }) => ({
    stream,
    partitions: searchableThreadPartitions(partitions, false),
  }));
  const { hits, weights } = await search(reader, corpus, { ...readQuery(query), meaning }, HITS_TO_WEIGH);
  const hitsByStream = new Map<string, Hit[]>();
  for (const hit of hits)
    hitsByStream.set(hit.stream.id, [...(hitsByStream.get(hit.stream.id) ?? []), hit].slice(0, 4));
  const namedId = await locateThread(reader, query.trim());
  const matches = streams.flatMap((part): Match[] => {
    if (part.stream.id === namedId) return [{ ...part, score: Number.MAX_VALUE }];
    const own = hitsByStream.get(part.stream.id) ?? [];
    const score = own.reduce(
      (sum, hit, index) => sum + hit.score * (hit.entry.kind === SETTING ? 1.5 : 0.3 ** index),
      0,
    );
    return own[0] ? [{ ...part, score, best: own[0] }] : [];
  });
  return { matches: matches.sort((a, b) => b.score - a.score), weights };
}

export async function listThreads(
  reader: Reader,
  { limit, query, cursor }: { limit: number; query?: string | undefined; cursor?: string | undefined },
  meaning?: Meaning,
): Promise<ThreadList> {
  const recent = await recentStreams(reader);
  const found = query ? await matching(reader, recent, query, meaning) : undefined;
  const all = found?.matches ?? recent;
  const start = parseOffset(cursor);
  const rows: (() => ListedThread)[] = [];
  for (const thread of await loadThreads(all.slice(start, start + Math.min(limit, MAX_ROWS)))) {
    const best = found?.matches.find(({ stream }) => stream === thread.stream)?.best;
    const hit = best && (await describeThreadHits(thread.stream, [best])).get(best);
    const row: ListedThread = {
      thread_id: thread.id,
      title: await thread.title(),
      turns: thread.turns,
      ...thread.origin,
      updatedAt: thread.stream.updatedAt,
      match: hit &&
        found && {
          turn: hit.turn,
          text: bestPassage(hit.text, found.weights, MATCH_TOKENS),
          by_meaning: best?.isByMeaning || undefined,
        },
    };
    rows.push(() => row);
  }
  return packPage(rows, { maxTokens: LIST_TOKENS }, (threads): ThreadList => {
    const omitted = all.length - start - threads.length;
    return omitted > 0 ? { threads, omitted, next_cursor: String(start + threads.length) } : { threads };
  });
}
