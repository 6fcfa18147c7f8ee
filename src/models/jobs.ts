import { explain, InputError, logIfDefect, ThroughlineError } from "../lib/errors.ts";
import { derivedId, randomId, shortId } from "../storage/log/entry.ts";
import type { Journal } from "../storage/log/journal.ts";
import type { Reader, Writer } from "../storage/log/transaction.ts";
import type { JobRow } from "../storage/state/jobs.ts";
import { keepLease } from "../storage/state/lease-renewal.ts";
import type { Answer, Call } from "../tool/define.ts";
import type { Background } from "./background.ts";
import { bookkeepPersistently } from "./persistence.ts";
import type { CancelledJob, Running } from "./results.ts";

const POLL_MS = 200;
const PROGRESS_MS = 1000;

export interface Job<Result extends Answer = Answer> {
  signal: AbortSignal;
  onProgress(message: string): void;
  /**
   * Stores the work and ends the job in one transaction, so that a job that did not end has stored nothing. If the
   * store fails, the job ends with `unsaved` and the reason: the reply has been paid for.
   */
  commit(store: (writer: Writer) => Promise<Result>, unsaved: Result, streams?: string[]): Promise<Result>;
}

export interface JobRequest<Result extends Answer> {
  /** Equal for calls that are the same. The second then joins the first. */
  identity: unknown[];
  /** The stream whose text the result may hold. `forget` there erases the job. */
  stream?: string | undefined;
  waitSeconds: number;
  work(job: Job<Result>): Promise<Result>;
}

const nameLease = (id: string): string => `job ${id}`;

/** What this process knows of the jobs that it runs, whichever caller started them. */
const local = new Map<string, { cancel: AbortController; progress: string }>();

type Ending = { state: "done"; outcome: Answer } | { state: "failed"; outcome: string };

/** Endings that the store has not yet taken, as when the disk is full. */
const unrecorded = new Map<string, Ending & { account: string }>();

const isAlive = async (id: string, leases: Writer["leases"]): Promise<boolean> =>
  !unrecorded.has(id) && leases.isHeld(nameLease(id));

const REVOKED = "The token was revoked, so its job has been stopped.";

async function refuseRevoked({ tokens, caller }: Reader): Promise<void> {
  if (await tokens.isRevoked(caller.account)) throw new InputError(REVOKED);
}

/** Another process may have cancelled the job, or revoked its token. */
async function shouldStop(journal: Journal, id: string): Promise<boolean> {
  const { isRunning, isRevoked } = await journal.read(async ({ jobs, tokens, caller }) => ({
    isRunning: (await jobs.find(id))?.state === "running",
    isRevoked: await tokens.isRevoked(caller.account),
  }));
  // It stops even if the store cannot take the reason.
  if (isRunning && isRevoked)
    await journal.bookkeep(({ jobs }) => jobs.end(id, "cancelled", REVOKED)).catch(logIfDefect);
  return !isRunning || isRevoked;
}

/** Other processes see the job as running until its end is recorded. */
function recordEnding(journal: Journal, id: string, ending: Ending): Promise<void> {
  unrecorded.set(id, { ...ending, account: journal.caller.account });
  const record = async ({ jobs, leases }: Reader): Promise<void> => {
    await jobs.end(id, ending.state, ending.outcome);
    await leases.release(nameLease(id));
  };
  return bookkeepPersistently(journal, record, () => unrecorded.delete(id));
}

/** Work that may outlast a host's timeout. Any process on the store can join, collect or cancel it. */
export class Jobs {
  readonly #journal: Journal;
  readonly #background: Background;

  constructor(journal: Journal, background: Background) {
    this.#journal = journal;
    this.#background = background;
  }

