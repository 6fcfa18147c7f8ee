import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { APPROVE, everything, meta, revise, withBook } from "../../support/book.js";
import { eventually, gate, withModels } from "../../support/chat.js";
import { tokens, world } from "../../support/world.js";

/** Answers any step's prompt, and sends each chapter back once. */
function author(prompt) {
  if (prompt.includes("Write the characters.")) return meta({ characters: [{ name: "Ines", voice: "Dry." }] });
  if (prompt.includes("Write the outline."))
    return meta({ chapters: [{ title: "Ebb", synopsis: "Ines leaves." }, { title: "Flood" }] });
  if (prompt.includes("Review the chapter")) return prompt.includes("<chapter>\nRough") ? revise("Rough") : APPROVE;
  if (prompt.includes("Revise the draft")) return "Smooth prose.";
  return prompt.includes("Write the chapter.") ? "Rough prose." : "A plan.";
}

test.each([
  ["the host", undefined],
  ["a model", { "anthropic:m": ({ text }) => author(text) }],
])("following next_tool finishes a book, by %s", async (_way, models) => {
  const { app, path, status } = await withBook({ chapters: 0, models, third_agents: ["Comedy", "pacing"] });
  for (
    let steps = 0, next = await app.call("get_pipeline_status");
    next.next_tool;
    next = await app.call("get_pipeline_status")
  ) {
    const answer = await app.call(next.next_tool, next.next_arguments);
    if (answer.status === "needs_host")
      await app.call(answer.next_tool, { ...answer.next_arguments, text: author(answer.prompt) });
    expect(++steps).toBeLessThan(30);
  }
  expect(await status()).toMatchObject([
    { title: "Ebb", stage: "approved", next_tool: null },
    { title: "Flood", stage: "approved" },
  ]);
  expect(readFileSync((await app.call("export_manuscript")).path, "utf8")).toBe(
    "# My Novel\n\n## Chapter 1: Ebb\n\nSmooth prose.\n\n## Chapter 2: Flood\n\nSmooth prose.\n",
  );
  const files = [
    "manuscript/chapter-01-draft.prev.md",
    "reports/chapter-01-editor-meta.json",
    "reports/chapter-02-comedy.md",
    "briefs/revision_queue.json",
    "bible/world.md",
  ];
  expect(files.filter((file) => !existsSync(join(path, file)))).toEqual([]);
  expect((await app.client.readResource({ uri: "storywright://project/characters" })).contents[0].text).toContain(
    "Ines",
  );
});

test("each guard names the call to make, and a change of text voids the reviews", async () => {
  const { app, write, review, row, byHand, approve } = await withBook({ third_agents: ["line"] });
  const refusal = (tool, more) => app.error(tool, { chapter: 1, ...more });
  expect(await refusal("run_editor_review", { text: APPROVE })).toContain("run_writer_agent");
  expect(await refusal("run_writer_agent", { text: " \n" })).toContain("empty");
  await write(1, "One.");
  expect(await refusal("run_third_agent", { agent: "line" })).toContain("run_editor_review");
  expect(await refusal("run_third_agent", { agent: "../x" })).toContain("comedy, continuity, dialogue, line, pacing");
  const { version } = await app.call("run_editor_review", { chapter: 1 });
  await review(1);
  expect(await refusal("approve_chapter")).toContain("run_third_agent with chapter 1 and agent line");
  await app.call("run_third_agent", { chapter: 1, agent: "line", text: APPROVE });
  byHand(1, "\ufeffOne.\r\n\r\n");
  expect((await row(1)).stage).toBe("ready");
  byHand(1, "Two.");
  expect(await refusal("approve_chapter")).toContain("run_editor_review");
  expect(await refusal("run_editor_review", { text: APPROVE, version })).toContain("has changed");
  await approve(1, { force: true });
  expect(await row(1)).toMatchObject({ stage: "approved", forced: true });
});

test.each([
  ["No block, but I approve.", "unreadable"],
  [`${APPROVE}${revise("x")}`, "revise"],
  [`${APPROVE}---STORYWRIGHT_META_START---\n{"verdict": "rev`, "unreadable"],
  ['---STORYWRIGHT_META_START---\n{"verdict": "approve", "findings": [\n---STORYWRIGHT_META_END---', "unreadable"],
  [meta({ verdict: "approve or revise" }), "unreadable"],
  [APPROVE + revise("x").replace("_META_START", " META START"), "unreadable"],
  [revise("x", "A dead-end--nothing more."), "revise"],
  [
    '---storywright_meta_start---\r\n```json\r\n{"Verdict": "APPROVE", "findings": [],}\r\n```\r\n---storywright_meta_end---',
    "approve",
  ],
])("the verdict comes from the last whole block: %#", async (report, verdict) => {
  const { write, review } = await withBook();
  await write(1, "One.");
  const result = await review(1, report);
  expect([result.verdict, readFileSync(result.path, "utf8")]).toEqual([verdict, report]);
});

