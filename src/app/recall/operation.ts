import { countRecalls } from "../../features/projects/context/recall-counts.ts";
import type { Reading } from "../../features/projects/projects.ts";
import type { BaseContext } from "../context.ts";
import { runOperation } from "../operation.ts";
import type { ConversationState } from "./conversation-state.ts";
import type { Recalled } from "./frame.ts";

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

/** Claims records that bear on the moment. A note that often does keeps its place in the context; `why` only looks. */
export function claimRecalled(
  { config }: BaseContext,
  audience: Audience,
  records: Recalled[],
  ids: string[],
): Set<string> {
  const claimed = audience.state.claim(ids);
  const notes = records.filter(({ id, kind }) => claimed.has(id) && kind !== "conversation" && kind !== "commit");
  if (audience.conversation)
    countRecalls(
      config.home,
      notes.map(({ id }) => id),
    );
  return claimed;
}
