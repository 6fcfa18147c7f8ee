import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { eventually, withModels } from "../../support/chat.js";
import { startServer, tokenOf } from "../../support/server.js";
import { world } from "../../support/world.js";

const REDIRECT = "https://chat.example.com/callback";
const VERIFIER = "v".repeat(50);

async function withClient(...rights) {
  const machine = world();
  const token = await tokenOf(machine, "ana", ...rights);
  const server = await startServer(machine);
  const post = (path, fields) =>
    server.send(path, {
      method: "POST",
      headers: { origin: server.url, "content-type": "application/x-www-form-urlencoded" },
      body: String(new URLSearchParams(fields)),
    });
  const register = (redirect) =>
    server.send("/oauth/register", {
      method: "POST",
      body: JSON.stringify({ client_name: "Chat", redirect_uris: [redirect] }),
    });
  const { client_id } = JSON.parse((await register(REDIRECT)).text);
  const request = {
    client_id,
    redirect_uri: REDIRECT,
    response_type: "code",
    state: "s",
    resource: `${server.url}/mcp`,
    code_challenge: hash("sha256", VERIFIER, "base64url"),
    code_challenge_method: "S256",
  };
  const answer = (fields, query) =>
    post(`/oauth/authorize?${new URLSearchParams({ ...request, ...query })}`, {
      decision: "allow",
      access: "write",
      token,
      ...fields,
    });
  const approve = async (fields) => new URL((await answer(fields)).headers.location).searchParams.get("code");
  const exchange = async (fields) => JSON.parse((await post("/oauth/token", { client_id, ...fields })).text);
  const redeem = (code, more) =>
    exchange({ grant_type: "authorization_code", code, redirect_uri: REDIRECT, code_verifier: VERIFIER, ...more });
  const refresh = (refresh_token) => exchange({ grant_type: "refresh_token", refresh_token });
  const works = async ({ access_token }) => (await server.rpc(access_token)).status === 200;
  return {
    machine,
    server,
    token,
    post,
    register,
    answer,
    approve,
    redeem,
    refresh,
    works,
    grant: async (fields) => redeem(await approve(fields)),
  };
}

test("a request that is not in order is refused on the page, and sends nobody anywhere", async () => {
  const { answer, register } = await withClient();
  const faults = [
    { redirect_uri: "https://other.example.com/" },
    { code_challenge_method: "plain" },
    { code_challenge: "" },
    { resource: "https://other.example.com/mcp" },
    { client_id: "x" },
  ];
  for (const query of faults) expect((await answer({}, query)).status, JSON.stringify(query)).toBe(400);
  expect((await answer({ token: "wrong" })).status).toBe(401);
  expect((await answer({ decision: "deny" })).headers.location).toContain(`${REDIRECT}?error=access_denied&state=s`);
  for (const redirect of ["http://chat.example.com/", "javascript:go()", "https://a;b/"])
    expect((await register(redirect)).status).toBe(400);
});

test("a code needs its verifier, and a code or refresh token that is used twice ends its grant", async () => {
  const { approve, redeem, refresh, works, grant } = await withClient();
  expect((await redeem(await approve(), { code_verifier: "w".repeat(50) })).error).toBe("invalid_grant");
  const code = await approve();
  const first = await redeem(code);
  expect([await works(first), (await redeem(code)).error, await works(first)]).toEqual([true, "invalid_grant", false]);
  const { refresh_token } = await grant();
  const renewed = await refresh(refresh_token);
  expect([await works(renewed), (await refresh(refresh_token)).error, await works(renewed)]).toEqual([
    true,
    "invalid_grant",
    false,
  ]);
});

test.each([
  [["--read-only"], "write"],
  [[], "read"],
])("with a token made with %j and leave to %s, a client cannot write, or open a page", async (rights, access) => {
  const { server, grant } = await withClient(...rights);
  const { access_token, scope } = await grant({ access });
  const remote = await server.connect(access_token);
  expect([scope, await remote.error("append_project_note", { project_id: "api", kind: "memo", note: "A" })]).toEqual([
    "read",
    expect.stringContaining("read-only"),
  ]);
  expect((await server.send("/", { headers: { authorization: `Bearer ${access_token}` } })).status).toBe(401);
});

test.each(["revoke", "rotate", "disconnect", "its own wish"])(
  "a grant is listed, is stored only as hashes, and ends by %s",
  async (way) => {
    const { machine, post, grant, works, refresh } = await withClient();
    const granted = await grant();
    const { connections } = JSON.parse((await machine.run(["token", "connections", "--json"])).stdout);
    expect(connections).toMatchObject([{ token: "ana", client: "Chat", address: "https://chat.example.com" }]);
    expect(machine.storedBytes().includes(granted.access_token)).toBe(false);
    if (way === "its own wish") await post("/oauth/revoke", { token: granted.refresh_token });
    else await machine.run(["token", way, way === "disconnect" ? connections[0].id : "ana"]);
    expect([await works(granted), (await refresh(granted.refresh_token)).error]).toEqual([false, "invalid_grant"]);
  },
);

test("a POST in chunks is answered, and so is DELETE", async () => {
  const { server, token } = await withClient();
  const chunked = { "transfer-encoding": "chunked" };
  expect((await server.rpc(token, undefined, chunked)).status).toBe(200);
  for (const more of [{}, chunked])
    expect(
      (await server.send("/mcp", { method: "DELETE", headers: { authorization: `Bearer ${token}`, ...more } })).status,
    ).toBe(405);
});

test("revoking a token stops its job", async () => {
  const { machine, provider, app } = await withModels({ m: { end: "hang" } });
  const remote = await (await startServer(machine)).connect(await tokenOf(machine, "ana"));
  expect((await remote.call("chat", { message: "Hi", wait_seconds: 0 })).status).toBe("running");
  await eventually(() => expect(provider.requests).toHaveLength(1));
  await machine.run(["token", "revoke", "ana"]);
  await eventually(() => expect(provider.requests[0].isClosed).toBe(true));
  expect((await app.call("list_threads")).threads).toEqual([]);
});
