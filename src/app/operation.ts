import type { Answer } from "../tool/define.ts";
import type { CommonFields } from "../tool/results.ts";
import type { BaseContext } from "./context.ts";
import { authorise } from "./steps/authorise.ts";
import { budget } from "./steps/budget.ts";
import { catchUp } from "./steps/catch-up.ts";
import { toCallerError } from "./steps/errors.ts";
import { mask } from "./steps/mask.ts";
import type { Policy, Request } from "./steps/request.ts";

/** The steps between parsing and running, in order. */
const STEPS: ((request: Request) => void | Promise<void>)[] = [mask, catchUp, budget];

/** One call of a tool, a prompt, a resource or a hook. */
export interface Operation<Input extends Answer, Result> extends Policy {
  /** A tool reads what was sent with its schema. A hook's input is typed already. */
  parse(): { input: Input; ignored?: string[] };
  run(input: Input): Promise<Result>;
}

export interface Outcome<Result> {
  result: Result;
  notices: CommonFields;
}

/** The path that every call takes. It throws only a `ThroughlineError`. */
export async function runOperation<Input extends Answer, Result>(
  operation: Operation<Input, Result>,
  context: BaseContext,
): Promise<Outcome<Result>> {
  const { journal, config } = context;
  const notices: CommonFields = {};
  try {
    // First, so that nobody is asked to correct a call that they may not make.
    authorise(operation, journal.caller);
    const { input, ignored } = operation.parse();
    if (ignored?.length) notices.ignored = ignored.map(config.settings.redact);
    for (const step of STEPS) await step({ policy: operation, context, input, notices });
    const result = await operation.run(input);
    if (journal.isIndexing) notices.indexing = true;
    return { result, notices };
  } catch (error) {
    throw toCallerError(error, journal, notices);
  }
}

/** For an outcome that is prose. */
export function appendNotices({ result, notices: { behind } }: Outcome<string>): string {
  return behind ? `${result}\n${behind}\n` : result;
}
