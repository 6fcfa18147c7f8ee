import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { FACTS } from "../../src/features/books/folder/formats.ts";
import { meta, withBook } from "../support/book.js";
import { startBrowser } from "../support/browser.js";
import { eventually, gate } from "../support/chat.js";
import { deleted, editInWord, inserted, retype, track } from "../support/documents.js";
import { startServer } from "../support/server.js";

const open = await startBrowser();
const ONE =
  "The tide came in.\n\nInes waited and *waited* by the wall.\n\nThe ferry brought oil and flour on Fridays.\n";
const TWO = "Tobin came at dusk.\n\nThere was oil and flour on Fridays, said Ines.\n";
const report = (findings) => meta({ verdict: "revise", findings });

async function withChapters(options) {
  const book = await withBook({ chapters: 0, ...options });
  await book.fill(ONE, TWO);
  const page = await open((await startServer(book.machine)).link);
  const show = (path, more = "") => page.visit(`${path}?book=my-novel${more}`);
  return { ...book, page, show, showChapter: (chapter) => show("/chapter", `&chapter=${chapter}`) };
}

async function beginEdit(page, number, text) {
  await page.follow(`Edit paragraph ${number}`);
  await page.getByLabel("This paragraph").fill(text);
}

test("a paragraph is edited in place, and the chapter sent back, approved and read on from", async () => {
  const { page, showChapter, read, row, show } = await withChapters();
  await showChapter(1);
  await beginEdit(page, 2, "Ines *ran*.");
  await page.push("Save");
  expect([read(1), await page.locator(".prose em").innerText()]).toEqual([ONE.replace(/Ines.*/, "Ines *ran*."), "ran"]);
  await page.unfold("Send back");
  await page.getByLabel("What should change").fill("Slower, please.");
  await page.push("Send back");
  expect(await page.read()).toMatch(/needs revision.*Sent back.*Slower, please/s);
  await show("/book", "&stage=needs_revision");
  expect(await page.locator("tbody tr").count()).toBe(1);
  await page.follow("Title of The");
  await page.push("Approve");
  expect((await row(1)).stage).toBe("approved");
  await page.follow("Next: Title of Tob");
  expect(await page.read()).toContain("Tobin came at dusk.");
});

test("an edit that is made while the writer runs stays, and Changes compares the right versions", async () => {
  const writer = gate("The model's own tide came in, and went out again, and came in once more by the wall.");
  const { app, page, showChapter, read, provider } = await withChapters({ models: { m: writer.reply } });
  await app.call("request_revision", { chapter: 1, notes: "Again." });
  const writing = app.call("run_writer_agent", { chapter: 1 });
  await eventually(() => expect(provider.requests).toHaveLength(1));
  await showChapter(1);
  await beginEdit(page, 1, "The tide went out.");
  await page.push("Save");
  writer.open();
  expect([(await writing).kept_beside, read(1)]).toEqual([true, ONE.replace("came in", "went out")]);
  await beginEdit(page, 1, "The tide stood still.");
  await page.push("Save");
  await page.follow("Changes");
  expect([await page.locator("del").allInnerTexts(), await page.locator("ins").allInnerTexts()]).toEqual([
    ["went out"],
    ["stood still"],
  ]);
  await showChapter(1);
  await page.push("Take this text");
  expect(read(1)).toContain("model's own");
});

test("a paragraph that has changed meanwhile is not overwritten, and what was typed is shown", async () => {
  const { page, showChapter, read, edit } = await withChapters();
  await showChapter(1);
  await beginEdit(page, 1, "Mine.");
  await edit(1, { find: "came in", replace: "fell" });
  await page.push("Save");
  expect([await page.getByLabel("What you typed").inputValue(), read(1)]).toEqual([
    "Mine.",
    ONE.replace("came in", "fell"),
  ]);
});

