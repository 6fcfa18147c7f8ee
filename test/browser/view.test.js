import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { revise, withBook } from "../support/book.js";
import { startServer, tokenOf } from "../support/server.js";
import { texts, tokens } from "../support/world.js";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
afterAll(() => browser.close());

const MARKUP = '</textarea></title><img src=x onerror="document.title=1"><script>document.title=1</script>';

/** Something on every page, with `extra` in each text that a user chooses. */
async function site(extra = "") {
  const { app, machine, write, review, fact } = await withBook({
    models: { m: `A reply. ${extra}` },
    book_title: `The Tide ${extra}`,
  });
  const path = machine.repository("api");
  await app.call("create_project_context", { project_id: "hub", title: `Platform ${extra}` });
  await app.call("create_project_context", { path, hub: "hub", initial_summary: `The API. ${extra}` });
  await app.save("decision", "Use tabs.", { path, topic: `indent ${extra}` });
  machine.file("api/style.md", "one");
  await app.save("decision", `Use spaces. ${extra}`, { path, topic: `indent ${extra}`, files: ["style.md"] });
  machine.file("api/style.md", "two");
  await app.save("task", `Reformat\nthe tide code. ${extra}`, { path });
  await app.call("chat", { thread_id: `../talk ${extra}`, message: `When is the tide? ${extra}` });
  await app.call("save_artifact", {
    thread_id: `../talk ${extra}`,
    title: `Plan ${extra}`,
    content: `Sail at dawn. ${extra}`,
  });
  await app.call("add_chapter", { title: `Flood ${extra}`, target_words: 40 });
  await write(1, "The tide went out.\n\nShe waited.");
  await write(1, `The tide came in.\n\nShe waited and *waited* by the wall. ${extra}`);
  await review(1, revise("by the wall", `Which wall? ${extra}`));
  await fact(1, `There is a wall. ${extra}`, { quote: "by the wall" });
  return { app, machine, path, server: await startServer(machine) };
}

async function open(address, options) {
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  await page.goto(address);
  return page;
}

const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();

test("a person signs in by the link, reads a project, closes a task and replaces a note, by keyboard", async () => {
  const { app, path, server } = await site();
  const page = await open(server.link);
  expect(page.url()).toBe(`${server.url}/`);
  const press = async (locator) => {
    const isFocused = () => locator.evaluate((element) => element === document.activeElement);
    for (let tabs = 0; tabs < 60 && !(await isFocused()); tabs++) await page.keyboard.press("Tab");
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
  };
  await press(page.locator("li li a"));
  const handed = await app.context({ path });
  expect(JSON.parse(await page.locator("#handed").textContent())).toEqual(handed);
  expect(await page.locator("aside").innerText()).toContain(`${tokens(handed)} tokens`);
  expect(await page.locator("section", { hasText: "Stale notes" }).innerText()).toContain("style.md");
  await press(page.getByRole("button", { name: "Close task" }));
  expect(texts(await app.notes({ path, status: "done" }))).toEqual(["Reformat\nthe tide code. "]);
  await press(page.getByRole("link", { name: "History" }).first());
  expect(await page.locator("main").innerText()).toContain("Use tabs.");
  await page.getByLabel("What holds now").fill("Use both.\nTruly.");
  await press(page.getByRole("button", { name: "Replace" }));
  expect(texts((await app.context({ path })).latestDecisions)).toEqual(["Use both.\nTruly."]);
});

test("a book shows findings beside their quotations, and what changed; search and usage show theirs", async () => {
  const page = await open((await site()).server.link);
  for (const name of ["Books", "The Tide"]) await follow(page, name);
  expect(await page.locator("main").innerText()).toMatch(/needs revision.*0 of 40.*There is a wall/s);
  await follow(page, "Part of the way 1");
  const [mark, remark] = [await page.locator("mark").boundingBox(), await page.getByText("Which wall?").boundingBox()];
  expect(remark.x > mark.x + mark.width && Math.abs(remark.y - mark.y) < 40).toBe(true);
  await follow(page, "Changes");
  expect([await page.locator("del").first().innerText(), await page.locator("ins").first().innerText()]).toEqual([
    "went out",
    "came in",
  ]);
  await page.getByRole("searchbox").fill("tide");
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
  expect(await page.locator("main").innerText()).toMatch(/(?=.*tide code)(?=.*When is the tide)(?=.*tide came in)/s);
  await follow(page, "Usage");
  expect((await page.locator("rect").last().boundingBox()).height).toBeGreaterThan(100);
});

