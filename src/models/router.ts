import { setTimeout as sleep } from "node:timers/promises";
import type { Settings } from "../config/settings.ts";
import { ThroughlineError } from "../lib/errors.ts";
import { shorten } from "../lib/text/tokens.ts";
import type { Journal } from "../storage/log/journal.ts";
import { type Adjustment, adjust, chooseProtocol, fitOutput } from "./adjustments.ts";
import { attempt, type Outcome } from "./attempt.ts";
import { isUsable, type Model, ModelCatalogue, noModelError } from "./catalogue.ts";
import { blamesOutput, type Failure, type FailureKind } from "./failure.ts";
import { HabitBook } from "./habits.ts";
import { type Addressee, type Prompt, promptTokens, type Toolbox } from "./prompt.ts";
import { reserve } from "./usage.ts";

/** The longest that a model is waited for, in all, while another is ready; and while none is. */
const SHORT_WAIT_MS = 2500;
const LONG_WAIT_MS = 120_000;
const USUAL_CONTEXT_TOKENS = 16_000;
const MINUTE_MS = 60_000;
const MAX_REFITS = 6;
const MIN_OUTPUT_TOKENS = 512;
const REASON_TOKENS = 80;

/** An empty, refused or rejected reply says more of the prompt than of the model. */
const COOLDOWN_MS: Partial<Record<FailureKind, number>> = {
  transient: MINUTE_MS,
  overloaded: MINUTE_MS,
  cut: MINUTE_MS,
  silent: 5 * MINUTE_MS,
  unavailable: 15 * MINUTE_MS,
};

export interface Request<Box extends Toolbox = Toolbox> {
  /** The name under which its usage is recorded. */
  job: string;
  preferred?: (string | undefined)[];
  /** Packs the prompt. What cannot be left out may take it past `maxTokens`. */
  prompt(maxTokens: number, addressee: Addressee): Prompt;
  maxPromptTokens: number;
  maxOutputTokens: number;
  /** Its share of a daily limit, which not even a model that needs room to think may pass. */
  outputCeiling?: number;
  /** A fresh one for each attempt. */
  toolbox?: () => Box;
  /** Nobody waits for it, so its failures start no cooldown for those who do. */
  isBackground?: boolean;
  /** The models that may stand in for the first. By default, any. */
  mayStandIn?: (model: string) => boolean;
  signal: AbortSignal;
  onProgress?: (message: string) => void;
}

export interface Fallback {
  model: string;
  reason: string;
}

export interface Reply<Box extends Toolbox = Toolbox> {
  model: string;
  text: string;
  isTruncated: boolean;
  fallbacks: Fallback[];
  /** What was changed in the request for the model's sake. */
  adjusted: string[];
  lacksTools: boolean;
  /** Those of the attempt that succeeded. */
  prompt: Prompt;
  toolbox: Box | undefined;
}

export class AllFailedError extends ThroughlineError {
  /** The longest text that any model sent before its stream broke. */
  readonly partial: { model: string; text: string } | undefined;

  readonly fallbacks: Fallback[];

  constructor(fallbacks: Fallback[], partial: AllFailedError["partial"]) {
    const causes = fallbacks.map(({ model, reason }) => `\n- ${model}: ${reason}`);
    super(`No model answered, and nothing was saved.${causes.join("")}\n`, {
      next: "Send the call again later, or call check_environment to see the models.",
    });
    this.partial = partial;
    this.fallbacks = fallbacks;
  }
}

/** The fields by which a result says who answered. */
export function describeProvenance({
  model,
  fallbacks,
  isTruncated,
  adjusted = [],
  lacksTools,
}: Pick<Reply, "model" | "fallbacks"> & Partial<Pick<Reply, "isTruncated" | "adjusted" | "lacksTools">>): {
  model: string;
  fallbacks?: Fallback[];
  truncated?: true;
  adjusted?: string[];
  tools_dropped?: true;
} {
  return {
    model,
    ...(fallbacks.length > 0 && { fallbacks }),
    ...(isTruncated && { truncated: true }),
    ...(adjusted.length > 0 && { adjusted }),
    ...(lacksTools && { tools_dropped: true }),
  };
}

interface Candidate {
  model: Model;
  tries: number;
  readyAt: number;
  /** How much longer it may be waited for while another is ready. */
  maxWaitMs: number;
}

/** Gets a reply from the first model that will give one. It remembers, for this process, which are failing. */
export class Router {
  readonly catalogue: ModelCatalogue;
  readonly dailyLimit: number | undefined;
  readonly contextLimit: number | undefined;
  readonly contextTokens: number;
  readonly #maxRetries: number;
  readonly #retryDelayMs: number;
  readonly #silenceMs: number;
  readonly redact: Settings["redact"];
  readonly #cooldowns = new Map<string, { until: number; readyAt: number; reason: string }>();
  readonly #habits = new HabitBook();

