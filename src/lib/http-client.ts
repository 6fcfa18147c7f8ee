import { setTimeout as sleep } from "node:timers/promises";
import type * as z from "zod";
import { errorMessage, ThroughlineError } from "./errors.ts";

const TIMEOUT_MS = 30_000;
/** A limit that lifts this soon is waited out. A longer one is the caller's to deal with. */
const SHORT_WAIT_MS = 5000;
const MAX_WAITS = 3;
const USUAL_LIMIT_MS = 60_000;
const LONGEST_LIMIT_MS = 3_600_000;

/** A hosted service failed. Without a status, it did not answer or made no sense. */
export class ServiceError extends ThroughlineError {
  readonly status: number | undefined;
  /** Set for a rate limit. */
  readonly retryAt: number | undefined;
  /** Any other request would fail in the same way. */
  readonly isGeneral: boolean;

  constructor(
    message: string,
    options: { next?: string | undefined; status?: number | undefined; retryAt?: number; isGeneral?: boolean } = {},
  ) {
    super(message, options);
    this.status = options.status;
    this.retryAt = options.retryAt;
    this.isGeneral = options.isGeneral ?? [401, 403, 429].includes(options.status ?? 0);
  }
}

export interface Service {
  name: string;
  base: string;
  token(): Promise<string> | string;
  headers?: Record<string, string>;
  /** What to do about each status, and under 0 about no answer. */
  remedies: Record<number, string>;
}

export interface ServiceRequest {
  method?: string;
  path: string;
  body?: unknown;
  headers?: Record<string, string>;
  timeoutMs?: number;
  signal: AbortSignal;
}

function readRateLimitMs({ status, headers }: Response, text: string): number | undefined {
  const after = headers.get("retry-after");
  const isSpent = headers.get("x-ratelimit-remaining") === "0";
  if (status !== 429 && !(status === 403 && (after || isSpent || /rate limit/i.test(text)))) return undefined;
  const ms = after
    ? Number(after) * 1000
    : isSpent
      ? Number(headers.get("x-ratelimit-reset")) * 1000 - Date.now()
      : Number.NaN;
  return Number.isNaN(ms) ? USUAL_LIMIT_MS : Math.min(Math.max(0, ms), LONGEST_LIMIT_MS);
}

/** Answers a success or a 304, and throws anything else. */
export async function send(
  service: Service,
  request: ServiceRequest,
  waits = 0,
): Promise<{ response: Response; text: string }> {
  const { method = "GET", path, body, timeoutMs = TIMEOUT_MS, signal } = request;
  const token = await service.token();
  const masked = (text: string): string => text.replaceAll(token, "[key]");
  let [response, text] = [new Response(), ""];
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(new Error(`no answer in ${timeoutMs / 1000} seconds`)), timeoutMs);
  try {
    const headers = {
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      ...service.headers,
      ...request.headers,
    };
    response = await fetch(service.base + path, {
      method,
      headers,
      body: JSON.stringify(body),
      signal: AbortSignal.any([signal, timeout.signal]),
    });
    text = await response.text();
  } catch (error) {
    signal.throwIfAborted();
    const cause = errorMessage((error instanceof Error && error.cause) || error);
    throw new ServiceError(`${service.name} cannot be reached: ${masked(cause)}.`, {
      next: service.remedies[0],
      isGeneral: true,
    });
  } finally {
    clearTimeout(timer);
  }
  const { status } = response;
  if (response.ok || status === 304) return { response, text };

  const limitMs = readRateLimitMs(response, text);
  if (limitMs === undefined) {
    const said = masked(text.match(/"(?:message|error)":\s*"((?:[^"\\]|\\.)+)"/)?.[1] ?? text)
      .replace(/\s+/g, " ")
      .slice(0, 200);
    throw new ServiceError(`${service.name} answered ${status} (${said}).`, {
      status,
      next: service.remedies[status] ?? "It will be tried again.",
    });
  }
  if (limitMs <= SHORT_WAIT_MS && waits < MAX_WAITS)
    return sleep(limitMs, undefined, { signal }).then(() => send(service, request, waits + 1));
  const retryAt = Date.now() + limitMs;
  throw new ServiceError(`${service.name}'s rate limit is reached.`, {
    status,
    retryAt,
    next: `Wait until ${new Date(retryAt).toISOString()}. Nothing is lost.`,
  });
}

export function readAnswer<Value>(service: Service, text: string, schema: z.ZodType<Value>): Value {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    // A wrong address often answers 200, with a web page.
    throw new ServiceError(`${service.name} answered with something other than its API.`, {
      next: service.remedies[0],
    });
  }
}

export async function fetchJson<Value>(
  service: Service,
  request: ServiceRequest,
  schema: z.ZodType<Value>,
): Promise<Value> {
  return readAnswer(service, (await send(service, request)).text, schema);
}

/** For `catch`: takes these statuses as no result. */
export function unless(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ServiceError && statuses.includes(error.status ?? 0)) return undefined;
    throw error;
  };
}
