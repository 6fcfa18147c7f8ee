import { openProject, type Reading } from "../features/projects/projects.ts";
import { isUserProject, openUserStreams } from "../features/projects/user.ts";
import { measureCoverage } from "../search/coverage.ts";
import type { CorpusPart, Source } from "../search/matches.ts";
import type { Query } from "../search/query.ts";
import { type Found, type Hit, Search } from "../search/search.ts";
import { WEIGHTS, type Weights } from "../search/weights.ts";
import type { Stream } from "../storage/log/stream.ts";
import type { Reader, StreamPartitions } from "../storage/log/transaction.ts";

const LEADING_NOTES = 3;
/** A note is on the same matter as a record if it holds this much of what the record holds of the query. */
const SAME_MATTER = 0.5;
const FOLLOWED_NOTES = 20;
/** The words that led to a successor are not its own. */
const INHERITED_SHARE = 0.8;

/** A project, its hubs and its children, each with its commits, its private memos and its conversations. */
export async function openFamily(
  { reader, directory, project }: Reading,
  maxThreads?: number,
): Promise<StreamPartitions[]> {
  const parts = directory
    .listFamily(project)
    .flatMap((member) => [
      openProject(reader, member).then((own) => (own ? [own] : [])),
      reader.placedIn(member.streamId, "project"),
      reader.placedIn(member.streamId, "thread", maxThreads),
    ]);
  if (!isUserProject(project, reader.caller)) parts.push(openUserStreams(reader));
  return (await Promise.all(parts)).flat();
}

/** A conversation or a commit tells what was once said. */
const holdsRecords = ({ parent, type, visibility }: Stream): boolean =>
  type === "thread" ? parent !== undefined || visibility === "private" : visibility === "derived";

export interface CorpusSearch {
  corpus: CorpusPart[];
  query: Query;
  limit: number;
  /** What is to be found in place of a former note, if anything. */
  follow(former: Hit): Promise<Hit | undefined>;
  weights?: Weights | undefined;
}

const withoutRepeats = (hits: Hit[]): Hit[] => {
  const seen = new Set<string>();
  return hits.filter(({ stream, entry }) => !seen.has(stream.id + entry.id) && seen.add(stream.id + entry.id));
};

const mergeHits = (found: Hit[], led: Hit[]): Hit[] =>
  led.length === 0 ? found : withoutRepeats([...found, ...led].sort((a, b) => b.score - a.score));

/** What the best former notes lead to, less any successor that says as much of the query by itself. */
async function findLed(search: Search, follow: CorpusSearch["follow"]): Promise<Hit[]> {
  const { hits, weights } = await search.best(FOLLOWED_NOTES, ({ role }) => role === "former");
  const led: Hit[] = [];
  for (const former of hits) {
    const hit = await follow(former);
    if (hit && !hit.predecessor) led.push(hit);
    else if (hit && measureCoverage(hit, weights) < measureCoverage(former, weights))
      led.push({ ...hit, score: hit.score * INHERITED_SHARE });
  }
  return withoutRepeats(led);
}

/** The version of a hit whose words matched. */
export const toMatched = (hit: Hit): Hit => (hit.predecessor ? { ...hit, entry: hit.predecessor } : hit);

const holdsCurrentNotes = ({ stream, role }: Source): boolean =>
  role === "current" && stream.type === "project" && !holdsRecords(stream);

/**
 * As `search`, but a replaced note's words find its successor, and the best notes on the same matter come before any
 * conversation or commit, however well that scores.
 */
export async function searchNotesFirst(
  reader: Reader,
  { corpus, query, limit, follow, weights: signals = WEIGHTS }: CorpusSearch,
): Promise<Found & { rarities: Map<string, number> }> {
  const search = await Search.open(reader, corpus, query, signals);
  const { hits: own, total, weights } = await search.best(Math.max(limit, LEADING_NOTES));
  const led = await findLed(search, follow);
  const uncounted = led.filter((hit) => !hit.predecessor || !search.holdsAnyTerm(hit));
  const found = { total: total + uncounted.length, weights, rarities: search.ranking.rarities };
  const hits = mergeHits(own, led);
  const record = hits.slice(0, LEADING_NOTES).find(({ stream }) => holdsRecords(stream));
  if (!record) return { ...found, hits: hits.slice(0, limit) };
  const enough = SAME_MATTER * measureCoverage(record, weights);
  const leading = mergeHits((await search.best(LEADING_NOTES, holdsCurrentNotes)).hits, led)
    .slice(0, LEADING_NOTES)
    .filter((hit) =>
      hit.isByMeaning ? hit.score >= SAME_MATTER * record.score : measureCoverage(toMatched(hit), weights) >= enough,
    );
  return { ...found, hits: withoutRepeats([...leading, ...hits]).slice(0, limit) };
}
