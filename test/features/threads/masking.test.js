import { generateKeyPairSync, randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { findCredentials } from "../../../src/tool/masking/credentials.ts";
import { withModels } from "../../support/chat.js";
import { jsonLines, texts, world } from "../../support/world.js";

// Put together here, so that no scanner takes this file for a leak.
const fake = (prefix, length, letters = "aB3xZ9") => prefix + letters.repeat(length).slice(0, length);
const GITHUB = fake("ghp_", 36);
const PEM = generateKeyPairSync("ec", { namedCurve: "P-256" })
  .privateKey.export({ type: "pkcs8", format: "pem" })
  .trim();
const foundIn = async (text) => (await findCredentials(text)).map(({ start, end }) => text.slice(start, end));

test.each([
  GITHUB,
  fake("github_pat_", 82),
  fake("sk-ant-api03-", 95),
  fake("sk-proj-", 120),
  fake("sk-", 48),
  fake("AIza", 35),
  fake("AKIA", 16, "Q7"),
  fake("xoxb-1234-5678-", 24),
  fake("glpat-", 20),
  fake("xai-", 80),
  PEM,
  PEM.replace(/\n/g, "\n     2\t"),
  PEM.replaceAll("\n", "\n-"),
  PEM.replaceAll("\n", '\\n" +\n"'),
  PEM.replaceAll("\n", "\r\n"),
  PEM.replaceAll("\n", "\\n"),
])("finds %#", async (secret) => {
  for (const text of [secret, `KEY="${secret}", or so`, `密钥${secret}。`, `"log":"key:\\n${secret}\\n"`])
    expect(await foundIn(text)).toEqual([secret]);
});

test("finds only the secret part of an address or an assignment", async () => {
  const secret = fake("", 40, "aB3/+Z");
  expect(
    await foundIn(`postgres://app:p@ss!w0rd@db:5432/x redis://:hunter2@cache aws_secret_access_key = ${secret}`),
  ).toEqual(["p@ss!w0rd", "hunter2", secret]);
});

test.each([
  ["_", GITHUB, "_"],
  ["postgres://me@corp:", "hunter22", "@db/x"],
  ["postgres://me:", "ab/cd9", "@db/x"],
  ["jdbc:postgresql://db/x?user=me&password=", "hunter22", "&ssl=true"],
  ["aws configure set aws_secret_access_key ", fake("", 40, "aB3/+Z"), ""],
])("finds what follows %s", async (before, secret, after) =>
  expect(await foundIn(before + secret + after)).toEqual([secret]),
);

test.each([
  "docker://node:20@sha256:0a1f git+ssh://git@example.com:team/api.git@v1",
  `Commit ${fake("", 40, "0a1f")}, sha256:${fake("", 64, "0a1f")}, id ${randomUUID()}`,
  "Use sk-learn-pipelines-for-the-feature-work-in-2024 and the task-queue-0123456789abcdef0123456789abcdef",
  "postgres://user:password@localhost mysql://root:<secret>@db https://ci:$TOKEN@host",
  "http://localhost:3000/@vite/client git@example.com:team/api.git ssh://git@host:22/x",
  "A file starts with -----BEGIN PRIVATE KEY----- and is never committed.",
  '"integrity": "sha512-Zm9vYmFyYmF6cXV4Zm9vYmFyYmF6cXV4Zm9vYmFyYmF6cXV4=="',
])("leaves alone: %s", async (text) => expect(await foundIn(text)).toEqual([]));

test("no tool stores a credential or sends one to a model, and each says that it masked", async () => {
  const { app, machine, provider } = await withModels({ m: `Try ${fake("gho_", 36)}` });
  const [text, project_id, thread_id] = [`Deploy with ${GITHUB} today.`, "api", "t"];
  for (const [tool, args] of Object.entries({
    create_project_context: { project_id, initial_summary: text },
    append_project_note: { project_id, kind: "task", note: text, status: `after ${GITHUB}`, files: [`a?${GITHUB}`] },
    update_project_summary: { project_id, summary: `${text} Again.` },
    continue_project_story: { project_id, message: text },
    summarize_project_context: { project_id },
    chat: { thread_id, message: text, system_prompt: text },
    save_artifact: { thread_id, title: "deploy", content: text },
    update_artifact: { thread_id, filename: "deploy", content: `${text} Again.` },
  }))
    expect((await app.call(tool, args)).masked, tool).toEqual(["github token"]);
  expect(texts(await app.notes({ project_id }))).toEqual(["Deploy with [masked github token] today."]);
  expect((await app.save("task", text, { project_id, status: "done" })).replaced).toBeDefined();
  expect(machine.storedBytes() + JSON.stringify(provider.requests)).not.toContain(GITHUB.slice(4));
});

test("imports are masked, once, and a restored export keeps its bytes", async () => {
  const machine = world();
  machine.file("in/notes.jsonl", jsonLines([{ kind: "memo", note: GITHUB }]));
  machine.file("in/chat.json", JSON.stringify([{ role: "user", content: GITHUB }]));
  machine.file("in/0001-key.md", `# 1. Key\n\n## Status\n\nAccepted\n\n## Decision\n\nUse ${GITHUB}`);
  const load = () => machine.run(["import", machine.folder("in"), "--project", "api"]);
  expect(await load()).toMatchObject({
    stdout: expect.stringMatching(/^3 imported/),
    stderr: expect.stringContaining("masked"),
  });
  expect((await load()).stdout).toMatch(/^0 imported/);
  expect(machine.storedBytes().includes(GITHUB.slice(4))).toBe(false);

  const id = "a".repeat(26);
  const entry = {
    id,
    key: id,
    clock: 1,
    at: "2026-01-01T00:00:00.000Z",
    author: "",
    kind: "memo",
    replaces: [],
    body: { note: GITHUB },
  };
  await machine.run([
    "import",
    machine.file("export.jsonl", jsonLines([{ throughline: 1, stream: id, type: "project", entries: 1 }, entry])),
  ]);
  expect(machine.storedBytes().includes(GITHUB)).toBe(true);
});