  constructor(settings: Settings) {
    this.catalogue = new ModelCatalogue(settings);
    const { dailyTokenLimit, contextLimit, maxRetries, retryDelaySeconds, timeoutSeconds } = settings.models;
    this.dailyLimit = dailyTokenLimit;
    this.contextLimit = contextLimit;
    this.contextTokens = contextLimit ?? USUAL_CONTEXT_TOKENS;
    this.#maxRetries = maxRetries;
    this.#retryDelayMs = retryDelaySeconds * 1000;
    this.#silenceMs = timeoutSeconds * 1000;
    this.redact = settings.redact;
  }

  /** Why a model is being passed over, if it is. */
  explainCooldown(name: string): string | undefined {
    const cooldown = this.#cooldowns.get(name);
    return cooldown && cooldown.until > Date.now() ? cooldown.reason : undefined;
  }

  async ask<Box extends Toolbox>(journal: Journal, request: Request<Box>): Promise<Reply<Box>> {
    const named = this.catalogue
      .candidates(request.preferred ?? [])
      .filter(({ name }, index) => index === 0 || request.mayStandIn?.(name) !== false);
    if ((this.catalogue.providers.length === 0 || named.length === 0) && !named.some(isUsable)) throw noModelError();
    const reasons = new Map(named.flatMap((model) => (isUsable(model) ? [] : [[model.name, model.reason]])));
    const queue = this.#queueCandidates(named.filter(isUsable), reasons);
    const tried = new Set<string>();
    let partial: AllFailedError["partial"];

    for (let next = pick(queue); next; next = pick(queue)) {
      const { name } = next.model;
      const waitMs = next.readyAt - Date.now();
      if (waitMs > 0) {
        next.maxWaitMs -= waitMs;
        request.onProgress?.(`Waiting to try ${name} again`);
        await sleep(waitMs, undefined, { signal: request.signal });
      }
      tried.add(name);
      const { outcome, toolbox, adjusted } = await this.#fitted(journal, request, next.model);
      if (!("failure" in outcome)) {
        this.#cooldowns.delete(name);
        const rank = named.findIndex((model) => model.name === name);
        const passed = named.filter((model, index) => index < rank || (index > rank && tried.has(model.name)));
        const fallbacks = passed.map((model) => ({ model: model.name, reason: reasons.get(model.name) ?? "" }));
        const { text, isTruncated, prompt, hadTools } = outcome;
        const lacksTools = request.toolbox !== undefined && !hadTools;
        return { model: name, text: this.redact(text), isTruncated, fallbacks, adjusted, lacksTools, prompt, toolbox };
      }
      const { text = "", reason } = outcome.failure;
      if (text.length > (partial?.text.length ?? 0) && outcome.failure.kind !== "refused")
        partial = { model: name, text: this.redact(text) };
      reasons.set(name, shorten(this.redact(reason).replace(/\s+/g, " "), REASON_TOKENS));
      if (!request.isBackground) this.#startCooldown(next, outcome.failure, reasons.get(name) ?? "");
      if (!this.#reschedule(next, outcome.failure)) queue.splice(queue.indexOf(next), 1);
    }
    throw new AllFailedError(
      named.map(({ name }) => ({ model: name, reason: reasons.get(name) ?? "" })),
      partial,
    );
  }

  /** A model in its cooldown goes last: better a doubtful one than none. */
  #queueCandidates(models: Model[], reasons: Map<string, string>): Candidate[] {
    const fresh: Candidate[] = [];
    const coolingDown: Candidate[] = [];
    for (const model of models) {
      const cooldown = this.explainCooldown(model.name);
      const readyAt = this.#cooldowns.get(model.name)?.readyAt ?? 0;
      if (cooldown) reasons.set(model.name, `Resting after a failure. ${cooldown}`);
      if (readyAt - Date.now() <= LONG_WAIT_MS)
        (cooldown ? coolingDown : fresh).push({ model, tries: 0, readyAt, maxWaitMs: SHORT_WAIT_MS });
    }
    return [...fresh, ...coolingDown];
  }

