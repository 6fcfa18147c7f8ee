import { InputError } from "../../lib/errors.ts";
import type { StoredEntry } from "../../storage/log/entry.ts";
import { parseBodies, RECAP_KEY, RecapBody } from "./entries.ts";
import type { Thread } from "./thread.ts";

/** What goes when a turn is forgotten: the turn, and every summary that may tell of it. */
export async function entriesToForget({ id, stream, turns }: Thread, turn: number): Promise<StoredEntry[]> {
  const [message] = await stream.turns([turn]);
  if (!message) throw new InputError(`Thread ${id} has ${turns} turns, so no turn ${turn}.`);
  const recaps = await stream.lineage(await stream.current(RECAP_KEY), "earlier");
  return [message, ...recaps.filter((recap) => parseBodies(RecapBody, [recap]).some(({ to }) => to >= turn))];
}
