import { ConfigError } from "../lib/errors.ts";
import { randomId } from "../storage/log/entry.ts";
import type { Journal } from "../storage/log/journal.ts";
import { keepLease } from "../storage/state/lease-renewal.ts";
import { nameReservationLease, type UsageTotal } from "../storage/state/usage.ts";
import { bookkeepPersistently } from "./persistence.ts";

/** A real tokenizer may count more than our estimate. */
const INPUT_MARGIN = 1.25;
const MIN_OUTPUT_TOKENS = 256;

export interface Spend {
  model: string;
  job: string;
  inputTokens: number;
  maxOutputTokens: number;
}

export interface Reservation {
  /** Less than was asked for, where the day's limit is near. */
  maxOutputTokens: number;
  settle(input: number, output: number): Promise<void>;
}

/** Days are UTC, so that every process and machine agrees on them. */
export function toUtcDay(time = Date.now()): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function sumUsage(totals: UsageTotal[]): { calls: number; tokens: number; reserved: number } {
  const sum = (of: (total: UsageTotal) => number): number => totals.reduce((all, total) => all + of(total), 0);
  return {
    calls: sum(({ calls }) => calls),
    tokens: sum(({ input_tokens, output_tokens }) => input_tokens + output_tokens),
    reserved: sum(({ reserved_tokens }) => reserved_tokens),
  };
}

/** Reserves the worst case first: parallel calls would otherwise all see the same balance. */
export async function reserve(journal: Journal, dailyLimit: number | undefined, spend: Spend): Promise<Reservation> {
  const { model, job } = spend;
  const row = {
    day: toUtcDay(),
    id: `${Date.now()} ${randomId()}`,
    model,
    job,
    caller: journal.caller.account,
    input: 0,
    output: 0,
    reserved: 0,
  };
  const lease = nameReservationLease(row.id);
  // The reply has been paid for, so a store that fails here must not cost the caller it.
  const settle: Reservation["settle"] = (input, output) =>
    bookkeepPersistently(journal, async ({ usage, leases }) => {
      await usage.record({ ...row, input, output });
      await leases.release(lease);
    });
  const { account, dailyTokens } = journal.caller;
  const limits = [
    { limit: dailyLimit, whose: "The", of: undefined, remedy: "Raise THROUGHLINE_DAILY_TOKEN_LIMIT" },
    { limit: dailyTokens, whose: "This token's", of: account, remedy: "Ask for a token with a higher --daily-tokens" },
  ];
  if (limits.every(({ limit }) => limit === undefined)) return { maxOutputTokens: spend.maxOutputTokens, settle };

  const granted = await journal.bookkeep(async ({ usage, leases }) => {
    const input = Math.ceil(spend.inputTokens * INPUT_MARGIN);
    let { maxOutputTokens } = spend;
    for (const { limit, whose, of, remedy } of limits) {
      if (limit === undefined) continue;
      const { tokens, reserved } = sumUsage(await usage.totals(row.day, of));
      maxOutputTokens = Math.min(maxOutputTokens, Math.floor(limit - tokens - reserved - input));
      if (maxOutputTokens >= Math.min(MIN_OUTPUT_TOKENS, spend.maxOutputTokens)) continue;
      const held = reserved > 0 ? `, ${reserved} are held for calls under way` : "";
      throw new ConfigError(
        `${whose} daily limit of ${limit} tokens leaves too little: ${tokens} are spent${held}, and this call needs ${input + MIN_OUTPUT_TOKENS}.`,
        { next: `${remedy}, or wait for midnight UTC.` },
      );
    }
    await usage.record({ ...row, reserved: input + maxOutputTokens });
    await leases.take(lease);
    return maxOutputTokens;
  });
  const stopRenewing = keepLease(journal, lease);
  return { maxOutputTokens: granted, settle: (input, output) => settle(input, output).finally(stopRenewing) };
}
