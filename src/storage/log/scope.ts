import type { Transaction } from "../db/database.ts";
import type { Meta } from "../db/meta.ts";
import type { ViewRules } from "../projections/projection.ts";
import type { Overlay } from "./overlay.ts";
import type { StreamState } from "./stream-state.ts";

/** The store, inside one transaction. */
export interface StoreScope {
  tx: Transaction;
  meta: Meta;
  rules: ViewRules;
  /** The only streams that it may write to. Undefined if it has the whole store to itself, or only reads. */
  locked?: readonly string[] | undefined;
}

/** One stream, inside one transaction. */
export interface Scope extends StoreScope {
  stream: StreamState;
  overlay?: Overlay | undefined;
  /** It was opened by a caller who is kept to some projects. */
  isRestricted?: boolean;
}