test("all findings stand beside their words, outlast a small edit, and can be dismissed", async () => {
  const findings = (reviewer) =>
    Array.from({ length: 12 }, (_, index) => ({
      quote: `Sentence ${reviewer}${index} ends`,
      problem: `Fault ${reviewer}${index}. ${"It drags on. ".repeat(40)}`,
    }));
  const models = { m: [report(findings("a")), report(findings("b"))] };
  const { app, page, showChapter, byHand, edit, row } = await withChapters({ models, third_agents: ["pacing"] });
  byHand(
    1,
    ONE +
      [..."ab"]
        .flatMap(findings)
        .map(({ quote }) => `\n${quote} here.\n`)
        .join(""),
  );
  await app.call("run_editor_review", { chapter: 1 });
  await app.call("run_third_agent", { chapter: 1, agent: "pacing" });
  await edit(1, { find: "came in", replace: "fell" });
  await showChapter(1);
  expect([await page.locator("mark").count(), (await row(1)).open_findings]).toEqual([24, 24]);
  const [mark, card] = [await page.locator("mark").nth(3).boundingBox(), await page.card("Fault a3.").boundingBox()];
  expect(card.x > mark.x + mark.width && Math.abs(card.y - mark.y) < 40).toBe(true);
  await page.push("Dismiss", page.card("Fault a3."));
  expect(await page.locator("mark").count()).toBe(23);
  await page.unfold("1 dismissed finding");
  await page.push("Reopen");
  expect((await row(1)).open_findings).toBe(24);
});

test("a ripple is shown in the chapter that it is in, and links and search hits lead to their place", async () => {
  const { page, show, showChapter, edit, fact, byHand } = await withChapters();
  byHand(2, "Nothing happened.\n\n".repeat(80) + TWO);
  await fact(1, "The ferry comes on Fridays.", { quote: "oil and flour on Fridays" });
  await edit(1, { find: "on Fridays", replace: "once a month" });
  await showChapter(1);
  expect(await page.locator(".leaf .card").count()).toBe(0);
  const expectPlace = async (words) => {
    const place = page.locator("#place");
    expect([await place.innerText(), (await place.boundingBox()).y < page.viewportSize().height]).toEqual([
      expect.stringContaining(words),
      true,
    ]);
  };
  await page.follow("Chapter 2");
  await expectPlace("said Ines");
  expect(await page.locator(".leaf .card").innerText()).toContain("from Chapter 1");
  await show("/search", "&query=dusk");
  await page.follow("My Novel: Chapter 2");
  await expectPlace("at dusk");
});

test("an export is downloaded, the editor's file uploaded, and its changes decided in place", async () => {
  const { page, show, machine, read, row } = await withChapters();
  await show("/exchange");
  await page.push("Export");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Download it" }).click(),
  ]);
  expect(download.suggestedFilename()).toBe("My Novel.docx");
  const edits = [
    track("wall", deleted("wall", "Ed") + inserted("gate", "Ed")),
    track("tide", deleted("tide", "Ed") + inserted("sea", "Ed")),
    retype("dusk", "dawn"),
  ];
  const returned = editInWord(await download.path(), (xml) => edits.reduce((edited, edit) => edit(edited), xml));
  const upload = async (name, content) => {
    await show("/exchange");
    await page.getByLabel("The editor's file").setInputFiles(machine.file(name, content));
    await page.push("Upload");
  };
  await upload("broken.docx", "No document.");
  expect(await page.getByRole("alert").innerText()).toMatch(/^broken\.docx/);
  await upload("back.docx", returned);
  expect(await page.read()).toContain("1 chapter changed. 2 new suggestions.");
  await page.follow("2 new suggestions", "Chapter 1");
  expect(await page.locator(".passage > div :is(del, ins)").allInnerTexts()).toEqual(["tide", "sea", "wall", "gate"]);
  await page.push("Accept", page.card("gate"));
  await page.push("Reject", page.card("sea"));
  expect([read(1), read(2), (await row(1)).stage]).toEqual([
    ONE.replace("wall", "gate"),
    TWO.replace("dusk", "dawn"),
    "approved",
  ]);
});

