import type { Sql } from "./database.ts";

/**
 * - `view_version`: the rules by which the view was built.
 * - `catalogue`: changes with any stream's catalogue. Random, so that a rolled-back value never comes up again.
 * - `unscrubbed`: set from an erasure until the files are known to be clean of it.
 */
type MetaName = "view_version" | "catalogue" | "unscrubbed";

export async function readMeta({ db }: Sql, name: MetaName): Promise<string | undefined> {
  return (await db.selectFrom("meta").select("value").where("name", "=", name).executeTakeFirst())?.value;
}

export async function writeMeta({ db }: Sql, name: MetaName, value: string): Promise<void> {
  await db
    .insertInto("meta")
    .values({ name, value })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
    .execute();
}
