import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished } from "vitest";
import { start, startProcess } from "./launch.js";
import { connect } from "./world.js";

export async function tokenOf(machine, ...args) {
  const { code, stdout } = await machine.run(["token", "create", ...args]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^\S{40,}\n$/)]);
  return stdout.trim();
}

/** `throughline serve` on a free port. */
export const startServer = (machine, options) => listen(start, machine, options);

/** The same as a real process, for tests that kill it or read its log. */
export const startServerProcess = (machine, options) => listen(startProcess, machine, options);

async function listen(launch, machine, { args = [], env, cwd = machine.root } = {}) {
  const child = launch(["serve", "--port", "0", ...args], { cwd, env: { ...machine.env, ...env } });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    // A second signal ends the wait for what is in flight.
    const insisting = setInterval(() => child.kill(child.pid ? "SIGKILL" : "SIGTERM"), 1);
    await exited;
    clearInterval(insisting);
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].on("data", (chunk) => {
      output[name] += chunk;
    });
  await expect.poll(() => output.stdout || output.stderr, { timeout: 60_000, interval: 5 }).not.toBe("");
  expect(output.stdout, output.stderr).toMatch(/http:\/\/127/);
  const [url] = output.stdout.match(/http:\/\/127[\d.:]+/);
  const bearer = (token) => (token ? { authorization: `Bearer ${token}` } : {});
  /** Unlike `fetch`, this can set any header. */
  const send = async (path, { body, ...options } = {}) => {
    const [response] = await once(request(url + path, { agent: false, ...options }).end(body), "response");
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  };
  return {
    url,
    child,
    exited,
    output,
    send,
    link: output.stdout.match(/http\S+sign-in\S+/)?.[0],
    rpc: (token, message = { method: "ping" }, headers = {}) =>
      send("/mcp", {
        method: "POST",
        headers: {
          "content-type": "application/json",
          accept: "application/json, text/event-stream",
          ...bearer(token),
          ...headers,
        },
        body: typeof message === "string" ? message : JSON.stringify({ jsonrpc: "2.0", id: 1, ...message }),
      }),
    connect: (token, options) =>
      connect(
        undefined,
        options,
        new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers: bearer(token) } }),
      ),
  };
}
