import { cpSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readDecisionRecord } from "../../../../src/features/projects/importers/records/record.ts";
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
  return { result, load, machine, app: await machine.serve({ cwd: machine.repository("p") }) };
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

/** Each gives a record whose status is the given word. */
const FORMS = {
  "a label in bold, and the value on the next line": (word) =>
    `# T\n\n**Status**\n${word}\n\n**Context**\nIt was slow.`,
  "a label, and the value in the next paragraph": (word) => `# T\n\n**Status:**\n\n${word}\n\nRejected ideas follow.`,
  "a numbered heading": (word) => `# T\n\n## 1. Status\n\n${word}\n`,
  "a heading with an emoji": (word) => `# T\n\n## 🚦 Current status:\n\n_${word}_\n`,
  "a heading that holds it": (word) => `# T\n\n## Status: ${word}\n`,
  "a subheading": (word) => `# T\n\n## Status\n\n### ${word}\n`,
  "a line of several fields": (word) => `# T\n\nDate: 2024-03-05 | Status: ${word} | Author: Platform\n`,
  "fields with no separator": (word) => `# T\n\n**Date:** 2024-03-05 **Status:** ${word} **Deciders:** all\n`,
  "fields between breaks": (word) => `# T\n\nDate: 2024-03-05<br>Status: ${word}<br>By: all\n`,
  "a dash": (word) => `# T\n\nStatus – ${word}\n`,
  "a quotation": (word) => `# T\n\n> **Status**: \`${word}\`\n`,
  "TOML front matter": (word) => `+++\ntitle = "T"\ndate = 2024-03-05\n[extra]\nstatus = "${word}"\n+++\nText.`,
  "a list in front matter": (word) => `---\nstatus:\n  - ${word}\nsuperseded_by: null\n---\n# T`,
  "a table's column": (word) => `# T\n\n| Date | Status | Author |\n|-|-|-|\n| 2024-03-05 | ${word} | all |\n`,
  "a table's first column": (word) => `# T\n\n| Status | Date |\n|-|-|\n| ${word} | 2024-03-05 |\n`,
  "a table's row": (word) => `# T\n\n| Field | Value |\n|-|-|\n| Date | 2024-03-05 |\n| **Status** | ${word} |\n`,
  "a table in HTML": (word) => `# T\n\n<table>\n<tr><th>Status</th>\n<td><p>${word}</p></td></tr></table>\n`,
  "a badge": (word) => `# T\n\n![](https://img.shields.io/badge/status-${word}-red)\n`,
  "a checklist": (word) => record(`- [ ] Draft\n- [x] ${word}\n- [ ] Deprecated\n- [ ] Superseded by 9`),
  "a dated log": (word) => record(`- 2024-01-01: Accepted\n- 2024-02-01: Deprecated\n- 2024-03-01: ${word}`),
  "a log with the latest first": (word) => record(`${word} (1 March 2024)\n\nDeprecated (1 February 2024)`),
  "a log in a table": (word) =>
    record(`| Date | Status |\n|-|-|\n| 2024-01-01 | Deprecated |\n| 2024-02-01 | ${word} |`),
  "a sequence": (word) => record(`Draft → Deprecated → ${word}`),
  "a menu with a choice in bold": (word) => record(`Draft | **${word}** | Deprecated | Withdrawn`),
  "options with statuses of their own": (word) =>
    `# T\n\nStatus: ${word}\n\n## Options\n\n### Redis\n\n#### Status\n\nRejected\n\n### None\n\nStatus: Accepted\n`,
  "an empty field for a successor": (word) => `# T\n\n- Status: ${word}\n- Superseded by: —\n- Supersedes: none\n`,
  "a comment and code": (word) => record(`<!-- Deprecated -->\n${word}\n\n\`\`\`\nWithdrawn\n\`\`\``),
  "a field.rst": (word) => `===\nT\n===\n\n:Date: 2024-03-05\n:Status: ${word}\n`,
  "a section.rst": (word) => `T\n###\n\nStatus\n******\n\n.. Deprecated\n\n**${word}**\n\nContext\n*******\n\nVoid\n`,
  "a grid.rst": (word) => `T\n===\n\n+--------+----------+\n| Status | ${word} |\n+--------+----------+\n`,
  "a list table.rst": (word) =>
    `T\n===\n\n.. list-table::\n\n   * - Date\n     - 2024-03-05\n   * - Status\n     - ${word}\n`,
  "an attribute.adoc": (word) => `= T\n:status: ${word}\n:revdate: 2024-03-05\n`,
  "a section.adoc": (word) => `= T\n\n== Status\n// Deprecated\n*${word}*\n\n== Context\nVoid\n`,
  "a table.adoc": (word) => `= T\n\n[cols="h,1"]\n|===\n|Date\n|2024-03-05\n\n|Status\n|${word}\n|===\n`,
};

