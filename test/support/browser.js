import { chromium } from "playwright-core";
import { afterAll, onTestFinished } from "vitest";

/** A browser for one test file. The function that it answers opens an address in a window of its own. */
export async function startBrowser() {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  afterAll(() => browser.close());
  return async (address, options) => {
    const page = await (await browser.newContext(options)).newPage();
    onTestFinished(() => page.context().close());
    await page.goto(address);
    const leave = async (locator) =>
      void (await Promise.all([
        page.waitForEvent("framenavigated").then(() => page.waitForLoadState()),
        locator.first().click(),
      ]));
    return Object.assign(page, {
      async follow(...names) {
        for (const name of names) await leave(page.getByRole("link", { name, exact: true }));
      },
      push: (name, within = page) => leave(within.getByRole("button", { name, exact: true })),
      unfold: (name, within = page) => within.locator("summary", { hasText: name }).first().click(),
      card: (hasText) => page.locator("li.card", { hasText }).last(),
      read: () => page.locator("main").innerText(),
      visit: (path) => page.goto(new URL(path, page.url()).href),
    });
  };
}