test("a snapshot is taken, compared and restored", async () => {
  const { page, show, edit, read } = await withChapters();
  await show("/snapshots");
  await page.getByLabel("Name").fill("first draft");
  await page.push("Take a snapshot");
  await edit(2, { find: "dusk", replace: "dawn" });
  await page.follow("first draft");
  expect(await page.locator("del, ins").allInnerTexts()).toEqual(["dusk", "dawn"]);
  await page.push("Restore this snapshot");
  expect(read(2)).toBe(TWO);
});

test("the bible is edited in place, and the charts follow it", async () => {
  const { app, page, show, fact } = await withChapters();
  const id = await fact(1, "The ferry comes on Mondays.");
  await show("/bible");
  await page.unfold("Add a character");
  await page.getByLabel("Name", { exact: true }).fill("Ines");
  await page.push("Save");
  await page.unfold("Edit");
  await page.card("Ines").getByLabel("Description").fill("A rower.");
  await page.push("Save", page.card("Ines"));
  await page.follow("Cast");
  expect(await page.locator(".heat td").allInnerTexts()).toEqual(["1", "1"]);
  await page.follow("Facts");
  await page.unfold("Edit");
  await page.card("Mondays").getByLabel("What is so").fill("The ferry comes on Fridays.");
  await page.card("Mondays").getByLabel("Story time").fill("day 5");
  await page.push("Save", page.card("Mondays"));
  await page.follow("Timeline");
  expect(await page.read()).toMatch(/day 5\s+The ferry comes on Fridays/);
  expect(await app.call("get_bible")).toMatchObject({ characters: [{ description: "A rower." }], facts: [{ id }] });
  await page.follow("Facts");
  await page.unfold("Edit");
  await page.push("Withdraw this fact");
  expect((await app.call("get_bible")).facts).toEqual([]);
});

test("an edit finds its own paragraph among like ones, is made once, and can be kept word for word", async () => {
  const { app, page, showChapter, byHand, read, get } = await withChapters();
  byHand(1, "No.\n\nShe asked again.\n\nNo.\n");
  await showChapter(1);
  await beginEdit(page, 3, "Yes.\n\nNo.");
  await app.call("add_chapter", { title: "Before", position: 1 });
  const sent = page.waitForRequest(/paragraph/);
  await page.push("Save, and keep it word for word");
  const request = await sent;
  await page.request.post(request.url(), {
    headers: { ...request.headers(), origin: new URL(page.url()).origin },
    data: request.postData(),
  });
  expect([read(2), (await get(2)).kept]).toEqual([
    "No.\n\nShe asked again.\n\nYes.\n\nNo.\n",
    [{ line: 5, text: "Yes.\n\nNo." }],
  ]);
  await beginEdit(page, 4, "Maybe.");
  byHand(2, "No.\n\nShe asked again.\n\nYes.\n\nNever.\n");
  await page.push("Save");
  expect(read(2)).not.toContain("Maybe");
});

test("a note goes to the chapter that was shown, whatever its number has become", async () => {
  const { app, page, showChapter, status } = await withChapters();
  await showChapter(2);
  await page.unfold("Send back");
  await page.getByLabel("What should change").fill("Slower.");
  await app.call("add_chapter", { title: "Before", position: 1 });
  await page.push("Send back");
  expect((await status()).map(({ stage }) => stage)).toEqual(["planned", "approved", "needs_revision"]);
});

test("accepting all takes no suggestion that was not shown", async () => {
  const { page, show, suggest, read } = await withChapters();
  for (const quote of ["The tide came in.", "by the wall"]) await suggest(1, quote, "So.");
  await show("/suggestions");
  await suggest(2, "at dusk", "unseen");
  await page.push("Accept all 2");
  expect([read(1), read(2)]).toEqual([ONE, TWO]);
  await page.follow("Go back");
  await page.push("Accept all 3");
  expect(read(2)).toContain("unseen");
});

