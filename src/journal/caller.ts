import type { StreamRef } from "./entry.ts";

/** Who is asking. Streams are opened only through a caller, so this is all there is to access. */
export interface Caller {
  /** Recorded as the author of each entry. */
  name: string;
  canWrite: boolean;
  /** On this machine, so the files that they name are their own. */
  isLocal: boolean;
  canOpen(stream: StreamRef): boolean;
}

export function localCaller(name: string): Caller {
  return { name, canWrite: true, isLocal: true, canOpen: () => true };
}
