import sql from "sql-template-tag";
import type { Transaction } from "../db/database.ts";

const KEEP_MS = 7 * 24 * 60 * 60 * 1000;

export interface JobRow {
  id: string;
  caller: string;
  /** A hash of the call, while it runs. */
  call: string | null;
  stream: string | null;
  started: number;
  state: "running" | "done" | "failed" | "cancelled";
  /** JSON: the answer, or the text of the failure. */
  outcome: string | null;
}

/** One caller's jobs. They are never synced, and are dropped after a week. */
export class JobTable {
  readonly #tx: Transaction;
  readonly #caller: string;

  constructor(tx: Transaction, caller: string) {
    this.#tx = tx;
    this.#caller = caller;
  }

  async find(id: string): Promise<JobRow | undefined> {
    return (await this.#tx.all<JobRow>(sql`select * from jobs where id = ${id} and caller = ${this.#caller}`))[0];
  }

  /** Those that say they are running this very call. Their process may have died. */
  running(call: string): Promise<JobRow[]> {
    return this.#tx.all(
      sql`select * from jobs where call = ${call} and caller = ${this.#caller} and state = 'running'`,
    );
  }

  async start({ id, call, stream }: Pick<JobRow, "id" | "call" | "stream">): Promise<void> {
    const started = Date.now();
    this.#tx.send(sql`delete from jobs where started < ${started - KEEP_MS}`);
    await this.#tx.all(sql`
      insert into jobs (id, caller, call, stream, started, state) values (${id}, ${this.#caller}, ${call}, ${stream}, ${started}, 'running')`);
  }

  /** False if the job has ended already. */
  async end(id: string, state: Exclude<JobRow["state"], "running">, outcome: unknown): Promise<boolean> {
    // Without its call, so that looking for a running duplicate never passes over finished ones.
    const ended = await this.#tx.all(sql`
      update jobs set state = ${state}, outcome = ${JSON.stringify(outcome)}, call = null
      where id = ${id} and caller = ${this.#caller} and state = 'running' returning id`);
    return ended.length > 0;
  }
}
