import { DEFECT_LOG, recordDefect } from "./defects.ts";

/** A failure that someone can fix. Anything else that is thrown is a defect. */
export class ThroughlineError extends Error {
  /** What to do about it: usually the next call to make. */
  readonly next: string | undefined;

  constructor(message: string, options: { next?: string; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.next = options.next;
  }
}

/** The caller can fix it, by changing an argument or a file. */
export class InputError extends ThroughlineError {}

/** Not even the least of an answer fits `max_tokens`. */
export class BudgetError extends InputError {
  readonly subject: string;
  readonly neededTokens: number;

  constructor(subject: string, neededTokens: number) {
    super(`${subject} needs at least ${neededTokens} tokens.`, { next: "Raise max_tokens." });
    this.subject = subject;
    this.neededTokens = neededTokens;
  }
}

/** The user can fix it, by changing a setting. */
export class ConfigError extends ThroughlineError {}

/** The machine's owner can fix it: the store is full, locked, damaged or too new. */
export class StoreError extends ThroughlineError {}

/** Any other failure, once it has been logged and put into words for the caller. */
export class UnexpectedError extends ThroughlineError {}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): unknown {
  return error instanceof Error && "code" in error ? error.code : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export const isSystemError = (error: unknown): error is Error => error instanceof Error && "syscall" in error;

/** Code loads on first use, from files whose names change with each release. */
export const isMissingCode = (error: unknown): boolean => /^(?:ERR_)?MODULE_NOT_FOUND$/.test(String(errorCode(error)));

/** For work that nobody waits for. */
export function logIfDefect(error: unknown): void {
  if (!(error instanceof ThroughlineError || isSystemError(error) || isMissingCode(error))) recordDefect(error);
}

/**
 * The one place where a failure becomes text for a person or a model. It logs a defect, whose message and log only a
 * reader on this machine is shown: they may tell of the disk, or of another caller's text.
 */
export function explain(error: unknown, { isLocal } = { isLocal: false }): string {
  if (error instanceof ThroughlineError) return [error.message, error.next].filter(Boolean).join(" ");
  if (isSystemError(error)) return `${error.message}. Check the path and its permissions.`;
  if (isMissingCode(error))
    return "Throughline's files have changed since it started, as they do in an upgrade. Restart the server. If this comes again, install Throughline anew.";
  const log = recordDefect(error);
  const next = "Call check_environment, and report this if it happens again.";
  if (!isLocal) return `Unexpected error. Its stack is in ${DEFECT_LOG}, in the server's data folder. ${next}`;
  const message = errorMessage(error);
  return `Unexpected error: ${log ? `${log.redact(message)}. Its stack is in ${log.path}` : message}. ${next}`;
}
