import { explain, InputError, ThroughlineError, UnexpectedError } from "../../lib/errors.ts";
import type { Caller } from "../../storage/log/caller.ts";
import type { CommonFields } from "../../tool/results.ts";

/** Whatever was thrown, as an error that this caller may be shown. A defect is logged on the way. */
export function toCallerError(error: unknown, { isLocal }: Caller, { behind }: CommonFields): ThroughlineError {
  if (error instanceof InputError && behind) {
    const otherwise = error.next ? ` Otherwise: ${error.next}` : "";
    return new InputError(error.message, { next: `${behind} If it should be there, try again shortly.${otherwise}` });
  }
  return error instanceof ThroughlineError ? error : new UnexpectedError(explain(error, { isLocal }));
}
