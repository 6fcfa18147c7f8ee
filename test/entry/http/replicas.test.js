import { expect, onTestFinished, test } from "vitest";
import { eventually, filler, gate, importTurns, withModels } from "../../support/chat.js";
import { startServer, startServerProcess, tokenOf } from "../../support/server.js";
import { anythingLlm } from "../../support/services.js";
import { world } from "../../support/world.js";

/** The first can be killed. */
async function startReplicas(machine) {
  const servers = await Promise.all([startServerProcess(machine), startServer(machine)]);
  const token = await tokenOf(machine, "ana");
  return { servers, clients: await Promise.all(servers.map((server) => server.connect(token))) };
}

test("a job is collected or cancelled on the other replica, and says so if its own dies", async () => {
  const slow = gate("Done.");
  const { machine, provider } = await withModels({ m: [slow.reply, { end: "hang" }] });
  const { servers, clients } = await startReplicas(machine);
  const start = async (message) => {
    const count = provider.requests.length;
    const { job_id } = await clients[0].call("chat", { message, wait_seconds: 0 });
    await eventually(() => expect(provider.requests).toHaveLength(count + 1));
    return { job_id };
  };
  const collected = await start("One");
  slow.open();
  expect((await clients[1].call("get_job", collected)).reply).toBe("Done.");
  await clients[1].call("cancel_job", await start("Two"));
  await eventually(() => expect(provider.requests[1].isClosed).toBe(true));
  const orphan = await start("Three");
  servers[0].child.kill("SIGKILL");
  await servers[0].exited;
  expect(await clients[1].error("get_job", orphan)).toContain("died");
});

test("a compression is taken over from a replica that is killed, with no further call", async () => {
  const settings = { THROUGHLINE_CHEAP_MODEL: "openai:cheap", THROUGHLINE_CONTEXT_TOKENS: "2000" };
  const { machine, provider } = await withModels({ m: "Hello.", cheap: [{ end: "hang" }, "The summary."] }, settings);
  await importTurns(machine, "t", filler(60));
  const { servers, clients } = await startReplicas(machine);
  await clients[0].call("chat", { thread_id: "t", message: "Hi" });
  await eventually(() => expect(provider.of("cheap")).toHaveLength(1));
  servers[0].child.kill("SIGKILL");
  await eventually(async () =>
    expect((await clients[1].call("get_thread", { thread_id: "t" })).summary).toContain("The summary."),
  );
});

test("a push is taken over from a replica that is killed", async () => {
  const service = await anythingLlm();
  onTestFinished(service.close);
  const machine = world(service.env);
  const first = await startServerProcess(machine);
  const client = await first.connect(await tokenOf(machine, "ana"));
  const stalled = gate(null);
  service.intercept = (request, pass) => (request.path.endsWith("/new") ? stalled.reply() : pass());
  await client.call("create_project_context", { project_id: "api", initial_summary: "Quokkas." });
  await eventually(() => expect(service.requests.at(-1).path).toMatch(/new$/));
  service.intercept = undefined;
  await startServer(machine);
  first.child.kill("SIGKILL");
  await eventually(async () => expect(await service.contents()).toContain("Quokkas."));
});
