import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { startBrowser } from "../support/browser.js";
import { eventually } from "../support/chat.js";
import { freePort } from "../support/ports.js";
import { startServer, tokenOf } from "../support/server.js";
import { connect, inRepository, texts } from "../support/world.js";

const open = await startBrowser();

async function withTask(options) {
  const { machine, app } = await inRepository();
  const { id } = await app.save("task", "Reformat the code.");
  await app.call("create_project_context", { project_id: "vault", initial_summary: "Wombats." });
  return { machine, app, id, server: await startServer(machine, options) };
}

async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await page.push("Sign in");
}

/** Another site, on loopback. */
async function serveElsewhere(body) {
  const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(body));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("a token signs in under its own rules, and goes on to the link that it followed", async () => {
  const { machine, server, id } = await withTask();
  const page = await open(`${server.url}/note?project_id=api&id=${id}`);
  await signIn(page, "wrong");
  expect(await page.read()).toContain("not valid");
  await signIn(page, await tokenOf(machine, "ana", "--read-only", "--projects", "api"));
  expect(await page.read()).toContain("Reformat the code.");
  expect(await page.locator("body").innerText()).not.toMatch(/Books|Close task|Erase|Replace/);
  for (const path of ["/project?project_id=vault", "/books", "/bible?book=x", `/erase?id=${id}`])
    expect((await page.visit(path)).status()).toBe(404);
  await machine.run(["token", "revoke", "ana"]);
  expect((await page.visit("/")).status()).toBe(401);
});

test("only the owner erases", async () => {
  const { machine, server, app, id } = await withTask();
  const headers = {
    authorization: `Bearer ${await tokenOf(machine, "ana")}`,
    "content-type": "application/x-www-form-urlencoded",
  };
  const body = String(new URLSearchParams({ id, described: `task ${id} ("Reformat the code.")` }));
  expect(await server.send("/erase", { method: "POST", headers, body })).toMatchObject({
    status: 400,
    text: expect.stringContaining("Only the owner"),
  });
  expect(await app.notes()).toHaveLength(1);
});

test("a cookie is worth nothing after signing out", async () => {
  const { server } = await withTask();
  const page = await open(server.link);
  const headers = { cookie: (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join("; ") };
  expect((await server.send("/", { headers })).status).toBe(200);
  await page.push("Sign out");
  expect((await server.send("/", { headers })).status).toBe(401);
});

test("what was typed outlasts a restart, and a sign-in that has ended", async () => {
  const args = ["--port", String(await freePort())];
  const { machine, server, app, id } = await withTask({ args });
  const page = await open(server.link);
  await page.visit(`/note?project_id=api&id=${id}`);
  await page.getByLabel("What holds now").fill("After the restart.");
  server.child.kill("SIGTERM");
  await server.exited;
  await startServer(machine, { args });
  await page.push("Replace");
  expect(texts(await app.notes())).toEqual(["After the restart."]);

  await page.getByLabel("What holds now").fill("After signing in.\nTruly.");
  await page.context().clearCookies();
  await page.push("Replace");
  await signIn(page, await tokenOf(machine, "ana"));
  await page.push("Send it now");
  expect(texts(await app.notes())).toEqual(["After signing in.\nTruly."]);
});

test("a form on another site cannot close a task", async () => {
  const { app, server, id } = await withTask();
  const page = await open(server.link);
  await page.goto(
    await serveElsewhere(
      `<form method="post" action="${server.url}/close"><input name="project_id" value="api"><input name="id" value="${id}"><button>Go</button></form>`,
    ),
  );
  const [response] = await Promise.all([page.waitForResponse(/close/), page.getByRole("button").click()]);
  expect([response.status(), (await app.notes()).length]).toEqual([403, 1]);
});

test("behind a TLS proxy, a person signs in and closes a task", async () => {
  const address = `https://localhost:${await freePort()}`;
  const { machine, server, app } = await withTask({ env: { THROUGHLINE_PUBLIC_URL: address } });
  const cwd = machine.folder("proxy");
  execFileSync(
    "openssl",
    "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem".split(" "),
    { cwd, stdio: "pipe" },
  );
  machine.file(
    "proxy/Caddyfile",
    `{\nadmin off\nauto_https off\n}\nhttps://:${new URL(address).port} {\nbind 127.0.0.1\ntls cert.pem key.pem\nreverse_proxy ${server.url}\n}\n`,
  );
  const proxy = spawn("caddy", ["run"], { cwd, env: machine.env, stdio: "ignore" });
  await once(proxy, "spawn");
  onTestFinished(() => proxy.kill("SIGKILL"));
  const page = await open("about:blank", { ignoreHTTPSErrors: true });
  await eventually(() => page.request.get(`${address}/healthz`));
  await page.goto(`${address}/project?project_id=api`);
  await signIn(page, await tokenOf(machine, "ana"));
  await page.push("Close task");
  expect([await app.notes(), await page.context().cookies()]).toMatchObject([[], [{ secure: true, httpOnly: true }]]);
});

test("the official client connects with OAuth, has no more than the token's rights, and can be disconnected", async () => {
  const { machine, server } = await withTask();
  const redirectUrl = `${await serveElsewhere("Connected.")}/callback`;
  const kept = {};
  const keep = (name) => (value) => void Object.assign(kept, { [name]: value });
  const authProvider = {
    redirectUrl,
    clientMetadata: { client_name: "Notebook", redirect_uris: [redirectUrl] },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep("discovery"),
    redirectToAuthorization: keep("consent"),
  };
  const createTransport = () => new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { authProvider });
  const first = createTransport();
  await expect(connect(undefined, undefined, first)).rejects.toThrow(/Unauthorized/);

  const token = await tokenOf(machine, "ana", "--projects", "api");
  const page = await open(String(kept.consent));
  expect(await page.read()).toContain(redirectUrl);
  await page.getByLabel("Token", { exact: true }).fill(token);
  await page.push("Allow");
  await first.finishAuth(new URL(page.url()).searchParams);
  const remote = await connect(undefined, undefined, createTransport());
  await remote.save("decision", "Use tabs.", { project_id: "api" });
  expect(await remote.error("get_project_context", { project_id: "vault" })).not.toContain("Wombats");

  kept.tokens.access_token = "expired";
  expect(await remote.notes({ project_id: "api" })).toHaveLength(2);
  await page.goto(`${server.url}/connections`);
  await signIn(page, token);
  await page.push("Disconnect", page.card("Notebook"));
  expect((await server.rpc(kept.tokens.access_token)).status).toBe(401);
});
