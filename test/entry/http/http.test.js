import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, gate, withModels } from "../../support/chat.js";
import { startServer, startServerProcess, tokenOf } from "../../support/server.js";
import { texts, world } from "../../support/world.js";

const ORIGIN = "https://example.com/team/api.git";

async function served(options, ...tokenArgs) {
  const machine = world();
  const token = await tokenOf(machine, "ana", ...tokenArgs);
  return { machine, token, server: await startServer(machine, options) };
}

test.each([
  ["2025", undefined],
  ["2026-07-28", { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
])("a %s client gets what stdio offers, and a URL is the project of its clones", async (_, options) => {
  const { machine, token, server } = await served();
  const [remote, local] = [
    await server.connect(token, options),
    await machine.serve({ cwd: machine.repository("clone", { origin: ORIGIN }) }),
  ];
  expect((await remote.client.listTools()).tools).toEqual((await local.client.listTools()).tools);
  await remote.save("decision", "Use quokkas.", { path: "git@example.com:Team/api.git" });
  expect(texts((await local.context()).latestDecisions)).toEqual(["Use quokkas."]);
  expect((await remote.client.readResource({ uri: "throughline://projects/api" })).contents[0].text).toContain(
    "quokkas",
  );
  const folder = machine.folder("export");
  await machine.run(["export", folder]);
  const [file] = readdirSync(join(folder, "projects")).filter((name) => name.endsWith(".jsonl"));
  expect(readFileSync(join(folder, "projects", file), "utf8")).toMatch(/"author":"ana".*quokkas/);
});

test("the server reads no repository on a caller's word, its own folder included", async () => {
  const machine = world();
  const cwd = machine.repository("private", { origin: ORIGIN });
  const remote = await (await startServerProcess(machine, { cwd })).connect(await tokenOf(machine, "ana"));
  for (const path of [undefined, cwd, `file://${cwd}`, "."])
    expect(await remote.error("append_project_note", { kind: "memo", note: "x", path })).toContain(
      "cannot see your folders",
    );
  await remote.call("create_project_context", { project_id: "hub", path: cwd, related_paths: cwd });
  expect(machine.storedBytes().includes("example.com")).toBe(false);
});

test("only /healthz needs no token, a token is stored hashed, and revoking holds at once on every replica", async () => {
  const { machine, token, server } = await served();
  const other = await startServer(machine);
  expect((await server.send("/healthz")).status).toBe(200);
  for (const path of ["/", "/mcp", "/anything"]) expect((await server.send(path)).status).toBe(401);
  expect(await server.rpc(`${token}x`)).toMatchObject({
    status: 401,
    headers: { "www-authenticate": expect.stringContaining("Bearer") },
  });
  expect((await other.rpc(token)).status).toBe(200);
  const listed = (await machine.run(["token", "list"])).stdout;
  expect(listed).toContain("ana");
  expect(listed + machine.storedBytes()).not.toContain(token.slice(4));
  expect((await machine.run(["token", "create", "ana"])).code).toBe(1);
  expect((await machine.run(["token", "create", "bo", "--projects", ""])).code).toBe(1);
  await machine.run(["token", "revoke", "ana"]);
  expect([(await server.rpc(token)).status, (await other.rpc(token)).status]).toEqual([401, 401]);
});

test("a foreign Origin or Host is refused, and the public URL is not", async () => {
  const { token, server } = await served({ env: { THROUGHLINE_PUBLIC_URL: "https://memory.example.com" } });
  const statusWith = async (headers) => (await server.rpc(token, undefined, headers)).status;
  for (const headers of [
    { origin: "https://evil.example" },
    { origin: "null" },
    { origin: "http://127.0.0.1:1" },
    { host: "evil.example" },
    { host: "127.0.0.1.evil.example" },
    { host: "memory.example.com", origin: "http://memory.example.com" },
  ])
    expect(await statusWith(headers), JSON.stringify(headers)).toBe(403);
  for (const headers of [{ origin: server.url }, { host: "memory.example.com", origin: "https://memory.example.com" }])
    expect(await statusWith(headers)).toBe(200);
  expect(server.link).toBeUndefined();
});

test("--no-auth works on loopback alone", async () => {
  const machine = world();
  expect((await (await startServer(machine, { args: ["--no-auth"] })).rpc()).status).toBe(200);
  const refused = { code: 1, stderr: expect.stringContaining("only on loopback") };
  const serve = ["serve", "--no-auth", "--port", "0"];
  const env = { THROUGHLINE_PUBLIC_URL: "https://memory.example.com" };
  expect(await machine.run(serve, { env })).toMatchObject(refused);
  expect(await machine.run([...serve, "--host", "0.0.0.0"])).toMatchObject(refused);
});

test("replicas share a token's requests a minute, and a batch counts in full", async () => {
  const { machine, token, server } = await served({}, "--requests-per-minute", "3");
  const replicas = [server, await startServer(machine)];
  // Twice the quota and one more, in case a minute ends meanwhile.
  const answers = [];
  for (let index = 0; index < 7; index++) answers.push(await replicas[index % 2].rpc(token));
  expect(answers.slice(0, 3).map(({ status }) => status)).toEqual([200, 200, 200]);
  expect(Number(answers.find(({ status }) => status === 429).headers["retry-after"])).toBeGreaterThan(0);
  const batch = JSON.stringify(Array.from({ length: 9 }, (_, id) => ({ jsonrpc: "2.0", id, method: "ping" })));
  expect((await server.rpc(await tokenOf(machine, "bo", "--requests-per-minute", "3"), batch)).status).toBe(429);
});

test("a token's model quota binds it alone", async () => {
  const { machine, provider } = await withModels({ m: "Hello." });
  const server = await startServer(machine);
  const [poor, rich] = [await tokenOf(machine, "ana", "--daily-tokens", "200"), await tokenOf(machine, "bo")];
  expect(await (await server.connect(poor)).error("chat", { message: "Hi" })).toContain(
    "This token's daily limit of 200",
  );
  expect(provider.requests).toEqual([]);
  expect((await (await server.connect(rich)).call("chat", { message: "Hi" })).reply).toBe("Hello.");
});

test.each([[{ "content-length": 1e9 }], [{}]])("an oversized body is refused before its end: %j", async (length) => {
  const { token, server } = await served();
  const sending = request(`${server.url}/mcp`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, ...length },
  });
  sending.on("error", () => {}).write("x".repeat(length["content-length"] ? 10 : 8 * 2 ** 20 + 1));
  expect((await once(sending, "response"))[0].statusCode).toBe(413);
  sending.destroy();
  expect((await server.rpc(token, "{")).status).toBe(400);
});