test.each([
  ["light", 1200, ""],
  ["dark", 360, ""],
  ["light", 360, MARKUP],
])(
  "every page in %s at %i px fits, loads nothing else, and keeps text as text %s",
  async (colorScheme, width, extra) => {
    const { server } = await site(extra);
    const page = await open(server.link, { colorScheme, viewport: { width, height: 760 } });
    const strays = [];
    page.on("request", (request) => request.isNavigationRequest() || strays.push(request.url()));
    page.on("console", (message) => strays.push(message.text()));
    const addresses = new Set([`${server.url}/`, `${server.url}/search?query=${encodeURIComponent(`tide ${extra}`)}`]);
    for (const address of addresses) {
      const response = await page.goto(address);
      expect([address, response.status(), response.headers()["content-security-policy"]]).toEqual([
        address,
        200,
        expect.stringContaining("default-src 'none'"),
      ]);
      const seen = await page.evaluate(() => ({
        links: [...document.links].map(({ href }) => href.split("#")[0]),
        injected: document.querySelectorAll("script, img").length,
        overflow: document.documentElement.scrollWidth - innerWidth,
        isDark: Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)) < 100,
        leftovers: document.body.textContent.match(/\b(?:undefined|false|null|NaN)\b|\[object/),
      }));
      expect(seen, address).toMatchObject({
        injected: 0,
        overflow: 0,
        isDark: colorScheme === "dark",
        leftovers: null,
      });
      for (const found of seen.links) addresses.add(found);
      if (process.env.SCREENSHOTS && !extra)
        await page.screenshot({
          path: join(
            process.env.SCREENSHOTS,
            `${colorScheme}-${address.slice(server.url.length).replace(/\W+/g, "-")}.png`,
          ),
        });
    }
    expect(new Set([...addresses].map((address) => new URL(address).pathname)).size).toBe(12);
    expect(strays).toEqual([]);
  },
);

test("a token signs in under its own rules", async () => {
  const { machine, server } = await site();
  const page = await open(`${server.url}/sign-in?key=wrong`);
  const signIn = async (token) => {
    await page.getByLabel("Token").fill(token);
    await page.getByRole("button", { name: "Sign in" }).click();
  };
  await signIn("wrong");
  expect(await page.locator("main").innerText()).toContain("not valid");
  await signIn(await tokenOf(machine, "ana", "--read-only", "--projects", "api"));
  await follow(page, "api");
  expect(await page.locator("body").innerText()).not.toMatch(/Platform|Books|Close task/);
  for (const path of ["/project?project_id=hub", "/books", "/chapter?book=my-novel&chapter=1"])
    expect((await page.goto(server.url + path)).status()).toBe(404);
  await machine.run(["token", "revoke", "ana"]);
  expect((await page.goto(server.url)).status()).toBe(401);
});

test("a form on another site cannot close a task", async () => {
  const { app, path, server } = await site();
  const [{ id }] = await app.notes({ path, kind: "task" });
  const form = `<form method="post" action="${server.url}/close"><input name="project_id" value="api"><input name="id" value="${id}"><button>Go</button></form>`;
  const other = createServer((_, response) => response.setHeader("content-type", "text/html").end(form));
  await once(other.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => other.close().closeAllConnections());
  const page = await open(server.link);
  await page.goto(`http://127.0.0.1:${other.address().port}`);
  const [response] = await Promise.all([page.waitForResponse(/close/), page.getByRole("button").click()]);
  expect([response.status(), (await app.notes({ path, kind: "task" })).length]).toEqual([403, 1]);
});