test.each(Object.keys(FORMS))("the status is read from %s", (form) => {
  const read = (word) => readDecisionRecord(FORMS[form](word), `SHOP-ADR-0007-a${form.match(/\.\w+$/) ?? ".md"}`);
  expect(read("Rejected")).toMatchObject({ isHistory: true, doubts: [] });
  expect(read("Accepted")).toMatchObject({ isHistory: false, label: undefined, doubts: [] });
  expect(read("Proposed")).toMatchObject({ isHistory: false, label: expect.stringMatching(/^proposed/), doubts: [] });
});

test.each([
  [record("Reverted by 7"), ["7"]],
  [record("Withdrawn"), []],
  [record("Obsolete since 2024"), []],
  [record("Superseded on 2024-05-06 by ADR-0012"), ["12"]],
  [record("No longer applies"), []],
  ["---\nstatus: accepted\nsuperseded_by: 0012-b.md\n---\n# T\n", ["0012-b", "12"]],
  [
    "# T\n\n> **Warning:** this ADR has been superseded by [the next](0012-b.md).\n\n## Status\n\nAccepted\n",
    ["0012-b"],
  ],
  ["# [Rejected] T\n\n## Decision\n\nDo it.\n", []],
])("%j is retired, by %j", (markdown, supersededBy) => {
  expect(readDecisionRecord(markdown, "0007-a.md")).toMatchObject({ isHistory: true, supersededBy });
});

test("a status that is not understood is named, and shows as a label", async () => {
  const { result, app } = await imported({
    "0001-a.md": record("Abgelehnt"),
    "0002-b.md": record("proposed | rejected | accepted", "Other."),
    "0003-c.md": record("- [ ] Accepted\n- [ ] Rejected", "Third."),
    "0004-d.md": record("Open", "Fourth."),
  });
  expect(result.stderr.match(/\d-\w.md: the status "[^"]*"/g)).toEqual([
    '1-a.md: the status "Abgelehnt"',
    '2-b.md: the status "proposed | rejected | accepted"',
    '3-c.md: the status "nothing is ticked"',
  ]);
  expect((await app.notes()).map(({ status }) => status).sort()).toEqual([
    "abgelehnt",
    "nothing is ticked",
    "proposed | rejected | accepted",
    "undecided",
  ]);
});

test.each([
  ["# T\n\nDate started: 2024-03-05\n\n## What\n\nCache it.\n\n## Why\n\nSpeed.", "a.md", "T: Cache it. Why: Speed."],
  ["# T\n\nCreated: 5 March 2024\n\n**Decision:** Cache\nit.\n\nMore.", "1-a.md", "T: Cache it."],
  ["# T\n\nStatus: Accepted (2024-03-05)\n\n## Notes\n\nWe will cache it.", "1-a.md", "T: We will cache it."],
  ["T\n===\n\n:Created: 20240305\n\nDecision\n--------\n\nUse ``lru``.\n", "1-a.rst", "T: Use lru."],
  ["= T\n:revdate: 2024-03-05\n\n== Decision\nSee link:b.adoc[that].\n", "1-a.adoc", "T: See that."],
])("date and gist are read from %j", (text, name, gist) => {
  expect(readDecisionRecord(text, name)).toMatchObject({ gist, at: "2024-03-05T00:00:00.000Z" });
});

