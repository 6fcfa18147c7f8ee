import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readDecisionRecord } from "../../../../src/features/projects/importers/decision-record.ts";
import { ROOT, texts, world } from "../../../support/world.js";

const record = (status, decision = "Do it.") =>
  `# 7. A title\n\nDate: 2024-03-05\n\n## Status\n\n${status}\n\n## Decision\n\n${decision}\n`;

async function imported(files) {
  const machine = world();
  const load = async (more = {}) => {
    for (const [name, content] of Object.entries(more)) machine.file(`adr/${name}`, content);
    return machine.run(["import", "adr", "--project", "p"]);
  };
  if (!files) cpSync(join(ROOT, "examples", "decisions"), machine.folder("adr"), { recursive: true });
  const result = await load(files);
  return { result, load, app: await machine.serve({ cwd: machine.repository("p") }) };
}

test("the example folder gives its standing decisions, dated, and keeps the rest as history", async () => {
  const { result, app } = await imported();
  expect(result).toEqual({ code: 0, stdout: "5 imported, 0 unchanged, 0 skipped in p.\n", stderr: "" });
  const { latestDecisions } = await app.context();
  expect(latestDecisions).toMatchObject([
    { note: "4. Weigh bulk seed: Bulk seed is stocked in grams until it is packed.", at: "2025-06-09T00:00:00.000Z" },
    { note: expect.stringContaining("SQLite") },
    { status: "amended by 4. Weigh bulk seed" },
  ]);
  // A superseded record's words lead to its successor, and never to itself.
  expect(await app.search("fee 200")).toMatchObject([{ id: latestDecisions[1].id, replaces: expect.any(String) }]);
  expect(await app.search("fee 200", { include_history: true })).toMatchObject([{ history: true }, { history: true }]);
  const { id } = latestDecisions[1];
  expect(await app.notes({ history_of: id })).toMatchObject([
    { id },
    { note: expect.stringContaining("# 1."), replaced_by: id },
  ]);
});

test("a second import changes nothing, and after an edit only what changed", async () => {
  const { load, app } = await imported({ "0001-a.md": record("Accepted"), "0002-b.md": record("Accepted", "Other.") });
  expect((await load({ "0001-a.md": `\ufeff${record("Accepted").replaceAll("\n", "\r\n")}` })).stdout).toContain(
    "0 imported, 2 unchanged",
  );
  expect((await load({ "0001-a.md": record("Deprecated") })).stdout).toContain("1 imported, 1 unchanged");
  expect(await app.notes()).toHaveLength(1);
  await load({ "0001-a.md": record("Accepted") });
  expect(await app.notes()).toHaveLength(2);
});

test("a record replaced here stays replaced until its file changes", async () => {
  const { load, app } = await imported({ "0001-a.md": record("Accepted") });
  await app.save("decision", "Do not.", { replaces: (await app.notes())[0].id, topic: "it" });
  expect((await load()).stdout).toContain("0 imported, 1 unchanged");
  expect(texts(await app.notes())).toEqual(["Do not."]);
  await load({ "0001-a.md": record("Accepted", "Do it after all.") });
  expect(await app.notes()).toMatchObject([{ note: expect.stringContaining("after all"), topic: "it" }]);
});

test("a record that only its successor marks is history too", async () => {
  const { app } = await imported({
    "0001-a.md": record("Accepted", "Old."),
    "0002-b.md": record("Accepted\n\nSupersedes ADR-0001", "New."),
  });
  expect(texts((await app.context()).latestDecisions)).toEqual(["7. A title: New."]);
});

test("what is no record is named with its cause", async () => {
  const { result } = await imported({
    "0001-a.MD": record("Accepted"),
    "README.md": "# Decisions\n",
    "template.md": record("Proposed"),
    "0002-latin.md": Buffer.from(record("Accepté"), "latin1"),
  });
  expect(result.stdout).toContain("1 imported, 0 unchanged, 3 skipped");
  expect(result.stderr).toMatch(/latin.md, line 1: .*UTF-8.*README.md, line 1: It is not a decision record.*template/s);
});

