import { expect, test } from "vitest";
import { startBrowser } from "../support/browser.js";
import { eventually, filler, importTurns, withModels } from "../support/chat.js";
import { startServer } from "../support/server.js";

const open = await startBrowser();

async function withThread(settings) {
  const summarise = ({ system }) => (system.includes("running summary") ? "They spoke of *gardens*." : "Tabs.");
  const served = await withModels({ a: summarise, b: "Spaces." }, settings);
  return { ...served, page: await open((await startServer(served.machine)).link) };
}

test("a thread pages both ways, jumps to a turn, and shows its summary", async () => {
  const { machine, app, chat, page } = await withThread({ THROUGHLINE_CONTEXT_TOKENS: "4000" });
  await importTurns(machine, "t", filler(98));
  await chat("Well?");
  await eventually(async () => expect((await app.call("get_thread", { thread_id: "t" })).summary).not.toBe(""));
  await page.visit("/thread?thread_id=t");
  expect(await page.read()).toMatch(/Turns 91 to 100.*They spoke of gardens/s);
  await page.follow("Earlier turns", "Earlier turns", "Later turns");
  expect(await page.read()).toContain("Turns 61 to 90");
  await page.getByLabel("Go to turn").fill("25");
  await page.push("Go");
  expect(await page.locator(":target").innerText()).toContain("Remark 24 ");
  await page.visit("/thread?thread_id=t&cursor=1:0");
  expect(await page.read()).toContain("Turns 1 to 30");
});

test("a very long turn can be read to its end", async () => {
  const { machine, page } = await withThread();
  await importTurns(machine, "t", [{ role: "user", content: `${"Onward. ".repeat(60_000)}The last words.` }]);
  await page.visit("/thread?thread_id=t");
  await page.follow("Read on");
  expect(await page.read()).toContain("The last words.");
});

test("several models' answers stand side by side", async () => {
  const { app, page } = await withThread();
  await app.call("ask_models", { thread_id: "t", message: "Which?", models: ["a", "b"] });
  await page.visit("/thread?thread_id=t");
  const [left, right] = await Promise.all(["Tabs.", "Spaces."].map((text) => page.card(text).boundingBox()));
  expect([left.y, left.x < right.x]).toEqual([right.y, true]);
});

test("any version of an artifact can be read", async () => {
  const { app, page } = await withThread();
  for (const content of ["At noon.", "At dawn."])
    await app.call("save_artifact", { thread_id: "t", title: "Plan", content });
  await page.follow("Threads", "t", "Plan");
  expect(await page.read()).toContain("At dawn.");
  await page.follow("Version 1");
  expect(await page.read()).toContain("At noon.");
});
