import type { JobRow, Sql } from "../db/database.ts";

const KEEP_MS = 7 * 24 * 60 * 60 * 1000;

/** One caller's jobs. They are never synced, and are dropped after a week. */
export class JobTable {
  readonly #db: Sql["db"];
  readonly #caller: string;

  constructor({ db }: Sql, caller: string) {
    this.#db = db;
    this.#caller = caller;
  }

  find(id: string): Promise<JobRow | undefined> {
    return this.#db
      .selectFrom("jobs")
      .selectAll()
      .where("id", "=", id)
      .where("caller", "=", this.#caller)
      .executeTakeFirst();
  }

  /** Those that say they are running this very call. Their process may have died. */
  running(call: string): Promise<JobRow[]> {
    const jobs = this.#db.selectFrom("jobs").selectAll().where("call", "=", call);
    return jobs.where("caller", "=", this.#caller).where("state", "=", "running").execute();
  }

  async start(job: Pick<JobRow, "id" | "call" | "stream">): Promise<void> {
    const started = Date.now();
    await this.#db
      .deleteFrom("jobs")
      .where("started", "<", started - KEEP_MS)
      .execute();
    await this.#db
      .insertInto("jobs")
      .values({ ...job, caller: this.#caller, started, state: "running", outcome: null })
      .execute();
  }

  /** False if the job has ended already. */
  async end(id: string, state: Exclude<JobRow["state"], "running">, outcome: unknown): Promise<boolean> {
    const ended = await this.#db
      .updateTable("jobs")
      // Without its call, so that looking for a running duplicate never passes over finished ones.
      .set({ state, outcome: JSON.stringify(outcome), call: null })
      .where("id", "=", id)
      .where("caller", "=", this.#caller)
      .where("state", "=", "running")
      .returning("id")
      .execute();
    return ended.length > 0;
  }
}
