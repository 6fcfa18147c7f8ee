import { BudgetError, explain, InputError, ThroughlineError, UnexpectedError } from "../../lib/errors.ts";
import type { Journal } from "../../storage/log/journal.ts";
import type { CommonFields } from "../../tool/results.ts";
import { countNoticeTokens } from "./budget.ts";

/** Whatever was thrown, as an error that this caller may be shown. A defect is logged on the way. */
export function toCallerError(error: unknown, journal: Journal, notices: CommonFields): ThroughlineError {
  // The tool was given the caller's budget less the notices.
  if (error instanceof BudgetError)
    return new BudgetError(error.subject, error.neededTokens + countNoticeTokens(notices, journal));
  const { behind } = notices;
  if (error instanceof InputError && behind) {
    const otherwise = error.next ? ` Otherwise: ${error.next}` : "";
    return new InputError(error.message, { next: `${behind} If it should be there, try again shortly.${otherwise}` });
  }
  return error instanceof ThroughlineError ? error : new UnexpectedError(explain(error, journal.caller));
}
