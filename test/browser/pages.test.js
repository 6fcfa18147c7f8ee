import { join } from "node:path";
import axe from "axe-core";
import { expect, test } from "vitest";
import { startBrowser } from "../support/browser.js";
import { createSite } from "./site.js";

const open = await startBrowser();
const MARKUP =
  '</textarea></title><img src=x onerror="document.title=1"><script>document.title=1</script>[a](javascript:b) ![c](/d)';
/** The first page of each kind is the one that is audited and pictured. */
const FULLEST = ["/project?project_id=api", "/chapter?book=my-novel&chapter=1"];
const PAGES = 31;

/** Addresses that differ only in their values show the same kind of page. */
const classify = (address) => {
  const { pathname, searchParams } = new URL(address);
  return `${pathname}?${[...searchParams.keys()]}`;
};

test.each([
  ["light", 1200, ""],
  ["dark", 360, ""],
  ["light", 360, MARKUP],
])(
  "every page in %s at %i px fits, is accessible, loads nothing else, and keeps text as text %s",
  async (colorScheme, width, extra) => {
    const { server } = await createSite(extra);
    const page = await open(server.link, { colorScheme, viewport: { width, height: 760 } });
    const strays = [];
    page.on("request", (request) => request.isNavigationRequest() || strays.push(request.url()));
    page.on("console", (message) => strays.push(message.text()));
    const addresses = new Set(
      [...FULLEST, `/search?query=${encodeURIComponent(`tide ${extra}`)}`].map((path) => server.url + path),
    );
    const audited = new Set();
    for (const address of addresses) {
      const response = await page.goto(address);
      expect([address, response.status(), response.headers()["content-security-policy"]]).toEqual([
        address,
        200,
        expect.stringContaining("default-src 'none'"),
      ]);
      const isFirstOfItsKind = !extra && !audited.has(classify(address));
      audited.add(classify(address));
      if (isFirstOfItsKind && process.env.SCREENSHOTS) {
        const name = `${colorScheme}${classify(address).replace(/\W+/g, "-")}.png`;
        await page.screenshot({ path: join(process.env.SCREENSHOTS, name), fullPage: true, caret: "initial" });
      }
      const seen = await page.evaluate(() => {
        for (const details of document.querySelectorAll("details")) details.open = true;
        return {
          links: [...document.links].map(({ href }) => href.split("#")[0]),
          injected: document.querySelectorAll("main script, img").length,
          overflow: document.documentElement.scrollWidth - innerWidth,
          isDark: Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)) < 100,
          leftovers: document
            .querySelector("main")
            .textContent.replace(/\{".*\}/s, "")
            .match(/\b(?:undefined|false|null|NaN)\b|\[object/),
        };
      });
      expect
        .soft(seen, address)
        .toMatchObject({ injected: 0, overflow: 0, isDark: colorScheme === "dark", leftovers: null });
      for (const found of seen.links) if (!found.includes("/download")) addresses.add(found);
      if (!isFirstOfItsKind) continue;
      const { violations } = await page.evaluate(`${axe.source}; axe.run({ preload: false })`);
      expect
        .soft(
          violations.map(({ id, nodes }) => [id, nodes[0].html]),
          address,
        )
        .toEqual([]);
    }
    expect(new Set([...addresses].map((address) => new URL(address).pathname)).size).toBe(PAGES);
    expect(strays).toEqual([]);
  },
  300_000,
);

test("Markdown is rendered, dates are in the reader's zone, and search and usage show theirs", async () => {
  const { server } = await createSite();
  const page = await open(server.link, { timezoneId: "Pacific/Honolulu", locale: "en-GB" });
  await page.follow("api");
  expect(await page.locator(".markdown strong").innerText()).toBe("public API");
  await page.follow("Timeline");
  expect(await page.card("cache slow").locator("time").innerText()).toBe("1 Mar 2026, 23:00");
  await page.visit("/search?query=tide");
  expect(await page.read()).toMatch(/(?=.*tide code)(?=.*When is the tide)(?=.*tide came in)/s);
  await page.getByLabel("Words").fill("tabs");
  await page.getByLabel("Kind").selectOption("decision");
  await page.getByLabel("no longer current").check();
  await page.push("Search");
  expect(await page.card("Use tabs.").innerText()).toContain("no longer current");
  await page.follow("Usage");
  expect((await page.locator("rect").last().boundingBox()).height).toBeGreaterThan(100);
});
