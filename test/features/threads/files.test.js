import { generateKeyPairSync } from "node:crypto";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withModels } from "../../support/chat.js";
import { startServer, tokenOf } from "../../support/server.js";
import { carry, git, tokens, world } from "../../support/world.js";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
const KEY = `ghp_${"aB3dE6gH9".repeat(4)}`;

async function withCode(files, script = { m: "Fine." }, settings = {}) {
  const { machine, provider } = await withModels(script, settings);
  const cwd = machine.repository("api");
  const write = (name, content) => machine.file(`api/${name}`, content);
  for (const [name, content] of Object.entries(files)) write(name, content);
  git(cwd, "add", "-f", ".");
  git(cwd, "commit", "--allow-empty", "-m", "Start");
  const app = await machine.serve({ cwd });
  const chat = (args) => app.call("chat", { message: "Look.", thread_id: "t", ...args });
  return { machine, provider, cwd, app, write, chat, shown: () => provider.requests.at(-1).text };
}
const names = (omitted) => omitted.map(({ name }) => name).sort();

test("paths, folders, globs and lines are sent with their numbers, and with the notes that cite them", async () => {
  const { app, chat, shown } = await withCode({
    "a.ts": "\ufeffone\r\ntwo\r\nthree\r\nfour\r\n",
    "lib/b.ts": "bee\n",
    "docs/c.md": "sea\n",
    "docs/d.txt": "dee\n",
  });
  await app.save("decision", "Bees are never cached.", { files: ["lib/b.ts"] });
  await app.save("decision", "Quokkas are unrelated.");
  expect((await chat({ files: ["a.ts:2-3", "lib", "**/*.md"] })).sent).toEqual(["a.ts:2-3", "lib/b.ts", "docs/c.md"]);
  expect(shown()).toMatch(/>\n2\ttwo\n3\tthree\n<.*1\tbee.*1\tsea.*Bees are never cached/s);
  expect(shown()).not.toMatch(/four|dee|Quokka/);
});

test.each([
  ["working", ["diff of a.ts", "diff of b.ts", "diff of new.ts"]],
  ["staged", ["diff of a.ts"]],
  ["HEAD~1..HEAD", ["diff of a.ts", "diff of b.ts"]],
])("the diff %s is sent once, and not remembered", async (diff, sent) => {
  const { chat, write, cwd, shown } = await withCode({ "a.ts": "old a\n", "b.ts": "old b\n" });
  write("a.ts", "new a\n");
  git(cwd, "add", "a.ts");
  write("b.ts", "new b\n");
  write("new.ts", "untracked\n");
  expect((await chat({ diff })).sent).toEqual(sent);
  expect(shown()).toMatch(/^[+-]old a$/m);
  expect((await chat()).sent).toBeUndefined();
});

test.each(["--output=x", "HEAD:.env", "nowhere..HEAD"])("%s is no diff", async (diff) => {
  const { app, provider } = await withCode({ ".env": "A=1" });
  expect(await app.error("chat", { message: "Look.", diff })).toContain("no range");
  expect(provider.requests).toEqual([]);
});

test("a later turn sees the present text once, until files is none", async () => {
  const { chat, write, shown } = await withCode({ "a.ts": "first text\n", "b.ts": "other\n" });
  await chat({ files: ["a.ts"] });
  write("a.ts", "second text\n");
  expect((await chat({ files: ["b.ts"] })).sent.sort()).toEqual(["a.ts", "b.ts"]);
  expect((await chat()).sent).toHaveLength(2);
  expect(shown().match(/(first|second) text/g)).toEqual(["second text"]);
  await chat({ files: "none" });
  expect([(await chat()).sent, shown().includes("second text")]).toEqual([undefined, false]);
});

test.each([
  [{}, ["big.ts", "small.ts"], ["huge.ts"]],
  [{ THROUGHLINE_CONTEXT_TOKENS: "8000" }, ["small.ts"], ["big.ts", "huge.ts"]],
])("with %j, a file is sent whole or named as omitted", async (settings, sent, omitted) => {
  const lines = (count) => "export const value = compute(other);\n".repeat(count);
  const files = { "big.ts": lines(4000), "huge.ts": lines(9000), "small.ts": lines(5) };
  const { chat, shown } = await withCode(files, undefined, settings);
  const result = await chat({ files: ["."] });
  expect([result.sent, names(result.omitted)]).toEqual([sent, omitted]);
  expect(tokens(shown())).toBeLessThan(Number(settings.THROUGHLINE_CONTEXT_TOKENS ?? 76_000));
});

