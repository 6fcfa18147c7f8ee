import type { StreamType } from "../../storage/log/entry.ts";
import type { Answer, Effect } from "../../tool/define.ts";
import type { CommonFields } from "../../tool/results.ts";
import type { BaseContext } from "../context.ts";

/** What to pull from the remotes first: the project or thread that the input names, or every one. */
export type SyncScope = StreamType | `every ${StreamType}` | "everything";

/** What the steps need to know of a tool, a prompt, a resource or a hook. */
export interface Policy {
  effect: Effect;
  masked?: string[] | undefined;
  syncs?: SyncScope | undefined;
  /** How long to wait for the remotes, if not the usual time. */
  syncMs?: number | undefined;
}

/** A call on its way through the steps. Each may change the input, and add to the notices. */
export interface Request<Input extends Answer = Answer> {
  policy: Policy;
  context: BaseContext;
  input: Input;
  notices: CommonFields;
}
