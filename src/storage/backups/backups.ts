import { existsSync } from "node:fs";
import { StoreError } from "../../lib/errors.ts";
import { backupsFolderIn, isEmptied, nameBackup } from "./folder.ts";

/** The copies of an embedded store. Most starts have nothing to do here, so the work is loaded on first use. */
export class Backups {
  readonly #home: string;
  readonly #kept: number;

  /** `kept` is the number of daily ones. With 0, none is made. */
  constructor(home: string, kept: number) {
    this.#home = home;
    this.#kept = kept;
  }

  get isDue(): boolean {
    return this.#kept > 0 && !existsSync(nameBackup(this.#home, "daily"));
  }

  refuseEmptied(): void {
    if (!isEmptied(this.#home)) return;
    throw new StoreError("The store's file is empty, although it has backups.", { next: "Run throughline restore." });
  }

  async takeDaily(): Promise<void> {
    await (await import("./take.ts")).backUpDaily(this.#home, this.#kept);
  }

  async takeBeforeUpgrade(): Promise<void> {
    if (this.#kept > 0) await (await import("./take.ts")).backUpBeforeUpgrade(this.#home);
  }

  /** Carries erasures and revocations into them. Answers the paths of those that are too damaged for it. */
  async update(): Promise<string[]> {
    return existsSync(backupsFolderIn(this.#home)) ? (await import("./follow.ts")).updateBackups(this.#home) : [];
  }
}
