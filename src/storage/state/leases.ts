import { existsSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { errorCode } from "../../lib/errors.ts";
import type { Sql } from "../db/database.ts";
import { randomId } from "../log/entry.ts";

export const LEASE_MS = 20_000;
/** A process that can be seen to run is given longer: its machine may only have slept. */
const LOCAL_GRACE_MS = 60_000;

/** Within one of these, a process id names one process. Containers and WSL share their host's name. */
function processSpace(): string {
  const namespace = "/proc/self/ns/pid";
  return `${hostname()}/${existsSync(namespace) ? readlinkSync(namespace) : process.platform}`;
}

const SPACE = processSpace();
const HOLDER = JSON.stringify([SPACE, process.pid, randomId()]);

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

function isLive({ holder, expires }: { holder: string; expires: number }): boolean {
  if (holder === HOLDER) return true;
  const [space, pid] = JSON.parse(holder);
  return space === SPACE ? isRunning(pid) && Date.now() < expires + LOCAL_GRACE_MS : Date.now() < expires;
}

/** Says which process does a piece of work. A lease ends with its holder, or when it is no longer renewed. */
export class Leases {
  readonly #db: Sql["db"];

  constructor({ db }: Sql) {
    this.#db = db;
  }

  async isHeld(name: string): Promise<boolean> {
    const lease = await this.#db.selectFrom("leases").selectAll().where("name", "=", name).executeTakeFirst();
    return lease !== undefined && isLive(lease);
  }

  /** The names of leases whose holders died at their work. They are given out once. */
  async reap(): Promise<string[]> {
    const dead = (await this.#db.selectFrom("leases").selectAll().execute()).filter((lease) => !isLive(lease));
    for (const { name } of dead) await this.#db.deleteFrom("leases").where("name", "=", name).execute();
    return dead.map(({ name }) => name);
  }

  async take(name: string): Promise<boolean> {
    if (await this.isHeld(name)) return false;
    const lease = { holder: HOLDER, expires: Date.now() + LEASE_MS };
    await this.#db
      .insertInto("leases")
      .values({ name, ...lease })
      .onConflict((conflict) => conflict.column("name").doUpdateSet(lease))
      .execute();
    return true;
  }

  async renew(name: string): Promise<void> {
    const renewal = this.#db.updateTable("leases").set({ expires: Date.now() + LEASE_MS });
    await renewal.where("name", "=", name).where("holder", "=", HOLDER).execute();
  }

  async release(name: string): Promise<void> {
    await this.#db.deleteFrom("leases").where("name", "=", name).where("holder", "=", HOLDER).execute();
  }
}