test.each([
  [record("Accepted"), false, undefined],
  [record("Proposed"), false, "proposed"],
  [record("Partly superseded"), false, "partly superseded"],
  [record("Superseded in part by [9](0009-x.md)"), false, "superseded in part by 9"],
  [record("Accepted\n\nSupersedes [2. Rejected ideas](0002-x.md)"), false, undefined],
  [record("Accepted\n\nAmends [2. Deprecated fields](0002-x.md)"), false, undefined],
  [record("Accepted", "Status: rejected is what the API answers."), false, undefined],
  [record("Accepted\n\nSuperceded by [9](0009-x.md)"), true],
  [record("~~Accepted~~ **SUPERSEDED**"), true],
  [record("❌ Rejected"), true],
  [record("Accepted, later deprecated"), true],
  ["# Title\n\n* Status: deprecated\n* Date: 2024-03-05\n", true],
  ["# Title\n\n**Status:** Rejected\n\n**Date:** 5 March 2024\n", true],
  ["# Title\n\n| Status | Rejected |\n|---|---|\n| Date | 2024-03-05 |\n", true],
  ["Title\n=====\n\nDate: 2024-03-05\n\nSTATUS\n------\n\nrejected\n", true],
  ['---\nStatus: "superseded by ADR-0009"\ndate: 2024-03-05\n---\n# Title\n', true],
  ["---\ndate: 2024-03-05\n---\n# Title\n\n## Decision Outcome\n\nChosen.\n", false, undefined],
])("status and date are read from %j", (markdown, isHistory, ...label) => {
  expect(readDecisionRecord(markdown, "0007-a.md")).toMatchObject({
    isHistory,
    at: "2024-03-05T00:00:00.000Z",
    ...(label.length > 0 && { label: label[0] }),
  });
});

test.each([
  ["Accepted. Replaced the old queue.", false],
  ["Accepted (Redis was rejected)", false],
  ["Accepted; the v1 API is deprecated", false],
  ["Superseded by [12. Partially shard the DB](0012-partially-shard.md)", true],
  ["Partially implemented, superseded by 12", true],
  ["Accepted 2020-01-01 Superseded 2021-02-02", true],
  ["This decision has been superseded by 12", true],
  ["Declined", true],
  ["Not accepted", true],
])("whether %j is history: %s", (status, isHistory) => {
  expect(readDecisionRecord(record(status), "0007-a.md").isHistory).toBe(isHistory);
});

test("each folder has its own names and numbers", async () => {
  const machine = world();
  machine.file("m/a/0001-db.md", record("Accepted", "Postgres."));
  machine.file("m/b/0001-rest.md", record("Accepted", "REST."));
  machine.file("m/b/0002-grpc.md", record("Accepted\n\nSupersedes ADR-0001", "gRPC."));
  machine.file("n/0001-db.md", record("Accepted", "MySQL.").replace("2024-03-05", "03/04/2019"));
  const load = (folder) => machine.run(["import", folder, "--project", "p"]);
  await load("m");
  expect((await load("n")).stderr).toContain('"03/04/2019"');
  expect((await load("m")).stdout + (await load("n")).stdout).toMatch(/^0 imported.*\n0 imported/);
  const { stdout } = await machine.run(["resume", "p"]);
  expect(stdout.match(/Postgres|REST|gRPC|MySQL/g).sort()).toEqual(["MySQL", "Postgres", "gRPC"]);
});

test("private text that spans a heading stays out of the gist too", async () => {
  const machine = world();
  const file = machine.file(
    "0001-a.md",
    "# Pay\n\nStatus: Accepted\n\n<private>\n\n## Decision\n\nQuokka rates.\n</private>\n",
  );
  expect((await machine.run(["import", file, "--project", "api"])).stdout).toContain("1 imported");
  expect(machine.storedBytes().includes("Quokka")).toBe(false);
});
