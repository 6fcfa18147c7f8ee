import * as z from "zod";
import type { Journal } from "../storage/log/journal.ts";
import type { UsageTotal } from "../storage/state/usage.ts";
import { Name } from "../tool/arguments.ts";
import { defineTool, type Tool } from "../tool/define.ts";
import { Masker } from "../tool/masking/masker.ts";
import type { Background } from "./background.ts";
import { isUsable } from "./catalogue.ts";
import { Jobs } from "./jobs.ts";
import type { Toolbox } from "./prompt.ts";
import { CancelledJob, CollectedJob, type DailyUsage, type ModelStatus } from "./results.ts";
import type { Reply, Request, Router } from "./router.ts";
import { sumUsage, toUtcDay } from "./usage.ts";

export const WaitSeconds = z
  .number()
  .refine((seconds) => seconds >= 0, "must not be negative")
  .default(45)
  .meta({
    doc: "How long to wait for the model. After that the call answers `running`, and the work goes on as a job.",
  });

/** The models as one caller uses them. */
export class Models {
  readonly jobs: Jobs;
  readonly background: Background;
  readonly #router: Router;
  readonly #journal: Journal;

  constructor(router: Router, journal: Journal, background: Background) {
    this.#router = router;
    this.#journal = journal;
    this.background = background;
    this.jobs = new Jobs(journal, background);
  }

  get catalogue(): Router["catalogue"] {
    return this.#router.catalogue;
  }

  /** The most that a prompt about a thread or a project may hold. */
  get contextTokens(): number {
    return this.#router.contextTokens;
  }

  /** The most that any prompt may hold, if the user has said. */
  get contextLimit(): number | undefined {
    return this.#router.contextLimit;
  }

  ask<Box extends Toolbox>(request: Request<Box>): Promise<Reply<Box>> {
    return this.#router.ask(this.#journal, request);
  }

  masker(): Promise<Masker> {
    return Masker.create(this.#router.redact);
  }

  describe(): ModelStatus[] {
    return this.catalogue.order.map((model): ModelStatus => {
      if (!isUsable(model)) return { model: model.name, error: model.reason };
      const { credential, baseUrl } = model.provider;
      const host = baseUrl && new URL(baseUrl).host;
      return {
        model: model.name,
        credential: credential?.variable ?? (model.provider.name === "foundry" ? "Entra sign-in" : null),
        host,
        resting: this.#router.explainCooldown(model.name),
      };
    });
  }

  /** From a day on. A caller who is kept to some projects sees only their own. */
  usageSince(day: string): Promise<UsageTotal[]> {
    const { restriction, account } = this.#journal.caller;
    return this.#journal.read(({ usage }) => usage.totals(day, restriction && account));
  }

  async usageToday(): Promise<DailyUsage> {
    const day = toUtcDay();
    const { dailyTokens } = this.#journal.caller;
    const { calls, tokens, reserved } = sumUsage(await this.usageSince(day));
    return { day, calls, tokens, reserved, limit: this.#router.dailyLimit, token_limit: dailyTokens };
  }
}

export interface ModelsContext {
  models: Models;
}

const JobId = Name.toLowerCase().meta({ doc: "The `job_id` of a call that answered `running`." });

export const jobTools: Tool<ModelsContext>[] = [
  defineTool({
    name: "get_job",
    description: "Collect the result of a call that answered status=running.",
    effect: "read",
    input: z.object({ job_id: JobId, wait_seconds: WaitSeconds }),
    output: CollectedJob,
    run: ({ job_id, wait_seconds }, { models }: ModelsContext, call) => models.jobs.collect(job_id, wait_seconds, call),
  }),
  defineTool({
    name: "cancel_job",
    description: "Stop a running job.",
    effect: "destructive",
    input: z.object({ job_id: JobId }),
    output: CancelledJob,
    run: ({ job_id }, { models }: ModelsContext) => models.jobs.cancel(job_id),
  }),
];