test("an artifact that does not fit is named, and not cut", async () => {
  const { app, chat, shown } = await withCode({});
  await app.call("save_artifact", {
    thread_id: "t",
    title: "Plan",
    content: `Opening words. ${"More. ".repeat(9000)}`,
  });
  expect(names((await chat()).omitted)).toEqual([expect.stringMatching(/^artifact .*Plan/)]);
  expect(shown()).not.toContain("Opening words");
});

test.each([{ files: ["."] }, { diff: "HEAD~1..HEAD" }])(
  "with %j, what must not leave is named, and the rest is masked",
  async (args) => {
    const { chat, shown } = await withCode({
      ".gitignore": "local.txt\n",
      "local.txt": "wombat\n",
      ".env.local": "A=wombat\n",
      "deploy/server.pem": "wombat\n",
      "data.bin": Buffer.from("wombat\0\0"),
      "a.ts": `const token = "${KEY}";\n`,
    });
    const { omitted } = await chat(args);
    expect(names(omitted).map((name) => name.replace("diff of ", ""))).toEqual([
      ".env.local",
      "data.bin",
      "deploy/server.pem",
      "local.txt",
    ]);
    expect(shown()).toContain("const token");
    expect(shown()).not.toMatch(new RegExp(`wombat|${KEY}`));
  },
);

test("nothing outside the project is read, by any path or link", async () => {
  const { app, chat, machine, cwd, shown } = await withCode({ "a.ts": "fine\n" });
  const outside = machine.file("outside/diary.txt", "wombat");
  symlinkSync(outside, join(cwd, "link.txt"));
  symlinkSync(join(machine.root, "outside"), join(cwd, "linked"));
  const files = [
    outside,
    "../outside/diary.txt",
    "~/outside/*",
    "link.txt",
    "linked/diary.txt",
    "linked/*",
    ".git/config",
  ];
  const { sent, omitted } = await chat({ files: ["a.ts", ...files] });
  expect([sent, omitted.length > 4, shown().includes("wombat")]).toEqual([["a.ts"], true, false]);
  expect(await app.error("chat", { message: "Look.", diff: "working" })).toContain("leaves the project");
  git(machine.root, "init");
  expect(await app.error("chat", { message: "Look.", path: machine.root, files: [outside] })).toMatch(/no project/);
});

test("an image goes to a model that takes it, and is named for one that does not", async () => {
  const blind = ({ text }) =>
    text.includes("image_url") ? { status: 400, message: "Image input is not supported" } : "No.";
  const { chat, provider } = await withCode({ "shot.png": PNG }, { "anthropic:sighted": "Yes.", blind });
  expect((await chat({ files: ["shot.png"] })).sent).toEqual(["shot.png"]);
  expect(provider.requests[0].last).toContain(PNG.toString("base64"));
  expect(await chat({ model: "blind" })).toMatchObject({ reply: "No.", omitted: [{ name: "shot.png" }] });
});

test("the paths of a token's holder, or of a thread from elsewhere, are never read", async () => {
  const { machine, provider, chat, cwd, shown } = await withCode({ "a.ts": "wombat\n" });
  await chat({ files: ["a.ts"] });
  const remote = await (await startServer(machine, { cwd })).connect(await tokenOf(machine, "ana"));
  for (const args of [{ files: ["a.ts"] }, { diff: "HEAD~1..HEAD" }])
    expect(await remote.error("chat", { message: "Look.", path: cwd, ...args })).toMatch(/own machine|token/);
  const other = world({ ...provider.env, THROUGHLINE_MODELS: "openai:m" });
  await carry(machine, other);
  for (const app of [remote, await other.serve({ cwd })]) {
    expect((await app.call("chat", { thread_id: "t", message: "Again." })).sent).toBeUndefined();
    expect(shown()).not.toContain("wombat");
  }
});

