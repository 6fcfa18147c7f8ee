import { LRUCache } from "lru-cache";
import { StoreError } from "../../../lib/errors.ts";
import { foldName } from "../../../lib/text/fold.ts";
import type { Caller } from "../../../storage/log/caller.ts";
import { derivedId, randomId } from "../../../storage/log/entry.ts";
import type { Journal } from "../../../storage/log/journal.ts";
import type { Holder } from "../../../storage/state/claims.ts";

/** A holder's claims are renewed no more often, so that most calls do not touch them. */
const RENEWAL_MS = 20_000;
const MAX_REMEMBERED = 10_000;

/** Tells who makes a claim, and keeps their claims from lapsing while they go on calling. One for each process. */
export class Holders {
  readonly #process = randomId();
  /** By account, the agent that has called through this process. Null once there have been several. */
  readonly #soleAgents = new Map<string, string | null>();
  /** Bounded by size, since `max` would set all that room aside at every start, a hook's too. */
  readonly #renewedAt = new LRUCache<string, number>({ maxSize: MAX_REMEMBERED, sizeCalculation: () => 1 });
  #hasClaimed = false;

  identify({ account, name, isLocal }: Caller, agent: string | undefined): Holder {
    if (agent) return { holder: derivedId("agent", account, foldName(agent)), account, name: agent };
    if (!isLocal) return { holder: derivedId("token", account), account, name };
    return { holder: this.#process, account, name: `${name}, process ${process.pid}` };
  }

  /** As `identify`, for someone who is about to claim. */
  admit(caller: Caller, agent: string | undefined): Holder {
    this.#hasClaimed = true;
    return this.identify(caller, agent);
  }

  /** Most tools take no `agent`. Their calls count for an agent as long as no other has used this process or token. */
  async noteCall(journal: Journal, agent: string | undefined): Promise<void> {
    const { caller } = journal;
    if (!caller.canWrite || (caller.isLocal && !agent && !this.#hasClaimed)) return;
    const known = this.#soleAgents.get(caller.account);
    if (agent) this.#soleAgents.set(caller.account, known === undefined || known === agent ? agent : null);
    const names = agent ? [agent] : [undefined, ...(known ? [known] : [])];
    const holders = names.map((name) => this.identify(caller, name).holder);
    if (Date.now() - (this.#renewedAt.get(holders.join()) ?? 0) < RENEWAL_MS) return;
    this.#renewedAt.set(holders.join(), Date.now());
    try {
      if (await journal.read(({ claims }) => claims.hasAny(holders)))
        await journal.bookkeep(async ({ claims }) => claims.renew(holders));
    } catch (error) {
      // A full disk must not keep anyone from reading.
      if (!(error instanceof StoreError)) throw error;
    }
  }
}
