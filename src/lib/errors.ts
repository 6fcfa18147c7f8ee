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

/** The user can fix it, by changing a setting. */
export class ConfigError extends ThroughlineError {}

/** The machine's owner can fix it: the store is full, locked, damaged or too new. */
export class StoreError extends ThroughlineError {}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): unknown {
  return error instanceof Error && "code" in error ? error.code : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The one place where a failure becomes text for a person or a model. */
export function explain(error: unknown): string {
  if (error instanceof ThroughlineError) return [error.message, error.next].filter(Boolean).join(" ");
  if (error instanceof Error && "syscall" in error) return `${error.message}. Check the path and its permissions.`;
  return `Unexpected error: ${errorMessage(error)}. Call check_environment, and report this if it happens again.`;
}
