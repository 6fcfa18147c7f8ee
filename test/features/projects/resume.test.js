import fc from "fast-check";
import { expect, test } from "vitest";
import { importNotes, inRepository, texts, tokens } from "../../support/world.js";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test("a new repository has an empty context, and reading creates nothing", async () => {
  const { app } = await inRepository();
  expect(await app.context()).toMatchObject({
    project_id: "api",
    title: "api",
    currentContext: "",
    latestDecisions: [],
    openTasks: [],
    notes: [],
    recentConversation: [],
  });
  expect((await app.call("list_project_contexts")).projects).toEqual([]);
});

test("300 memos cannot push a decision or an open task out of 600 tokens", async () => {
  const { app, machine } = await inRepository();
  await app.save("decision", "Deploy on Tuesdays.");
  await app.save("task", "Rotate the signing key.", { status: "blocked" });
  await app.save("risk", "The certificate ends in March.");
  await app.save("memo", "The oldest memo, pinned.", { pinned: true });
  await importNotes(
    machine,
    "api",
    many(300, (index) => ({ kind: "memo", note: `Memo number ${index} about nothing much.` })),
  );
  const context = await app.context({ max_tokens: 600 });
  expect(tokens(context)).toBeLessThanOrEqual(600);
  expect(tokens(context)).toBeGreaterThan(550);
  expect(texts(context.latestDecisions)).toEqual(["Deploy on Tuesdays."]);
  expect(context.openTasks).toMatchObject([{ status: "blocked" }]);
  expect(texts(context.notes).slice(0, 3)).toEqual([
    "The oldest memo, pinned.",
    "The certificate ends in March.",
    "Memo number 299 about nothing much.",
  ]);
  expect(context.omitted.memos).toBe(302 - context.notes.length);
  expect(context.omitted.next).toContain('list_project_notes(project_id="api", kind="memo")');
});

test("a section has no count limit, and uses what the others leave", async () => {
  const { app, machine } = await inRepository();
  await importNotes(
    machine,
    "api",
    many(400, (index) => ({ kind: "decision", note: `Rule ${index}.` })),
  );
  const context = await app.context({ max_tokens: 20_000 });
  expect([context.latestDecisions.length, context.omitted]).toEqual([400, {}]);
});

test("focus ranks by relevance, and shows the part of a long note that bears on it", async () => {
  const { app, machine } = await inRepository();
  await importNotes(
    machine,
    "api",
    many(30, (index) => ({ kind: "decision", note: `Early matter ${index}.` })),
  );
  await app.save("decision", "Invoices round half to even.");
  await app.save("memo", `${"Nothing here. ".repeat(900)}The invoice total is computed in cents.`);
  await importNotes(
    machine,
    "api",
    many(400, (index) => ({ kind: index % 2 ? "decision" : "memo", note: `Other matter ${index}.` })),
  );
  expect(JSON.stringify(await app.context({ max_tokens: 500 }))).not.toMatch(/invoice/i);
  const focused = await app.context({ max_tokens: 500, focus: "invoice rounding" });
  expect(focused.latestDecisions[0].note).toBe("Invoices round half to even.");
  expect(focused.notes[0].note).toContain("computed in cents");
});

test("a long note is shortened, marked so, and read whole in pages", async () => {
  const { app } = await inRepository();
  const note = many(30_000, (index) => `"${index}" 語 😀\r\n`).join("");
  const { id } = await app.save("decision", note);
  expect((await app.context()).latestDecisions).toMatchObject([{ id, shortened: true }]);
  let whole = "";
  let cursor;
  do {
    const page = await app.call("list_project_notes", { id, cursor, max_tokens: 50_000 });
    expect(tokens(page)).toBeLessThanOrEqual(20_000);
    whole += page.notes[0].note;
    cursor = page.next_cursor;
  } while (cursor);
  expect(whole === note).toBe(true);
});

test("a long summary is shortened, and omitted says how to read it", async () => {
  const { app } = await inRepository();
  const summary = "Where the work stands. ".repeat(400);
  const { id } = await app.call("update_project_summary", { summary });
  const context = await app.context({ max_tokens: 300 });
  expect(context.currentContext).toMatch(/…$/);
  expect(context.omitted.next).toContain(id);
  expect(texts(await app.notes({ id }))).toEqual([summary]);
});

test("paging lists each note once, even while notes are added", async () => {
  const { app, machine } = await inRepository();
  await importNotes(
    machine,
    "api",
    many(120, (index) => ({ kind: ["memo", "task", "risk"][index % 3], note: `${index}` })),
  );
  const seen = [];
  let cursor;
  do {
    const page = await app.call("list_project_notes", { cursor, max_tokens: 300 });
    expect(tokens(page)).toBeLessThanOrEqual(300);
    seen.push(...texts(page.notes));
    cursor = page.next_cursor;
    await app.save("memo", `Added after ${seen.length}`);
  } while (cursor);
  expect(seen).toEqual(many(120, (index) => `${119 - index}`));
  expect(await app.error("list_project_notes", { cursor: "nonsense" })).toContain("next_cursor");
});

test("no answer passes its budget, whatever is saved", async () => {
  const { app } = await inRepository();
  const text = fc.array(fc.constantFrom("word ", "語句", '"\\\n', "😀", "\0", "needle "), {
    minLength: 1,
    maxLength: 300,
    size: "max",
  });
  const kind = fc.constantFrom("decision", "task", "risk", "memo");
  await fc.assert(
    fc.asyncProperty(
      kind,
      text,
      fc.boolean(),
      fc.integer({ min: 100, max: 3000 }),
      async (kind, parts, flag, max_tokens) => {
        await app.save(kind, `x${parts.join("")}`, { pinned: flag });
        if (flag) await app.call("update_project_summary", { summary: `x${parts.join("")}` });
        const answers = [
          await app.context({ max_tokens, focus: flag ? "needle" : "" }),
          await app.call("search_memory", { query: "needle 語句", max_tokens }),
          await app.call("list_project_notes", { max_tokens }),
        ];
        for (const answer of answers) expect(tokens(answer)).toBeLessThanOrEqual(max_tokens);
      },
    ),
  );
});

test("with no model, summarizing digests the current notes and leaves the summary alone", async () => {
  const { app } = await inRepository();
  await app.call("update_project_summary", { summary: "Written by hand." });
  await app.save("decision", "Tabs.", { topic: "indentation" });
  await app.save("decision", "Spaces.", { topic: "indentation" });
  const { summary, model } = await app.call("summarize_project_context");
  expect([model, summary.includes("Spaces."), summary.includes("Tabs.")]).toEqual([null, true, false]);
  expect((await app.context()).currentContext).toBe("Written by hand.");
});
