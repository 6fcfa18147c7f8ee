import { expect, test } from "vitest";
import { allMessages, eventually, gate, withModels } from "../support/chat.js";

test("a slow call becomes a job, which a repeat joins from any process", async () => {
  const slow = gate("Done.");
  const { app, chat, machine, provider } = await withModels({ m: slow.reply });
  const { status, job_id } = await chat("Hi", { wait_seconds: 0 });
  expect(status).toBe("running");
  const other = await machine.serve();
  expect(await other.call("chat", { message: "Hi", thread_id: "t", wait_seconds: 0.1 })).toMatchObject({ job_id });
  const collected = other.call("get_job", { job_id }, { onprogress: slow.open });
  expect(await collected).toMatchObject({ reply: "Done.", thread_id: "t" });
  expect(await app.call("get_job", { job_id })).toEqual(await collected);
  expect([provider.requests.length, (await allMessages(app, "t")).length]).toEqual([1, 2]);
});

test("cancelling aborts the request, even from another process", async () => {
  const { app, chat, machine, provider } = await withModels({ m: { text: "So", end: "hang" }, next: "Never." });
  const { job_id } = await chat("Hi", { wait_seconds: 0 });
  await eventually(() => expect(provider.requests).toHaveLength(1));
  expect(await (await machine.serve()).call("cancel_job", { job_id })).toEqual({ job_id, status: "cancelled" });
  await eventually(() => expect(provider.requests[0].isClosed).toBe(true));
  expect(await app.error("get_job", { job_id })).toContain("cancelled");
  expect([provider.requests.length, (await app.call("list_threads")).threads]).toEqual([1, []]);
});

test("a job whose process died says so, and the call can be sent again", async () => {
  const { app: other, machine, provider } = await withModels({ m: [{ end: "hang" }, "Now."] });
  const app = await machine.serveProcess();
  const { job_id } = await app.call("chat", { message: "Hi", thread_id: "t", wait_seconds: 0 });
  await eventually(() => expect(provider.requests).toHaveLength(1));
  process.kill(app.pid, "SIGKILL");
  expect(await other.error("get_job", { job_id })).toContain("died");
  expect((await other.call("chat", { message: "Hi", thread_id: "t" })).turn).toBe(2);
});

test("usage is recorded by day, model and job", async () => {
  const { app, chat, machine } = await withModels({ "anthropic:m": "Hi." });
  await chat("One");
  await chat("Two");
  expect((await machine.run(["usage"])).stdout).toMatch(/\d{4}-\d\d-\d\d +anthropic:m +chat +2 +200 +20\n/);
  expect(await app.call("check_environment")).toMatchObject({
    usage: { calls: 2, tokens: 220 },
    models: [{ credential: "ANTHROPIC_API_KEY" }],
  });
});

test("parallel calls in two processes cannot pass the daily limit together", async () => {
  const slow = gate("Done.");
  const { app, machine, provider } = await withModels({ m: slow.reply }, { THROUGHLINE_DAILY_TOKEN_LIMIT: "20000" });
  const apps = [app, await machine.serveProcess()];
  let refused = 0;
  const calls = Array.from({ length: 8 }, (_, index) =>
    apps[index % 2].call("chat", { message: `Call ${index}` }).catch(({ message }) => {
      refused += Number(message.includes("THROUGHLINE_DAILY_TOKEN_LIMIT"));
    }),
  );
  await eventually(() => expect(refused + provider.requests.length).toBe(8));
  slow.open();
  await Promise.all(calls);
  expect(refused).toBeGreaterThan(0);
  expect(provider.requests).not.toEqual([]);
  expect(provider.requests.reduce((sum, { body }) => sum + body.max_tokens, 0)).toBeLessThan(20_000);
});