  async run<Result extends Answer>(request: JobRequest<Result>, call: Call): Promise<Result | Running> {
    const { identity, stream, waitSeconds, work } = request;
    const fresh = { id: shortId(randomId()), call: derivedId(...identity), stream: stream ?? null };
    const id = await this.#journal.bookkeep(async (reader) => {
      const { jobs, leases } = reader;
      await refuseRevoked(reader);
      for (const duplicate of await jobs.running(fresh.call))
        if (await isAlive(duplicate.id, leases)) return duplicate.id;
      await jobs.start(fresh);
      await leases.take(nameLease(fresh.id));
      return fresh.id;
    });
    if (id === fresh.id) this.#background.start(nameLease(id), (closing) => this.#perform(id, work, closing));
    return this.collect<Result>(id, waitSeconds, call);
  }

  /** The job's result, or `running` if it has none within the wait. */
  async collect<Result extends Answer>(id: string, waitSeconds: number, call: Call): Promise<Result | Running> {
    const deadline = call.waitsForJobs ? Number.POSITIVE_INFINITY : Date.now() + waitSeconds * 1000;
    let reportAt = Date.now();
    for (let task = this.#background.task(nameLease(id)); ; task = this.#background.task(nameLease(id))) {
      if (task) await pause(Math.min(POLL_MS, deadline - Date.now()), task);
      const job = await this.#find(id).catch((error: unknown) => {
        // A store that fails meanwhile does not stop this process's own job.
        if (!task || error instanceof InputError) throw error;
        return { state: "running" as const, outcome: null };
      });
      if (job.state === "done") return JSON.parse(job.outcome ?? "{}");
      if (job.state !== "running") throw new ThroughlineError(JSON.parse(job.outcome ?? '""'));
      const progress = local.get(id)?.progress;
      if (Date.now() >= deadline || call.signal.aborted || this.#background.signal.aborted) {
        return { status: "running", job_id: id, progress, next: `Call get_job with job_id ${id}.` } satisfies Running;
      }
      if (Date.now() >= reportAt) {
        call.progress(progress ?? "Working");
        reportAt = Date.now() + PROGRESS_MS;
      }
      if (!task) await pause(Math.min(POLL_MS, deadline - Date.now()));
    }
  }

  async cancel(id: string): Promise<CancelledJob> {
    await this.#find(id);
    await this.#journal.write(({ jobs }) =>
      jobs.end(id, "cancelled", `Job ${id} was cancelled. Send the call again to start anew.`),
    );
    local.get(id)?.cancel.abort();
    await this.#background.task(nameLease(id));
    return { job_id: id, status: (await this.#find(id)).state };
  }

  async #find(id: string): Promise<Pick<JobRow, "state" | "outcome">> {
    const ending = this.#background.task(nameLease(id)) ? undefined : unrecorded.get(id);
    if (ending?.account === this.#journal.caller.account) return { ...ending, outcome: JSON.stringify(ending.outcome) };
    const job = await this.#journal.read(async ({ jobs, leases }) => {
      const found = await jobs.find(id);
      if (found?.state !== "running" || (await leases.isHeld(nameLease(id)))) return found;
      const death = `The process that ran job ${id} died before it finished. Send the call again.`;
      return { ...found, state: "failed" as const, outcome: JSON.stringify(death) };
    });
    if (job) return job;
    throw new InputError(`There is no job "${id}".`, { next: "Jobs are kept for a week. Send the call again." });
  }

  async #perform<Result extends Answer>(
    id: string,
    work: JobRequest<Result>["work"],
    closing: AbortSignal,
  ): Promise<void> {
    const journal = this.#journal;
    const state = { cancel: new AbortController(), progress: "Asking the model" };
    local.set(id, state);
    const stopRenewing = keepLease(journal, nameLease(id));
    const watch = setInterval(async () => {
      if (await shouldStop(journal, id).catch(() => false)) state.cancel.abort();
    }, POLL_MS);

    let isEnded = false;
    const end = async (
      store: (writer: Writer) => Promise<Result>,
      streams: string[] | undefined,
      otherwise: (error: unknown) => Result,
    ): Promise<Result> => {
      const storeAndEnd = async (writer: Writer): Promise<Result> => {
        await refuseRevoked(writer);
        const stored = await store(writer);
        if (!(await writer.jobs.end(id, "done", stored))) throw new InputError(`Job ${id} was cancelled.`);
        await writer.leases.release(nameLease(id));
        return stored;
      };
      const answer = await journal.write(storeAndEnd, streams).catch(async (error: unknown) => {
        if (error instanceof InputError) throw error;
        const outcome = otherwise(error);
        await recordEnding(journal, id, { state: "done", outcome });
        return outcome;
      });
      isEnded = true;
      return answer;
    };
    const commit: Job<Result>["commit"] = (store, unsaved, streams) =>
      end(store, streams, (error) => ({
        ...unsaved,
        saved: false,
        note: `This was not saved. ${explain(error, journal.caller)}`,
      }));
    try {
      const onProgress = (message: string): void => void Object.assign(state, { progress: message });
      const answer = await work({ signal: AbortSignal.any([closing, state.cancel.signal]), onProgress, commit });
      if (!isEnded)
        await end(
          async () => answer,
          [],
          () => answer,
        );
    } catch (error) {
      const outcome = closing.aborted
        ? `The process that ran job ${id} was stopped, and the job died with it. Send the call again.`
        : explain(error, journal.caller);
      await recordEnding(journal, id, { state: "failed", outcome });
    } finally {
      clearInterval(watch);
      stopRenewing();
      local.delete(id);
    }
  }
}

/** Waits for a time, or until something has happened, and leaves no timer behind. */
function pause(ms: number, until?: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, Math.max(0, ms));
    void until?.then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}
