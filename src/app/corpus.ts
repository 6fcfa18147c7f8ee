import { openProject, type Reading } from "../features/projects/projects.ts";
import { isUserProject, openUserStreams } from "../features/projects/user.ts";
import type { Query } from "../search/query.ts";
import { type Found, type Hit, search } from "../search/search.ts";
import { tokenize } from "../search/terms.ts";
import type { Stream } from "../storage/log/stream.ts";
import type { Reader, StreamPartitions } from "../storage/log/transaction.ts";
import { HISTORY } from "../storage/projections/projection.ts";

const LEADING_NOTES = 3;
/** A note is on the same matter as a record if it holds this much of what the record holds of the query. */
const SAME_MATTER = 0.5;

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

/** The summed rarity of the query's terms that a hit holds. */
export function measureCoverage({ stream, entry }: Hit, weights: Found["weights"]): number {
  return [...new Set(tokenize(stream.extractText(entry)))].reduce((sum, term) => sum + (weights.get(term) ?? 0), 0);
}

/** As `search`, but the best notes on the same matter come before any conversation or commit, however well that scores. */
export async function searchNotesFirst(
  reader: Reader,
  corpus: StreamPartitions[],
  query: Query,
  limit: number,
): Promise<Found> {
  const found = await search(reader, corpus, query, Math.max(limit, LEADING_NOTES));
  const record = found.hits.slice(0, LEADING_NOTES).find(({ stream }) => holdsRecords(stream));
  if (!record) return { ...found, hits: found.hits.slice(0, limit) };
  const notes = corpus.filter(({ stream }) => stream.type === "project" && !holdsRecords(stream));
  const current = notes.map((part) => ({
    ...part,
    partitions: part.partitions.filter(({ name }) => name !== HISTORY),
  }));
  const enough = SAME_MATTER * measureCoverage(record, found.weights);
  const leading = (await search(reader, current, query, LEADING_NOTES)).hits.filter(
    (hit) => measureCoverage(hit, found.weights) >= enough,
  );
  const others = found.hits.filter(({ entry }) => !leading.some((hit) => hit.entry.id === entry.id));
  return { ...found, hits: [...leading, ...others].slice(0, limit) };
}