test("an entry is renamed, cleared and removed, but never put over a newer one", async () => {
  const { app, page, show } = await withChapters();
  const cast = async () => (await app.call("get_bible")).characters;
  const edit = async (fields, button = "Save", meanwhile = () => {}) => {
    await show("/bible");
    await page.unfold("Edit");
    const card = page.locator("li.card");
    for (const [label, value] of Object.entries(fields)) await card.getByLabel(label).first().fill(value);
    await meanwhile();
    await page.push(button, card);
  };
  await app.call("add_character", { name: "Inse", secret: "She lied.", secret_until: 2 });
  await edit({ Voice: "Hoarse." }, "Save", () => app.call("add_character", { name: "Inse", aliases: ["the widow"] }));
  expect(await page.getByLabel("What you typed").inputValue()).toContain("Hoarse.");
  await edit({ Name: "Ines", "It comes out in chapter": "" });
  expect(await cast()).toEqual([{ name: "Ines", aliases: ["the widow"], secret: "She lied." }]);
  await edit({}, "Remove from the bible");
  expect(await cast()).toEqual([]);
});

test("a renamed entry keeps what it knows, and cannot take another's name in another spelling", async () => {
  const { app, page, show, fact, edit, prompt } = await withChapters();
  await app.call("add_character", { name: "Inse" });
  await app.call("add_character", { name: "Mr. Vale", description: "Proud." });
  await fact(1, "The keeper is dead.", { about: ["Inse"], known_by: ["Inse"] });
  await app.call("add_chapter", { title: "Three" });
  await edit(3, { pov: "Inse" });
  const rename = async (name) => {
    await show("/bible");
    const card = page.locator("li.card", { hasText: "Inse" });
    await card.getByText("Edit", { exact: true }).click();
    await card.getByLabel("Name").first().fill(name);
    await page.push("Save", card);
  };
  await rename("Mr Vale");
  expect(await page.getByRole("alert").innerText()).toContain("has Mr. Vale already");
  await rename("Ines");
  expect((await app.call("get_bible")).facts).toMatchObject([{ about: ["Ines"], known_by: ["Ines"] }]);
  expect(await prompt(3)).toContain("Point of view: Ines");
});

test("a long fact is saved whole, and is not withdrawn from a page that showed an older one", async () => {
  const { page, show, fact, path } = await withChapters();
  const long = `${"The lamp burns oil. ".repeat(450)}It never fails.`;
  await fact(1, long);
  await show("/facts");
  const card = page.locator("li.card");
  const older = await card.locator('[name="shown"]').first().inputValue();
  await page.unfold("Edit");
  await card.getByLabel("Story time").fill("day 2");
  await page.push("Save", card);
  const stored = () => JSON.parse(readFileSync(`${path}/${FACTS}`, "utf8"));
  expect(stored()).toMatchObject([{ fact: long, time: "day 2" }]);
  const { origin } = new URL(page.url());
  const form = { book: "my-novel", id: stored()[0].id, shown: older, withdraw: "true" };
  expect((await page.request.post(`${origin}/fact`, { form, headers: { origin } })).status()).toBe(400);
  expect(stored()).toHaveLength(1);
});

test("an addition that is sent twice is made once, though another paragraph has changed", async () => {
  const { page, showChapter, byHand, read } = await withChapters();
  byHand(1, "He came.\n\nShe left.\n");
  await showChapter(1);
  await beginEdit(page, 1, "He came.\n\nHe was wet.");
  byHand(1, "He came.\n\nShe stayed.\n");
  const sent = page.waitForRequest(/paragraph/);
  await page.push("Save");
  const request = await sent;
  const headers = { ...request.headers(), origin: new URL(page.url()).origin };
  expect((await page.request.post(request.url(), { headers, data: request.postData() })).status()).toBe(200);
  expect(read(1)).toBe("He came.\n\nHe was wet.\n\nShe stayed.\n");
});