test("findings get their lines, and stay open until their reviewer reads newer text", async () => {
  const { write, review, prompt, row, app } = await withBook();
  await write(1, "First.\n\n“It’s *late*,”\nshe said.");
  const findings = [
    { quote: '"It\'s late," she said', problem: "Flat." },
    { quote: "Never written", problem: "Odd." },
  ];
  expect((await review(1, meta({ verdict: "revise", findings }))).findings).toMatchObject([
    { line: 3 },
    { quote_not_found: true },
  ]);
  await write(1, "Second.");
  expect(await prompt(1)).toContain("Flat.");
  await review(1, revise("Second"));
  expect(await prompt(1)).not.toContain("Flat.");
  await write(1, "Third.");
  await review(1, revise("Third"));
  expect(await row(1)).toMatchObject({
    stage: "needs_revision",
    next_tool: null,
    note: expect.stringContaining("author should decide"),
  });
  expect((await app.call("request_revision", { chapter: 1, notes: "More rain." })).next_tool).toBe("run_writer_agent");
  expect(await prompt(1)).toMatch(/<draft>\nThird.*More rain/s);
});

test("the author's text goes to the writer only on request, and the approved text serves meanwhile", async () => {
  const { app, fill, byHand, review, row, prompt } = await withBook({ chapters: 0 });
  await fill("Approved words.");
  await app.call("add_chapter", { title: "Next" });
  byHand(1, "Newer words. TODO more");
  expect((await row(1)).stage).toBe("edited");
  expect(await prompt(2)).toContain("Approved words.");
  expect((await app.call("export_manuscript")).left_out).toMatchObject([
    { chapter: 1, stage: "edited" },
    { chapter: 2 },
  ]);
  expect((await app.call("export_manuscript", { include_drafts: true })).markers).toMatchObject([
    { chapter: 1, line: 1 },
  ]);
  await review(1, revise("Newer"));
  expect(await row(1)).toMatchObject({ next_tool: null, note: expect.stringContaining("theirs to answer") });
  expect(await app.error("run_writer_agent", { chapter: 1 })).toContain("request_revision");
});

test("a rename is a minor edit of every chapter, which never clears a revise or adds up", async () => {
  const { app, fill, edit, approve, review, read, byHand } = await withBook({ chapters: 0 });
  await fill("Ann met Anna.", "Ann left.", "Ann ran. ".repeat(51), "Nobody came.");
  expect((await edit("all", { find: "Ann", replace: "$&va" })).chapters.map(({ replaced }) => replaced)).toEqual([
    1, 1, 51,
  ]);
  expect(read(1)).toBe("$&va met Anna.");
  await review(2, revise("left"));
  expect((await approve("all", { minor_edit: true })).chapters).toMatchObject([
    { chapter: 1, minor_edit: true },
    { refused: expect.stringContaining("never clears") },
    { refused: expect.stringContaining("51 words") },
    { unchanged: true },
  ]);
  byHand(4, `Nobody came. ${"so ".repeat(30)}`);
  await approve(4, { minor_edit: true });
  byHand(4, `Nobody came. ${"so ".repeat(60)}`);
  expect(await app.error("approve_chapter", { chapter: 4, minor_edit: true })).toContain("60 words");
});

test("a draft that is cut off is continued, and if that never ends is partial", async () => {
  const cut = (text) => ({ text, end: "length" });
  const { app, read, provider } = await withBook({
    chapters: 2,
    models: { m: [cut("She lit the lant"), "She lit the lantern.", cut("On and on"), cut("and so forth")] },
  });
  expect(await app.call("run_writer_agent", { chapter: 1 })).toMatchObject({ status: "done", words: 4 });
  expect(read(1)).toBe("She lit the lantern.");
  expect(await app.call("run_writer_agent", { chapter: 2 })).toMatchObject({ status: "partial", stage: "partial" });
  expect(provider.requests).toHaveLength(6);
  expect(await app.error("approve_chapter", { chapter: 2, minor_edit: true })).toContain("Chapter 2");
  expect((await app.call("approve_chapter", { chapter: 2, force: true })).forced).toBe(true);
});

test("when every stream breaks, the longest text is kept", async () => {
  const { app, read } = await withBook({
    models: { a: { text: "The longer start", end: "cut" }, b: { text: "Short", end: "error" } },
  });
  expect(await app.call("run_writer_agent", { chapter: 1 })).toMatchObject({ status: "partial", model: "openai:a" });
  expect(read(1)).toBe("The longer start");
});