test("the log has a JSON line for each request, and nothing that a caller wrote", async () => {
  const machine = world();
  const [token, server] = [await tokenOf(machine, "ana"), await startServerProcess(machine)];
  await server.rpc(token, { method: "tools/call", params: { name: "search_memory", arguments: { query: "quokka" } } });
  await server.rpc(token, { method: "tools/call", params: { name: "quokka" } });
  await server.rpc(token, { method: "quokka" });
  await server.send("/projects/quokka?quokka", { headers: { authorization: "Bearer quokka" } });
  await eventually(() => expect(server.output.stderr.trim().split("\n")).toHaveLength(4));
  const [first] = server.output.stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(first).toMatchObject({ method: "POST", route: "/mcp", status: 200, caller: "ana", tool: "search_memory" });
  expect(server.output.stderr).not.toMatch(new RegExp(`quokka|${token}`));
});

test("on SIGTERM, a call in flight is answered and a running job is stored", async () => {
  const slow = gate("Done.");
  const { machine, provider, app } = await withModels({ m: slow.reply });
  const server = await startServerProcess(machine);
  const remote = await server.connect(await tokenOf(machine, "ana"));
  await remote.call("chat", { thread_id: "job", message: "One", wait_seconds: 0 });
  const waiting = remote.call("chat", { message: "Two" });
  await eventually(() => expect(provider.requests).toHaveLength(2));
  server.child.kill("SIGTERM");
  await eventually(() => expect(server.send("/healthz")).rejects.toThrow());
  slow.open();
  expect((await waiting).reply).toBe("Done.");
  expect(await server.exited).toEqual([0, null]);
  expect((await app.call("get_thread", { thread_id: "job" })).turns).toBe(2);
});

test("a note that is replaced from afar still watches its files", async () => {
  const machine = world();
  const local = await machine.serve({ cwd: machine.repository("api") });
  const files = ["db.ts"];
  machine.file("api/db.ts", "one");
  const { id } = await local.save("decision", "Use quokkas.", { files });
  const remote = await (await startServer(machine)).connect(await tokenOf(machine, "ana"));
  await remote.save("decision", "Use wombats.", { project_id: "api", replaces: id, files });
  machine.file("api/db.ts", "two");
  expect(await local.notes()).toMatchObject([{ note: "Use wombats.", stale: files }]);
});

test("the web view closes a task about the user, and a private one", async () => {
  const machine = world();
  const app = await machine.serve({ cwd: machine.repository("api") });
  const server = await startServer(machine);
  const [cookie] = (await server.send(server.link.slice(server.url.length))).headers["set-cookie"][0].split(";");
  const headers = { cookie, origin: server.url, "content-type": "application/x-www-form-urlencoded" };
  for (const place of [{ everywhere: true }, { private: true }]) {
    const { id, project_id } = await app.save("task", "Renew the passport.", place);
    const body = String(new URLSearchParams({ project_id, id }));
    expect((await server.send("/close", { method: "POST", headers, body })).status).toBe(303);
    expect(await app.notes({ project_id, status: "all" })).toMatchObject([{ status: "done" }]);
  }
});
