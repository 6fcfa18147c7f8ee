import sql from "sql-template-tag";
import type { Transaction } from "../db/database.ts";

/** A claim lapses when its holder has been silent for this long. */
const CLAIM_MS = 30 * 60_000;

export interface Holder {
  holder: string;
  /** That of the caller through whom it acts. */
  account: string;
  /** As others are shown it. */
  name: string;
}

export interface Claim extends Holder {
  stream: string;
  /** The id of one of the task's versions. */
  task: string;
}

const findCutoff = (): number => Date.now() - CLAIM_MS;

/** Who works on which task. It belongs to one store, and is neither exported nor synced. */
export class ClaimTable {
  readonly #tx: Transaction;

  constructor(tx: Transaction) {
    this.#tx = tx;
  }

  /** Those that have not lapsed. */
  list(stream: string): Promise<Claim[]> {
    return this.#tx.all(
      sql`select stream, task, holder, account, name from claims where stream = ${stream} and seen > ${findCutoff()}`,
    );
  }

  async hasAny(holders: string[]): Promise<boolean> {
    const tx = this.#tx;
    const rows = await tx.all(
      sql`select task from claims where holder ${tx.isIn(holders)} and seen > ${findCutoff()} limit 1`,
    );
    return rows.length > 0;
  }

  /** The caller has locked the stream, and has seen that nobody holds the task. */
  take({ stream, task, holder, account, name }: Claim): void {
    this.#tx.send(sql`delete from claims where stream = ${stream} and seen <= ${findCutoff()}`);
    this.#tx.send(sql`
      insert into claims (stream, task, holder, account, name, seen)
      values (${stream}, ${task}, ${holder}, ${account}, ${name}, ${Date.now()})`);
  }

  renew(holders: string[]): void {
    const tx = this.#tx;
    tx.send(sql`update claims set seen = ${Date.now()} where holder ${tx.isIn(holders)} and seen > ${findCutoff()}`);
  }

  release({ stream, task }: Claim): void {
    this.#tx.send(sql`delete from claims where stream = ${stream} and task = ${task}`);
  }
}
