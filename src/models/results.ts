import * as z from "zod";
import { either, type Fields, list, number, result, text, texts } from "../tool/results.ts";
import type { describeProvenance } from "./router.ts";

type Described = ReturnType<typeof describeProvenance>;

export const Fallback = result(
  () =>
    ({
      model: text("The model that was passed over."),
      reason: text("Why it gave no answer."),
    }) satisfies Fields<NonNullable<Described["fallbacks"]>[number]>,
);

/** Says who answered. */
export const Provenance = result(
  () =>
    ({
      model: text("The model that answered."),
      fallbacks: list(Fallback, "The models that were tried first, and failed.").optional(),
      truncated: z.literal(true).optional().describe("The model reached its output limit before it had finished."),
      adjusted: texts("What was changed in the request, since the model or its provider asked for that.").optional(),
      tools_dropped: z
        .literal(true)
        .optional()
        .describe("The model was asked without its tools, so it could not read or change artifacts."),
    }) satisfies Fields<Described>,
);
export type Provenance = z.output<typeof Provenance>;

export const Running = result(() => ({
  status: z.literal("running").describe("The work goes on as a job."),
  job_id: text("Pass it to `get_job` or `cancel_job`."),
  progress: text("What the job is doing now.").optional(),
  next: text("The call that collects the result."),
})).meta({ title: "Running", description: "The model has not answered within `wait_seconds`." });
export type Running = z.output<typeof Running>;

export const CollectedJob = either(
  Running,
  z.lazy(() => z.looseObject({}).describe("Once the job is done, the result is that of the tool that started it")),
);
export type CollectedJob = z.output<typeof CollectedJob>;

export const CancelledJob = result(() => ({
  job_id: text("The job's id."),
  status: z
    .enum(["running", "done", "failed", "cancelled"])
    .describe("The job's state now: `cancelled`, unless it had already ended."),
}));
export type CancelledJob = z.output<typeof CancelledJob>;

export const ModelStatus = result(() => ({
  model: text("Its name, as `provider:model`."),
  error: text("Why it cannot be used.").optional(),
  credential: text("The variable that holds its key, `Entra sign-in`, or null if it needs none.").nullish(),
  host: text("The host that its requests go to, if a base URL is set.").optional(),
  resting: text("The failure for which it is being passed over for a while.").optional(),
}));
export type ModelStatus = z.output<typeof ModelStatus>;

export const DailyUsage = result(() => ({
  day: text("Today's date in UTC."),
  calls: number("Requests made to models."),
  tokens: number("Input and output tokens spent."),
  reserved: number("Tokens set aside for requests that are under way."),
  limit: number("The daily limit of the whole store, if one is set.").optional(),
  token_limit: number("The daily limit of the caller's access token, if it has one.").optional(),
}));
export type DailyUsage = z.output<typeof DailyUsage>;

export const Unsaved = result(() => ({
  saved: z.literal(false).optional().describe("The store failed, so this answer is the only copy."),
  note: text("Says why it was not saved.").optional(),
}));
