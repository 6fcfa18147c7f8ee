import { existsSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import sql from "sql-template-tag";
import { errorCode } from "../../lib/errors.ts";
import type { Transaction } from "../db/database.ts";
import { randomId } from "../log/entry.ts";

interface Lease {
  name: string;
  holder: string;
  expires: number;
}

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

function isLive({ holder, expires }: Lease): boolean {
  if (holder === HOLDER) return true;
  const [space, pid] = JSON.parse(holder);
  return space === SPACE ? isRunning(pid) && Date.now() < expires + LOCAL_GRACE_MS : Date.now() < expires;
}

/** Says which process does a piece of work. A lease ends with its holder, or when it is no longer renewed. */
export class Leases {
  readonly #tx: Transaction;

  constructor(tx: Transaction) {
    this.#tx = tx;
  }

  async isHeld(name: string): Promise<boolean> {
    return (await this.#tx.all<Lease>(sql`select * from leases where name = ${name}`)).some(isLive);
  }

  /** Those whose names start so, each less that start. */
  async listHeld(prefix: string): Promise<string[]> {
    const leases = await this.#tx.all<Lease>(sql`select * from leases where name like ${`${prefix}%`}`);
    return leases.filter(isLive).map(({ name }) => name.slice(prefix.length));
  }

  /** The names of leases whose holders died at their work. They are given out once. */
  async reap(): Promise<string[]> {
    const dead = (await this.#tx.all<Lease>(sql`select * from leases`)).filter((lease) => !isLive(lease));
    for (const { name } of dead) this.#tx.send(sql`delete from leases where name = ${name}`);
    return dead.map(({ name }) => name);
  }

  async take(name: string): Promise<boolean> {
    if (await this.isHeld(name)) return false;
    this.#tx.send(sql`
      insert into leases (name, holder, expires) values (${name}, ${HOLDER}, ${Date.now() + LEASE_MS})
      on conflict (name) do update set holder = excluded.holder, expires = excluded.expires`);
    return true;
  }

  async renew(name: string): Promise<void> {
    await this.#tx.all(
      sql`update leases set expires = ${Date.now() + LEASE_MS} where name = ${name} and holder = ${HOLDER}`,
    );
  }

  async release(name: string): Promise<void> {
    await this.#tx.all(sql`delete from leases where name = ${name} and holder = ${HOLDER}`);
  }
}