test("a renamed record replaces its earlier self, and a missing one is marked until it is back", async () => {
  const files = { "0001-a.md": record("Accepted", "Use SQLite."), "0002-b.md": record("Accepted", "Use Hono.") };
  const { load, app, machine } = await imported({ ...files, "0003-c.md": record("Accepted", "Use Zod.") });
  const at = (name) => join(machine.folder("adr"), name);
  renameSync(at("0001-a.md"), at("0001-store.md"));
  rmSync(at("0002-b.md"));
  const { stdout, stderr } = await load({ "0001-store.md": record("Accepted", "Use SQLite in WAL mode.") });
  expect(stdout).toContain("1 imported, 1 unchanged");
  expect(stderr).toMatch(/^[^\n]*0002-b.md is missing[^\n]*\n$/);
  const list = async () =>
    (await app.context()).latestDecisions.map(({ note, stale = "" }) => `${note.slice(12)}${stale}`).sort();
  expect(await list()).toEqual(["Use Hono.0002-b.md", "Use SQLite in WAL mode.", "Use Zod."]);
  expect(await app.search("Hono")).toMatchObject([{ stale: ["0002-b.md"] }]);

  await load({ "0002-b.md": files["0002-b.md"], "0001-a.md": record("Accepted", "Another matter.") });
  expect(await list()).toEqual(["Another matter.", "Use Hono.", "Use SQLite in WAL mode.", "Use Zod."]);
  expect(await load()).toMatchObject({ stdout: expect.stringContaining("0 imported, 4 unchanged"), stderr: "" });
});

test.each([
  [record("Accepted\n\nSuperseded by: N/A"), false],
  [record("Accepted\n\nSuperseded by: —"), false],
  ["# T\n\n* Status: Accepted\n* Superseded by: (none yet)\n", false],
  ["# T\n\n* Status: Accepted\n* Superseded by: not applicable\n", false],
  ["# T\n\n- Status: Accepted\n- Deprecated: no\n", false],
  [record("Accepted (Option B: rejected)"), false],
  [record("Accepted\n\nRejected Memcached because it has no persistence."), false],
  [record("Rejected on 2024-01-01, accepted on 2024-02-01"), false],
  [
    `${record("Accepted")}\n## Changelog\n\n- 2024-01-01: Proposed\n- 2024-06-01: Dropped the section on caching\n`,
    false,
  ],
  [record("Accepted by the team, later superseded by ADR 1"), true],
  [record("Accepted by the team, 2024-01-05; withdrawn 2024-03-01"), true],
  [record("- 2024-01-05 Accepted by the team\n- 2024-03-01 Reviewed by the board and rejected"), true],
  [record("Proposed by the team, rejected by the board"), true],
  ["# T\n\n**Status** Rejected\n", true],
  ["# T\n\n## Status (Rejected)\n\n## Decision\n\nDo it.\n", true],
  ["# T\n\n## Decision\n\nDo it.\n\n## History\n\n- 2024-01-01: Accepted\n- 2024-06-01: Rejected\n", true],
  [`${record("Accepted")}\n## Changelog\n\n- 2024-06-01: Withdrawn\n`, true],
  [record("[ ] Accepted [x] Rejected"), true],
  ["# T\n\nStatus: ☐ Accepted ☑ Rejected\n", true],
])("only the record's own fate counts in %j", (markdown, isHistory) => {
  expect(readDecisionRecord(markdown, "0007-a.md")).toMatchObject({ isHistory, label: undefined });
});

test("a status in another language is named, and not passed over", () => {
  expect(readDecisionRecord("# T\n\n## Estado\n\nRechazado\n", "0007-a.md").doubts[0]).toContain("Rechazado");
});
