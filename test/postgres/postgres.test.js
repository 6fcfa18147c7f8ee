import { expect, onTestFinished, test } from "vitest";
import { readDirectory } from "../../src/features/projects/identity/directory.ts";
import { eventually, filler, importTurns } from "../support/chat.js";
import { query, startPostgres } from "../support/postgres.js";
import { startServer, tokenOf } from "../support/server.js";
import { openMachineStore } from "../support/store.js";
import { carry, everyNote, importNotes, world } from "../support/world.js";

const onSqlite = () => world({ THROUGHLINE_DATABASE_URL: "" });

test("an export moves a user to PostgreSQL and back, and the same search gives the same hits", async () => {
  const machines = [onSqlite(), world(), onSqlite()];
  const words = [
    "garden",
    "Éclair",
    "weather",
    "物語",
    "get_user_id",
    "nul\u0000",
    "back\\slash",
    '"quoted"',
    "{a,b}",
    "NULL",
    "😀",
  ];
  const text = (index) => `${words.filter((_, at) => (index >> at) & 1).join(" ")} ${index % 7}`;
  await importNotes(
    machines[0],
    "api",
    Array.from({ length: 5000 }, (_, index) => ({ kind: "memo", note: `${text(index)} n${index}` })),
  );
  await importTurns(
    machines[0],
    "t",
    filler(300).map((turn, index) => ({ ...turn, name: "Ana", content: `${turn.content} ${text(index * 7)}` })),
  );
  await carry(machines[0], machines[1]);
  await carry(machines[1], machines[2]);
  const answers = [];
  for (const app of await Promise.all(machines.map((machine) => machine.serve()))) {
    const all = {
      kind: (await app.call("check_environment")).store.kind,
      context: await app.context({ project_id: "api" }),
    };
    for (const query of [...words, "What did Ana say of the garden weather?"])
      all[query] = await app.search(query, { scope: "all", limit: 30, max_tokens: 9000 });
    answers.push(all);
  }
  expect(answers[0].garden).toHaveLength(30);
  expect(answers.slice(1)).toEqual([{ ...answers[0], kind: "postgresql" }, answers[0]]);
});

test("when the database crashes, calls fail clearly and then recover, and no acknowledged write is lost", async () => {
  const cluster = await startPostgres();
  onTestFinished(cluster.close);
  const machine = world({ THROUGHLINE_DATABASE_URL: cluster.url });
  const server = await startServer(machine);
  const [remote, local] = [await server.connect(await tokenOf(machine, "ana")), await machine.serve()];
  const project = { project_id: "api" };
  await remote.call("create_project_context", project);
  const acknowledged = [];
  const results = await Promise.allSettled(
    Array.from({ length: 120 }, async (_, index) => {
      const { id } = await (index % 2 ? remote : local).save("memo", `Note ${index}`, project);
      if (acknowledged.push(id) === 30) cluster.crash();
    }),
  );
  const failures = results.flatMap(({ reason }) => reason?.message ?? []);
  expect(failures.length).toBeGreaterThan(0);
  expect(failures.filter((text) => !text.includes("Check that it is running") || text.includes("hunter2"))).toEqual([]);
  expect((await server.send("/healthz")).status).toBe(503);
  cluster.start();
  await eventually(async () => expect((await server.send("/healthz")).status).toBe(200));
  for (const app of [remote, local])
    expect((await everyNote(app, project)).map(({ id }) => id)).toEqual(expect.arrayContaining(acknowledged));
});

test("a wrong address is explained without being quoted", async () => {
  const { THROUGHLINE_DATABASE_URL: url } = world().env;
  for (const [address, advice] of [
    [`${url}x`, "Create that database"],
    [url.replace("postgres:", "mysql:"), "postgres://"],
  ]) {
    const { code, stdout } = await world({ THROUGHLINE_DATABASE_URL: address }).run(["doctor"]);
    expect([code, stdout]).toEqual([1, expect.stringContaining(advice)]);
    expect(stdout).not.toContain("hunter2");
  }
});

test("a write that holds one project makes only that project's writers wait", async () => {
  const machine = world();
  const app = await machine.serve();
  for (const project_id of ["api", "web"]) await app.call("create_project_context", { project_id });
  const { journal } = openMachineStore(machine);
  const { streamId } = (await journal.read(readDirectory)).findByName("api");
  const order = [];
  let waiting;
  await journal.write(async () => {
    waiting = app.save("memo", "Waits.", { project_id: "api" }).then(() => order.push("api"));
    const ungranted =
      "select count(*) from pg_locks join pg_database on database = oid where not granted and datname = current_database()";
    await eventually(() => expect(query(machine.env.THROUGHLINE_DATABASE_URL, ungranted)).toBe("1\n"));
    await app.save("memo", "Goes ahead.", { project_id: "web" });
    order.push("web");
  }, [streamId]);
  await waiting;
  expect(order).toEqual(["web", "api"]);
});