test("a chat is found in the project where it began, which gives it no context and opens it to no token", async () => {
  const { app, machine, chat, shown } = await withCode({});
  await app.save("decision", "Bees are never cached.");
  await chat({ message: "What of quokkas?" });
  expect(shown()).not.toContain("Bees");
  expect((await app.search("quokkas", { scope: "project" }))[0]).toMatchObject({ thread_id: "t", turn: 1 });
  const remote = await (await startServer(machine)).connect(await tokenOf(machine, "ana", "--projects", "api"));
  const find = () => remote.search("quokkas", { project_id: "api" });
  expect(await find()).toEqual([]);
  await chat({ project_id: "api" });
  expect([shown().includes("Bees"), (await find())[0].thread_id]).toEqual([true, "t"]);
});

test("a diff shows the lines near its changes with their numbers, and no part of a key or of a barred file", async () => {
  const pem = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" });
  const numbered = Array.from({ length: 40 }, (_, index) => `line ${index + 1}\n`).join("");
  const { chat, write, cwd, shown } = await withCode({ "a.ts": `${pem}old\n`, "b.ts": numbered, config: "plain\n" });
  write("a.ts", `${pem}new\n`);
  write("b.ts", numbered.replace("line 10\n", "").replace("line 30\n", "thirty\n"));
  rmSync(join(cwd, "config"));
  write("config/secrets.yaml", "db: wombat\n");
  git(cwd, "add", "-A");
  expect((await chat({ diff: "staged" })).sent).toContain("diff of config");
  expect(shown()).toContain(git(cwd, "diff", "--cached", "b.ts").replace(/(?<=@@ .* @@).*/g, ""));
  for (const barred of ["wombat", pem.split("\n").at(-4)]) expect(shown()).not.toContain(barred);
});

test("credential files are known under their usual variations, and a false picture or a huge file spoils nothing", async () => {
  const barred = [
    ".dev.vars",
    ".docker/config.json",
    ".env-prod",
    ".env~",
    "a.png",
    "prod.env.bak",
    "terraform.tfstate.backup",
  ];
  const { chat } = await withCode({
    ...Object.fromEntries([...barred, ".env.example", "z.ts"].map((name) => [name, "text\n"])),
    "b.json": "[1, 2, 3]\n".repeat(250_000),
  });
  const { sent, omitted } = await chat({ files: ["."] });
  expect([sent, names(omitted)]).toEqual([[".env.example", "z.ts"], [...barred, "b.json"].sort()]);
});

test("where git cannot say what is ignored, nothing is sent", async () => {
  const { machine, cwd, provider } = await withCode({ ".gitignore": "local.txt\n", "local.txt": "wombat\n" });
  machine.file("api/.git/config", "[broken");
  await (await machine.serve({ cwd })).error("chat", { message: "Look.", files: ["local.txt"] });
  expect(provider.requests).toEqual([]);
});

test.each([
  [["src/**", "!**/*.test.ts"], ["src/a.ts"]],
  [["app/(shop)/*.tsx"], ["app/(shop)/x.tsx"]],
  [["src/a.*:2"], ["src/a.test.ts:2-2", "src/a.ts:2-2"]],
  [["src/a.ts:2", "src/a.ts"], ["src/a.ts"]],
])("%j sends %j", async (files, sent) => {
  const { chat } = await withCode(
    Object.fromEntries(["src/a.ts", "src/a.test.ts", "app/(shop)/x.tsx"].map((name) => [name, "1\n2\n"])),
  );
  expect((await chat({ files })).sent).toEqual(sent);
});

test("a call that names nothing is refused, whatever the thread remembers", async () => {
  const { app, chat, provider } = await withCode({ "a.ts": "1\n" });
  await chat({ files: ["a.ts"] });
  for (const args of [{ files: ["nope.ts"] }, { diff: "staged" }, { files: ["file:///a%2Fb"] }])
    expect(await app.error("chat", { thread_id: "t", message: "Look.", ...args })).toMatch(
      /nothing to show|names no file/,
    );
  expect(provider.requests).toHaveLength(1);
});
