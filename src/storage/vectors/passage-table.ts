import sql from "sql-template-tag";
import type { StoreScope } from "../log/scope.ts";
import { decode, encode } from "./encoding.ts";

/** The vectors of text that is kept in files, by the hash of that text. Each text has one for each of its pieces. */
export class PassageTable {
  readonly #tx: StoreScope["tx"];

  constructor({ tx }: StoreScope) {
    this.#tx = tx;
  }

  async listHashes(): Promise<Set<string>> {
    return new Set(
      (await this.#tx.all<{ hash: string }>(sql`select hash from passage_vectors`)).map(({ hash }) => hash),
    );
  }

  async read(hashes: string[]): Promise<Map<string, Int8Array[]>> {
    const rows = await this.#tx.all<{ hash: string; bytes: string }>(
      sql`select hash, bytes from passage_vectors where hash ${this.#tx.isIn(hashes)}`,
    );
    return new Map(rows.map(({ hash, bytes }) => [hash, bytes.split(" ").map(decode)]));
  }

  add(passages: Map<string, Int8Array[]>): void {
    const rows = [...passages].map(([hash, vectors]) => ({ hash, bytes: vectors.map(encode).join(" ") }));
    this.#tx.insertMany("passage_vectors", rows);
  }

  remove(hashes: string[]): void {
    this.#tx.send(sql`delete from passage_vectors where hash ${this.#tx.isIn(hashes)}`);
  }
}
