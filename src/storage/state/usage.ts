import { sql as raw } from "kysely";
import type { Sql, UsageRow } from "../db/database.ts";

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

/** What a process had reserved when it died is free again after this. */
const RESERVATION_MS = 30 * 60_000;

const sum = (column: keyof UsageRow) => raw<number>`cast(sum(${raw.ref(column)}) as bigint)`;

/** One row for each request to a model. Never synced. */
export class UsageTable {
  readonly #db: Sql["db"];

  constructor({ db }: Sql) {
    this.#db = db;
  }

  async record(row: UsageRow): Promise<void> {
    await this.#db
      .insertInto("usage")
      .values(row)
      .onConflict((conflict) => conflict.columns(["day", "id"]).doUpdateSet(row))
      .execute();
  }

  /** From a day on, for everyone or for one caller. */
  totals(since: string, caller?: string): Promise<UsageTotal[]> {
    return this.#db
      .selectFrom("usage")
      .select(["day", "model", "job", raw<number>`count(*)`.as("calls")])
      .select([
        sum("input").as("input_tokens"),
        sum("output").as("output_tokens"),
        raw<number>`cast(sum(case when id > ${String(Date.now() - RESERVATION_MS)} then reserved else 0 end) as bigint)`.as(
          "reserved_tokens",
        ),
      ])
      .where("day", ">=", since)
      .$call((query) => (caller ? query.where("caller", "=", caller) : query))
      .groupBy(["day", "model", "job"])
      .orderBy("day", "desc")
      .orderBy("model")
      .orderBy("job")
      .execute();
  }
}
