import { InputError } from "../../lib/errors.ts";
import type { CatalogueReader } from "../projections/catalogue.ts";

/** Who is asking. Streams are opened only through a caller, so this is all there is to access. */
export interface Caller {
  /** Recorded as the author of each entry. */
  name: string;
  /** Whose jobs and usage these are. A token and a local user may share a name, and never this. */
  account: string;
  canWrite: boolean;
  /** On this machine, so the files that they name are their own. */
  isLocal: boolean;
  /** They may see private streams. */
  isOwner?: boolean | undefined;
  /** The most that they may spend on models in a day. */
  dailyTokens?: number | undefined;
  restriction?: Restriction | undefined;
}

/** Keeps a caller to some projects, and away from books. */
export interface Restriction {
  projects: string[];
  /** The ids of the streams that they may open, as told by the catalogue of all. */
  streams(everything: CatalogueReader): Promise<ReadonlySet<string>>;
}

export function localCaller(name: string): Caller {
  return { name, account: name, canWrite: true, isLocal: true, isOwner: true };
}

export function refuseReadOnly({ canWrite, name }: Caller): void {
  if (canWrite) return;
  throw new InputError(`The token "${name}" is read-only: it cannot write, or call a model.`, {
    next: "Ask the server's owner for one that can.",
  });
}
