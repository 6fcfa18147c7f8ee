// npm run bench:novels -- FOLDER: imports each novel there, and checks it with its suggested names as characters.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createClient, withMachine } from "./machine.mjs";
import { elapsedMs, formatLatency, printTable, repeat } from "./measure.mjs";

const folder = resolve(process.argv[2] ?? ".");
const rows = [];
for (const name of readdirSync(folder).sort()) {
  await withMachine(async ({ root, connect, call, command }) => {
    const given = { path: join(folder, name), encoding: name.includes("latin1") ? "latin1" : undefined };
    await connect();
    let book;
    const importMs = await elapsedMs(async () => {
      book = await call("import_manuscript", given);
    });
    for (const { name } of book.suggested_characters) await call("add_character", { name });
    const { findings, counts } = await call("check_continuity", {});
    for (const { kind, chapter, quote, message } of findings)
      console.error(`${name} ${chapter} ${kind}: ${quote} (${message})`);
    // In a server that has not yet seen the book's text.
    const timeFresh = async (tool, args) => {
      const fresh = createClient(command);
      await fresh.connect();
      const ms = await elapsedMs(() => fresh.call(tool, args));
      await fresh.close();
      return `${Math.round(ms)} ms`;
    };
    const mentions = await timeFresh("find_mentions", {
      name: book.suggested_characters[0]?.name ?? book.chapters[0].title.slice(0, 2),
    });
    const style = await timeFresh("check_style", {});
    const timeSearch = () => elapsedMs(() => call("search_manuscript", { query: book.chapters.at(-1).title }));
    await repeat(4, timeSearch);
    const search = formatLatency(await repeat(40, timeSearch));
    let tenfold = "";
    if (name.endsWith(".txt")) {
      const text = readFileSync(given.path, "latin1").replace(
        /(?:START|END) OF (?:THE |THIS )?PROJECT GUTENBERG/gi,
        "",
      );
      writeFileSync(join(root, "tenfold.txt"), text.repeat(10), "latin1");
      tenfold = `${Math.round(await elapsedMs(() => call("import_manuscript", { ...given, path: join(root, "tenfold.txt") })))} ms`;
    }
    const found = Object.entries(counts).map(([kind, count]) => `${count} ${kind}`);
    rows.push([
      name,
      book.chapters.length,
      `${Math.round(importMs)} ms`,
      tenfold,
      search,
      mentions,
      style,
      found.join(", ") || "none",
    ]);
  });
}
printTable(["File", "Chapters", "Import", "Ten copies", "Search", "Mentions", "Style", "Findings"], rows);