  #startCooldown({ model: { name }, tries }: Candidate, { kind, retryAfterMs }: Failure, reason: string): void {
    const [now, usualMs] = [Date.now(), COOLDOWN_MS[kind]];
    // Its word on when to come back is taken until it has proved false.
    const cooldownMs = usualMs && (tries > 0 ? Math.max(retryAfterMs ?? 0, usualMs) : retryAfterMs || usualMs);
    if (cooldownMs) this.#cooldowns.set(name, { until: now + cooldownMs, readyAt: now + (retryAfterMs ?? 0), reason });
  }

  /** Whether this call should come back to a model that failed. */
  #reschedule(candidate: Candidate, { kind, retryAfterMs, isBilled }: Failure): boolean {
    const delayMs = retryAfterMs ?? this.#retryDelayMs * 2 ** candidate.tries;
    candidate.readyAt = Date.now() + delayMs;
    if (kind !== "transient") candidate.maxWaitMs = Number.NEGATIVE_INFINITY;
    const mayPass = !isBilled && (kind === "transient" || kind === "overloaded" || kind === "silent");
    return mayPass && ++candidate.tries <= this.#maxRetries && delayMs <= LONG_WAIT_MS;
  }

  /** Asks one model, and again for as long as it objects to something that can be changed. */
  async #fitted<Box extends Toolbox>(
    journal: Journal,
    request: Request<Box>,
    model: Model,
  ): Promise<{ outcome: Outcome; toolbox: Box | undefined; adjusted: string[] }> {
    let { maxPromptTokens, maxOutputTokens: wantedTokens } = request;
    // Background work leaves room under the limit for the calls that someone waits for.
    const headroom = request.isBackground ? 2 * this.contextTokens : 0;
    const known = await this.#habits.read(journal, model);
    const made: Adjustment[] = [];
    for (let refits = 0; ; refits++) {
      const habits = Object.assign({ ...known }, ...made.map((adjustment) => adjustment.habits)) as typeof known;
      const maxOutputTokens = Math.min(
        Math.max(wantedTokens, habits.leastOutput ?? 0),
        habits.mostOutput ?? Number.POSITIVE_INFINITY,
        request.outputCeiling ?? Number.POSITIVE_INFINITY,
      );
      const addressee = {
        model: model.name,
        takesImages: !habits.lacksImages && chooseProtocol(model, habits) !== "workspace",
      };
      const prompt = (maxTokens: number): Prompt => request.prompt(maxTokens, addressee);
      const toolbox = habits.lacksTools ? undefined : request.toolbox?.();
      const outcome = await attempt({
        ...request,
        model,
        habits,
        prompt,
        toolbox,
        maxPromptTokens,
        maxOutputTokens,
        silenceMs: this.#silenceMs,
        redact: this.redact,
        onText: (chars) => request.onProgress?.(`${model.name} has written ${chars} characters`),
        reserve: (inputTokens) =>
          reserve(journal, this.dailyLimit && Math.max(0, this.dailyLimit - headroom), {
            model: model.name,
            job: request.job,
            inputTokens,
            maxOutputTokens: fitOutput(habits, maxOutputTokens, inputTokens),
          }),
      });
      const halved =
        wantedTokens < request.maxOutputTokens
          ? `The output limit was lowered to ${wantedTokens} tokens, to leave room for the prompt.`
          : [];
      const result = { outcome, toolbox, adjusted: made.flatMap(({ note }) => note ?? []).concat(halved) };
      // Only what has worked is remembered.
      if (!("failure" in outcome))
        for (const { habits, lastsMs } of made) await this.#habits.learn(journal, model, habits, lastsMs);
      if (!("failure" in outcome) || refits === MAX_REFITS) return result;

      const adjustment = adjust(
        model,
        habits,
        outcome.failure,
        fitOutput(habits, maxOutputTokens, outcome.promptTokens),
      );
      const isCapped = maxOutputTokens === request.outputCeiling && outcome.failure.kind === "only_thinking";
      const hasCause =
        adjustment?.of === "tools" ? toolbox : adjustment?.of !== "images" || prompt(maxPromptTokens).images?.length;
      if (adjustment && hasCause && !isCapped && !made.some(({ of }) => of === adjustment.of)) {
        made.push(adjustment);
        continue;
      }
      const smaller = Math.floor(Math.min(maxPromptTokens, outcome.promptTokens) * 0.6);
      const shrinksPrompt =
        outcome.failure.kind === "too_long" && promptTokens(prompt(smaller)) < promptTokens(prompt(maxPromptTokens));
      const shrinksOutput = blamesOutput(outcome.failure) && wantedTokens > MIN_OUTPUT_TOKENS;
      if (shrinksPrompt) maxPromptTokens = smaller;
      if (shrinksOutput) wantedTokens = Math.floor(wantedTokens / 2);
      if (!shrinksPrompt && !shrinksOutput) return result;
    }
  }
}

/** The first that is ready or worth a short wait, else the one that is ready soonest. */
function pick(queue: Candidate[]): Candidate | undefined {
  const isWorthIt = ({ readyAt, maxWaitMs }: Candidate): boolean => Math.max(0, readyAt - Date.now()) <= maxWaitMs;
  return queue.find(isWorthIt) ?? queue.toSorted((a, b) => a.readyAt - b.readyAt)[0];
}
