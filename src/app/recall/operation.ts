import type { Reading } from "../../features/projects/projects.ts";
import type { BaseContext } from "../context.ts";
import { runOperation } from "../operation.ts";
import type { ConversationState } from "./conversation-state.ts";

/** The conversation for which something is recalled. */
export interface Audience extends Pick<Reading, "host" | "conversation"> {
  state: ConversationState;
}

/** Recall asks no remote and writes nothing to the store, so it never waits. */
export async function readForRecall<Result>(
  context: BaseContext,
  { host, conversation }: Audience,
  work: (reading: Reading) => Promise<Result>,
  path?: string,
): Promise<Result> {
  const run = (): Promise<Result> =>
    context.projects.read({ path }, (reading) => work({ ...reading, host, conversation }));
  return (await runOperation({ effect: "read", parse: () => ({ input: {} }), run }, context)).result;
}
