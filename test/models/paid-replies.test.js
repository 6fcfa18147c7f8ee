import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, gate, withModels } from "../support/chat.js";
import { DatabaseSync } from "../support/sqlite.js";

const SETTINGS = { THROUGHLINE_DATABASE_URL: "", THROUGHLINE_DAILY_TOKEN_LIMIT: "100000" };
const readUsage = async (app) => (await app.call("check_environment")).usage;

/** Makes every write to these tables fail, until the returned function is called. */
function failWrites(machine, tables) {
  const run = (toSql) => {
    const database = new DatabaseSync(join(machine.home, "throughline.db"), { timeout: 60_000 });
    for (const table of tables) for (const change of ["insert", "update"]) database.exec(toSql(table, change));
    database.close();
  };
  run(
    (table, change) =>
      `create trigger ${table}_${change} before ${change} on ${table} begin select raise(abort, 'database or disk is full'); end`,
  );
  return () => run((table, change) => `drop trigger ${table}_${change}`);
}

test.for([
  ["chat", { message: "Hello", thread_id: "t" }],
  ["continue_project_story", { message: "Hello", project_id: "api" }],
])("%s returns a reply that cannot be saved, and counts it once the store works again", async ([tool, args]) => {
  const held = gate("A costly answer.");
  const { app, machine, provider } = await withModels({ one: held.reply }, SETTINGS);
  await app.call("create_project_context", { project_id: "api" });
  const asking = app.call(tool, args);
  await eventually(() => expect(provider.requests).toHaveLength(1));
  const mend = failWrites(machine, ["entries", "usage", "jobs"]);
  held.open();
  expect(await asking).toMatchObject({
    reply: "A costly answer.",
    saved: false,
    note: expect.stringContaining("disk is full"),
  });
  mend();
  await eventually(async () => expect(await readUsage(app)).toMatchObject({ reserved: 0, tokens: 110 }));
});

test("what a killed process had reserved is free at once", async () => {
  const { app, machine, provider } = await withModels({ one: { end: "hang" } }, SETTINGS);
  const doomed = await machine.serveProcess();
  await doomed.call("chat", { message: "Hello", wait_seconds: 0 });
  await eventually(() => expect(provider.requests).toHaveLength(1));
  expect((await readUsage(app)).reserved).toBeGreaterThan(8000);
  process.kill(doomed.pid, "SIGKILL");
  await eventually(async () => expect((await readUsage(app)).reserved).toBe(0));
});
