import sql from "sql-template-tag";
import type { Transaction } from "../db/database.ts";
import { Leases } from "./leases.ts";

export interface UsageRow {
  day: string;
  id: string;
  model: string;
  job: string;
  caller: string;
  input: number;
  output: number;
  reserved: number;
}

export interface UsageTotal {
  day: string;
  model: string;
  job: string;
  calls: number;
  input_tokens: number;
  output_tokens: number;
  /** Held for calls that may be under way. */
  reserved_tokens: number;
}

/** A reservation counts while this lease is held, so what a process had reserved is free again when it dies. */
export const nameReservationLease = (id: string): string => `usage ${id}`;

/** One row for each request to a model. Never synced. */
export class UsageTable {
  readonly #tx: Transaction;

  constructor(tx: Transaction) {
    this.#tx = tx;
  }

  async record({ day, id, model, job, caller, input, output, reserved }: UsageRow): Promise<void> {
    await this.#tx.all(sql`
      insert into usage (day, id, model, job, caller, input, output, reserved)
      values (${day}, ${id}, ${model}, ${job}, ${caller}, ${input}, ${output}, ${reserved})
      on conflict (day, id) do update set input = excluded.input, output = excluded.output, reserved = excluded.reserved`);
  }

  /** From a day on, for everyone or for one caller. */
  async totals(since: string, caller?: string): Promise<UsageTotal[]> {
    const held = await new Leases(this.#tx).listHeld(nameReservationLease(""));
    return this.#tx.all(sql`
      select day, model, job, count(*) as calls,
        cast(sum(input) as bigint) as input_tokens,
        cast(sum(output) as bigint) as output_tokens,
        cast(sum(case when id ${this.#tx.isIn(held)} then reserved else 0 end) as bigint) as reserved_tokens
      from usage where day >= ${since} ${caller ? sql`and caller = ${caller}` : sql``}
      group by day, model, job order by day desc, model, job`);
  }
}
