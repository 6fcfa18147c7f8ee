export type FailureKind =
  /** A rate limit, a server error or a lost connection: the same request may soon work. */
  | "transient"
  | "overloaded"
  | "silent"
  /** Retired, unknown, out of credit or refused the key: nothing will work for a while. */
  | "unavailable"
  | "cut"
  | "empty"
  | "refused"
  | "rejected"
  | "too_long"
  | "output_too_long"
  /** Its thinking filled the output limit. */
  | "only_thinking"
  | "no_images"
  | "no_tools";

export interface Failure {
  kind: FailureKind;
  reason: string;
  retryAfterMs?: number | undefined;
  /** What had arrived before it failed. */
  text?: string | undefined;
  /** Output has been paid for, and a retry would pay for it again. */
  isBilled?: boolean;
}

/** A provider's error, as much of it as there is. A lost connection has no status. */
export interface ProviderError {
  status: number | undefined;
  message: string;
  body: string;
  headers: Record<string, string>;
}

// Providers give all of these as plain 400s or 429s, and only their wording tells them apart.
const OUT_OF_CREDIT =
  /credit balance|insufficient[_ ](?:quota|balance|credits|funds)|PerDay|spend(?:ing)?[_ ](?:cap|limit)|(?:usage|hard)[_ ]limit|budget[_ ](?:has been )?exceeded/i;
const TOO_LONG =
  /prompt is too long|maximum prompt length|token count.*exceeds|context[_ ](?:window|length|size)|request[_ ]too[_ ]large|input is too long/i;
const OUTPUT_TOO_LONG = /max_?(?:completion_|output_?)?tokens|in the completion/i;
const NAMES_OUTPUT_LIMIT = /max_\w*tokens`? must be (?:less than or equal to|at most)/i;
const BAD_IMAGE = /unsupported image|invalid image|not process image|image (?:size|dimensions|format)/i;
const NO_TOOLS = /\btool|function[_ ]call/i;
const NO_IMAGES =
  /(?:image|vision|multi-?modal).*(?:support|accept|allow)|(?:support|accept|unknown variant|not an?\b).*(?:image|vision|multi-?modal)|content.? must be a string/i;
const UNUSABLE =
  /api[_ ]key|model.*(?:not[_ ]found|not exist|retired|deprecated|decommissioned|no longer)|(?:unknown|invalid) model/i;

function readRetryAfterMs({ headers, body }: ProviderError): number | undefined {
  const given = headers["retry-after"] ?? body.match(/"retryDelay":\s*"([\d.]+)s"/)?.[1];
  if (given === undefined) return undefined;
  const ms = Number.isNaN(Number(given)) ? Date.parse(given) - Date.now() : Number(given) * 1000;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

function classifyError({ status, message, body }: ProviderError): FailureKind {
  const words = `${message} ${body}`;
  if (status === 402 && /can only afford|fewer max_tokens/i.test(words)) return "output_too_long";
  if (status === 402 || OUT_OF_CREDIT.test(words)) return "unavailable";
  if (status === 529 || status === 503 || /overloaded/i.test(words)) return "overloaded";
  if (status === 429 && /request too large/i.test(words)) return "too_long";
  if (status === 429 || status === 408 || status === 409) return "transient";
  if (status === 401 || status === 403) return "unavailable";
  if (NAMES_OUTPUT_LIMIT.test(message)) return "output_too_long";
  if (status === 413 || TOO_LONG.test(words)) return "too_long";
  if (NO_IMAGES.test(message) && !BAD_IMAGE.test(message)) return "no_images";
  if (NO_TOOLS.test(message) && /support|require|enable|unknown|unrecognized|not allowed|not permitted/i.test(message))
    return "no_tools";
  if (status === undefined || status >= 500) return "transient";
  if (status === 404 || status === 410 || UNUSABLE.test(words)) return "unavailable";
  return OUTPUT_TOO_LONG.test(message) ? "output_too_long" : "rejected";
}

export function classify(error: ProviderError): Failure {
  const reason = error.status ? `HTTP ${error.status}: ${error.message}` : error.message;
  return { kind: classifyError(error), reason, retryAfterMs: readRetryAfterMs(error) };
}

/** A small model counts the room for its reply against its window, so shortening the prompt alone may not do. */
export function blamesOutput({ kind, reason }: Failure): boolean {
  return kind === "too_long" && OUTPUT_TOO_LONG.test(reason);
}
