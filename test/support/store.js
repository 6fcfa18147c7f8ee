import { onTestFinished } from "vitest";
import { openStore } from "../../src/app/store.ts";
import { localCaller } from "../../src/storage/log/caller.ts";

/** A machine's store, opened as one more process would open it, but with no background work. */
export function openMachineStore({ home, env }) {
  const store = openStore(home, env.THROUGHLINE_DATABASE_URL);
  onTestFinished(() => store.close());
  return { store, journal: store.journalFor(localCaller("test")) };
}
