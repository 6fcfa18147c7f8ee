import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../support/chat.js";
import { startServer, tokenOf } from "../support/server.js";
import { DatabaseSync } from "../support/sqlite.js";
import { connect, copyBuild, inRepository, texts, tokens, world } from "../support/world.js";

test("unknown arguments are named under ignored, by every way in, and within the budget", async () => {
  const { app, machine, cwd } = await inRepository();
  expect((await app.save("memo", "Kept.", { mood: "calm", colour: null })).ignored).toEqual(["mood"]);
  expect(await app.context({ dry_run: true })).toMatchObject({ ignored: ["dry_run"] });
  expect(await app.context()).not.toHaveProperty("ignored");
  const { stdout } = await machine.run(["call", "list_project_notes", '{"verbose":1}'], { cwd });
  expect(JSON.parse(stdout).ignored).toEqual(["verbose"]);
  const remote = await (await startServer(machine)).connect(await tokenOf(machine, "ana"));
  expect((await remote.context({ project_id: "api", verbose: 1 })).ignored).toEqual(["verbose"]);

  await app.save("memo", "word ".repeat(900));
  const many = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`unheard_of_${index}`, 1]));
  const context = await app.context({ ...many, max_tokens: 300 });
  expect(context.ignored.at(-1)).toBe(`and ${301 - context.ignored.length} more`);
  expect(tokens(context)).toBeLessThanOrEqual(300);
});

test("a budget that is too small is told what it needs, with the notices", async () => {
  const { app } = await inRepository();
  await app.save("memo", "word ".repeat(900));
  await app.save("memo", "Another word.");
  const search = { query: "word", an_argument_with_a_long_name: 1, and_another: 1 };
  const refused = await app.error("search_memory", { ...search, max_tokens: 50 });
  const needed = Number(refused.match(/at least (\d+) tokens/)[1]);
  expect(needed).toBeGreaterThan(50);
  expect((await app.call("search_memory", { ...search, max_tokens: needed + 5 })).hits).toHaveLength(1);
});

test("every tool that writes refuses a dry run or a preview that it does not have", async () => {
  const { app } = await inRepository();
  const { tools } = await app.client.listTools();
  const writing = tools.filter(({ annotations }) => !annotations.readOnlyHint);
  expect(writing.map(({ name }) => name)).toContain("edit_chapter");
  for (const { name, inputSchema } of writing)
    for (const trial of ["dry_run", "dryRun", "preview"])
      if (!(trial.replace("R", "_r") in inputSchema.properties))
        expect(await app.error(name, { [trial]: true }), name).toContain("nothing was done");
  await app.save("memo", "Meant.", { dry_run: false });
  expect(texts(await app.notes())).toEqual(["Meant."]);
});

/** Makes each write fail inside SQLite with a message that quotes the note, as a defect might. */
async function withDefect(settings) {
  const { app, machine } = await inRepository(settings);
  await app.save("memo", "First.");
  const database = new DatabaseSync(join(machine.home, "throughline.db"));
  database.exec("create trigger defect before insert on entries begin select raise(abort, new.body); end");
  database.close();
  return { app, machine, log: join(machine.home, "defects.log") };
}

test("a defect leaves its stack in a log that the error names, with no text of the user's", async () => {
  const { app, machine, log } = await withDefect({ OPENAI_API_KEY: "key-of-the-user-1234" });
  const note = {
    project_id: "api",
    kind: "memo",
    note: "Quokka.\n    at quokka (secret.js:1:1)\nkey-of-the-user-1234",
  };
  expect(await app.error("append_project_note", note)).toContain(log);
  const remote = await (await startServer(machine)).connect(await tokenOf(machine, "ana"));
  const told = await remote.error("append_project_note", note);
  expect(told).toContain("defects.log");
  expect(told).not.toMatch(new RegExp(`${machine.home}|Quokka`));
  await eventually(() => expect(readFileSync(log, "utf8").trim().split("\n")).toHaveLength(2));
  const logged = readFileSync(log, "utf8");
  expect(JSON.parse(logged.split("\n")[0]).stack.join()).toContain("insertMany");
  expect(logged).not.toMatch(/quokka|key-of-the-user/i);
});

test("the log of defects is bounded", async () => {
  const { app, machine, log } = await withDefect();
  const fail = () => app.error("append_project_note", { kind: "memo", note: "Again." });
  for (const full of [1, 2]) {
    machine.file(".throughline/defects.log", `${String(full).repeat(256 * 1024)}\n`);
    await fail();
    await eventually(() => expect(statSync(log).size).toBeLessThan(10_000));
    expect(readFileSync(`${log}.1`, "utf8")[0]).toBe(String(full));
  }
  expect(existsSync(`${log}.2`)).toBe(false);
});

test("when an upgrade replaces the files of a running server, it says to restart", async () => {
  const machine = world();
  const installed = copyBuild(machine);
  const cwd = machine.repository("api");
  const app = await connect({ command: process.execPath, args: [join(installed, "main.js")], cwd, env: machine.env });
  await app.save("memo", "Before.");
  for (const name of readdirSync(installed)) rmSync(join(installed, name), { recursive: true });
  expect(await app.error("list_books", {})).toMatch(/^Throughline's files have changed.* Restart/);
  expect(texts(await app.notes())).toEqual(["Before."]);
});
