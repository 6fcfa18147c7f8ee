import { setTimeout as sleep } from "node:timers/promises";
import { inBatches, parseObject, type Sized } from "../../../lib/importing.ts";
import { readBody } from "../../../storage/log/body.ts";
import { type Draft, derivedId, randomId } from "../../../storage/log/entry.ts";
import type { Journal } from "../../../storage/log/journal.ts";
import type { WritableStream } from "../../../storage/log/writable-stream.ts";
import type { Masker } from "../../../tool/masking/masker.ts";
import { annexStreamId, editAnnex, openAnnex } from "../annexes.ts";
import { readDirectory } from "../identity/directory.ts";
import { locateSite, type Site } from "../identity/locate.ts";
import { readShallowBoundary } from "../identity/repository.ts";
import type { Projects } from "../projects.ts";
import { Checkpoint, type Clone, compareWithCheckpoint, compareWithClaims } from "./changes.ts";
import { claimCommits, countClaims, readClaims, releaseCommits } from "./claims.ts";
import type { Claim } from "./entries.ts";
import { countReachable, listTips, readCommits } from "./history.ts";
import { draftCommit } from "./message.ts";

const COMMITS_PER_STEP = 1000;
const PAUSE_MS = 6;

export interface CommitJob {
  masker: Masker;
  /** At most so many of the newest are added. A later run without a limit adds the rest. */
  limit?: number;
  onProgress?(done: number, total: number): void;
}

export interface CommitCounts {
  added: number;
  removed: number;
  unchanged: number;
}

/** One run's place in the store. */
interface Run {
  journal: Journal;
  project: string;
  clone: string;
  /** The cursor as this run last saw or left it. */
  cursor: string | undefined;
  /** Another run has written since this one began, perhaps from other tips. */
  isContended?: boolean;
}

const cursorSource = ({ project, clone }: Pick<Run, "project" | "clone">): string =>
  derivedId("commits", project, clone);

function inSteps(hashes: string[]): string[][] {
  return Array.from({ length: Math.ceil(hashes.length / COMMITS_PER_STEP) }, (_, step) =>
    hashes.slice(step * COMMITS_PER_STEP, (step + 1) * COMMITS_PER_STEP),
  );
}

/**
 * One transaction. Unless it is the last of an undisturbed run, it leaves a cursor that is no checkpoint, so that after
 * a kill or a race the next run compares every claim.
 */
async function writeBatch(
  run: Run,
  work: (stream: WritableStream) => Promise<number>,
  reached?: Omit<Checkpoint, "claims">,
): Promise<number> {
  const { count, ...state } = await run.journal.write(
    async (writer) => {
      // A project that was forgotten meanwhile must stay empty.
      if (!(await readDirectory(writer)).findByStream(run.project)) return { count: 0 };
      const isContended = run.isContended || (await writer.cursors.find(cursorSource(run))) !== run.cursor;
      const stream = await editAnnex(writer, run.project, "commits");
      const count = await work(stream);
      const claims = countClaims({ stream, partitions: stream.partitions() }, run.clone);
      const cursor = reached && !isContended ? JSON.stringify({ ...reached, claims }) : randomId();
      writer.cursors.save(cursorSource(run), cursor);
      return { count, cursor, isContended };
    },
    [annexStreamId(run.project, "commits")],
  );
  Object.assign(run, state);
  return count;
}

async function* draftCommits(
  { top, boundary }: Clone,
  clone: string,
  hashes: string[],
  masker: Masker,
): AsyncGenerator<{ claim: Claim; commit: Draft } & Sized> {
  for (const step of inSteps(hashes)) {
    for (const logged of await readCommits(top, step)) {
      const isShallow = boundary.includes(logged.hash);
      const commit = await draftCommit(logged, isShallow, masker);
      const claim = { clone, hash: logged.hash, shallow: isShallow || undefined };
      yield { claim, commit, chars: JSON.stringify(commit.body).length };
    }
  }
}

/** How many commits a full index of the site's repository would hold. */
export async function countCommits({ repository }: Site): Promise<number> {
  return repository?.top ? countReachable(repository.top) : 0;
}

/** Brings the index up to date with the site's clone, if that has a project. Throws an `InputError` if git fails. */
export async function indexCommits({ journal }: Projects, site: Site, job: CommitJob): Promise<CommitCounts> {
  const { masker, limit = Number.POSITIVE_INFINITY, onProgress } = job;
  const counts = { added: 0, removed: 0, unchanged: 0 };
  const [top, clone] = [site.repository?.top, site.repository?.location.checkout];
  if (!top || !clone) return counts;
  const found = await journal.read(async (reader) => {
    const located = locateSite(await readDirectory(reader), site, false);
    if (!located?.exists) return undefined;
    const project = located.project.streamId;
    const cursor = await reader.cursors.find(cursorSource({ project, clone }));
    return { project, cursor, claims: countClaims(await openAnnex(reader, project, "commits"), clone) };
  });
  if (!found) return counts;

  const run: Run = { journal, project: found.project, clone, cursor: found.cursor };
  const here: Clone = { top, tips: await listTips(top), boundary: readShallowBoundary(top) };
  const saved = readBody(Checkpoint, parseObject(found.cursor ?? ""));
  const last = saved?.claims === found.claims ? saved : undefined;
  const readAllClaims = () =>
    journal.read(async (reader) => readClaims(await openAnnex(reader, run.project, "commits"), clone));
  const { gained, lost, isComplete } =
    (last && (await compareWithCheckpoint(here, last, limit))) ??
    (await compareWithClaims(here, await readAllClaims(), limit));
  const reached = { tips: here.tips, boundary: here.boundary, isComplete };
  if (JSON.stringify({ ...reached, claims: found.claims }) === found.cursor && gained.length + lost.length === 0)
    return { ...counts, unchanged: found.claims };

  for (const [index, step] of inSteps(lost).entries()) {
    if (index > 0) await sleep(PAUSE_MS);
    counts.removed += await writeBatch(run, (stream) => releaseCommits(stream, clone, step));
  }
  let done = 0;
  for await (const batch of inBatches(draftCommits(here, clone, gained, masker))) {
    done += batch.length;
    const isLast = done === gained.length;
    counts.added += await writeBatch(run, (stream) => claimCommits(stream, batch), isLast ? reached : undefined);
    onProgress?.(done, gained.length);
  }
  if (gained.length === 0) await writeBatch(run, async () => 0, reached);
  const claims = await journal.read(async (reader) =>
    countClaims(await openAnnex(reader, run.project, "commits"), clone),
  );
  return { ...counts, unchanged: Math.max(0, claims - counts.added) };
}
