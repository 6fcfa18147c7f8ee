import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withBook } from "../../support/book.js";
import { startServer, tokenOf } from "../../support/server.js";

async function withReader() {
  const book = await withBook({ chapters: 0 });
  await book.fill("Ines rowed.");
  const server = await startServer(book.machine);
  const reader = await server.connect(await tokenOf(book.machine, "guest", "--read-only"));
  return { ...book, reader, listFiles: () => readdirSync(book.path, { recursive: true }).sort() };
}

test.each(["is there", "is not there"])("a read-only token creates nothing in a book whose lock %s", async (lock) => {
  const { reader, path, byHand, listFiles } = await withReader();
  if (lock === "is not there") rmSync(join(path, ".throughline"), { recursive: true });
  byHand(1, "Ines swam.");
  const before = listFiles();
  expect((await reader.call("list_books")).books).toMatchObject([{ words: 2 }]);
  expect((await reader.call("get_chapter", { book: "my-novel", chapter: 1 })).text).toBe("Ines swam.");
  for (const tool of ["get_bible", "get_pipeline_status", "check_continuity", "check_style"])
    await reader.call(tool, { book: "my-novel" });
  expect(listFiles()).toEqual(before);
});

test("a read-only token leaves an interrupted change for a writer to finish", async () => {
  const { app, reader, path, listFiles } = await withReader();
  const staged = join(path, ".throughline", "staged");
  mkdirSync(staged);
  writeFileSync(join(staged, "0"), "The sea is rising.");
  writeFileSync(join(staged, "gather.json"), JSON.stringify([{ to: "bible/world.md" }]));
  const before = listFiles();
  expect(await reader.error("get_bible", { book: "my-novel" })).toContain("interrupted");
  expect(listFiles()).toEqual(before);
  await app.call("get_pipeline_status");
  expect((await reader.call("get_bible", { book: "my-novel" })).plan.world).toBe("The sea is rising.");
});
