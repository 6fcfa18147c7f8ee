import { type Caller, refuseReadOnly } from "../../storage/log/caller.ts";
import type { Policy } from "./request.ts";

/** Which streams a caller may open is enforced by their journal, where no feature can forget it. */
export function authorise({ effect }: Policy, caller: Caller): void {
  if (effect !== "read") refuseReadOnly(caller);
}