test("an edit while the writer runs stays, with the model's text beside it", async () => {
  const slow = gate("The model's words.");
  const { app, provider, byHand, read, edit, get, path } = await withBook({ models: { m: slow.reply } });
  const { job_id } = await app.call("run_writer_agent", { chapter: 1, wait_seconds: 0 });
  await eventually(() => expect(provider.requests).toHaveLength(1));
  byHand(1, "The author's words.");
  slow.open();
  const { kept_beside, version } = await app.call("get_job", { job_id });
  expect([kept_beside, read(1)]).toEqual([true, "The author's words."]);
  await edit(1, { restore: version });
  expect((await app.call("diff_chapter", { chapter: 1 })).diff).toBe("The [-author's-]{+model's+} words.");
  expect((await get(1, { version: 1 })).text).toBe("The author's words.");
  expect(everything(join(path, "history"))).toContain("The author's words.");
});

test("the writer sees the close of the chapter before, within both limits, and nothing later", async () => {
  const settings = { STORYWRIGHT_PRIOR_CHAPTERS_MAX_WORDS: "6", STORYWRIGHT_PRIOR_CHAPTERS_MAX_COUNT: "2" };
  const { app, fill, fact, prompt, edit, machine } = await withBook({ chapters: 0, settings, language: "French" });
  await fill("Alpha.", "Bravo charlie delta echo.", "Foxtrot golf hotel india.", "Zulu comes later.");
  await edit(4, { synopsis: "Yankee." });
  await fact(4, "Xray is true.");
  await app.call("add_chapter", { title: "Inserted", position: 4, target_words: 100 });
  machine.file("Documents/Throughline/book_projects/my-novel/prompts/Writer.md", "\ufeffWrite in verse.\r\n");
  const text = await prompt(4);
  expect(text).toMatch(/^Write in verse.*\ndelta echo.*Foxtrot golf hotel india.\n<\/recent_prose>.*French/s);
  expect(text).not.toMatch(/Alpha|charlie|Zulu|Yankee|Xray/);
  expect(await app.call("run_writer_agent", { chapter: 4, text: "雨が降る。" })).toMatchObject({
    words: 4,
    warning: expect.stringContaining("below"),
  });
});

test("a host's prompt holds the chapter whole and 6,000 tokens more", async () => {
  const { app, fill, write } = await withBook({ chapters: 0 });
  const long = (word, count) => `"${word}," she said, and the tide came in.\n\n`.repeat(count);
  await fill(long("Old", 1500), long("Own", 500));
  const answer = await app.call("run_editor_review", { chapter: 2 });
  expect(answer.prompt).toContain(long("Own", 500).trim());
  expect(answer.omitted.recent_prose).toBeGreaterThan(0);
  expect(tokens(answer)).toBeLessThanOrEqual(tokens(long("Own", 500)) + 6000);
  expect(tokens(await app.call("run_editor_review", { chapter: 2, max_tokens: 7000 }))).toBeLessThanOrEqual(7000);
  await write(2, long("Own", 2500));
  expect(await app.error("run_editor_review", { chapter: 2 })).toContain("20000");
});

test("a redone outline matches by title, and keeps what is written", async () => {
  const { app, write, status, read } = await withBook({ chapters: 0 });
  const outline = (...titles) =>
    app.call("plan_book", { phase: "outline", text: meta({ chapters: titles.map((title) => ({ title })) }) });
  expect((await app.call("plan_book", { skip: true })).next_phase).toBe("characters");
  await outline("One", "Two", "Three");
  await write(1, "First.");
  await write(2, "Second.");
  expect(await outline("New", "two")).toMatchObject({ kept: ["One"], removed: ["Three"] });
  expect([(await status()).map(({ title }) => title), read(3)]).toEqual([["One", "New", "Two"], "Second."]);
});

test("agents are files, and smoke really calls the model", async () => {
  const { machine } = await withBook();
  machine.file("Documents/Throughline/book_projects/my-novel/agents/Ships.MD", "# Ships\r\n\r\nYou check the rigging.");
  expect((await machine.run(["agents"])).stdout).toMatch(/pacing .*\nships +You check the rigging/);
  expect(await world().run(["smoke"])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("ANTHROPIC_API_KEY"),
  });
  const { machine: keyed, provider } = await withModels({
    m: ["Yes.", "The lamp was lit.", { status: 401, message: "Bad key" }],
  });
  expect((await keyed.run(["smoke", "--with-book"], { env: { TMPDIR: keyed.root } })).stdout).toMatch(
    /wrote 4 words.*STORYWRIGHT_SMOKE_OK/s,
  );
  expect(provider.requests).toHaveLength(2);
  expect(await keyed.run(["smoke"])).toMatchObject({ code: 1, stderr: expect.stringContaining("Bad key") });
});

test("the whole tool list stays within 8,000 tokens", async () => {
  const { tools } = await (await withModels({ m: "" })).app.client.listTools();
  expect(tokens(tools)).toBeLessThanOrEqual(8000);
});
