// npm run bench:masking -- FOLDER…: all that is masked in commit messages or Claude Code's transcripts, and how fast.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "tsdown";
import { ROOT } from "../scripts/run.mjs";
import { FORMS, HOSTILE, ORDINARY, readForm, TOKENS } from "../test/support/credentials.js";
import { elapsedMs, formatCount, printTable } from "./measure.mjs";

const folders = process.argv.slice(2);
if (folders.length === 0 || !folders.every(existsSync)) {
  console.error("Give a folder of .jsonl files: npm run bench:masking -- FOLDER. See docs/benchmarks.md.");
  process.exit(1);
}

/** A commit is `{ note }`. Of a transcript, what was said and the commands that were run. */
function extractTexts({ note, message }) {
  const content = note ?? message?.content ?? [];
  return typeof content === "string" ? [content] : content.flatMap(({ text, input }) => text ?? input?.command ?? []);
}

const readTexts = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(".jsonl"))
    .flatMap((file) => readFileSync(join(folder, file), "utf8").split("\n"))
    .flatMap((line) => (line.trim() ? extractTexts(JSON.parse(line)) : []));

const outDir = mkdtempSync(join(tmpdir(), "throughline-masking-"));
process.on("exit", () => rmSync(outDir, { recursive: true }));
const entry = ["src/tool/masking/masker.ts", "src/tool/masking/credentials.ts"];
await build({ config: false, cwd: ROOT, entry, outDir, dts: false, logLevel: "error", deps: { onlyBundle: false } });
const load = (name) => import(pathToFileURL(join(outDir, `${name}.mjs`)));
const masker = await (await load("masker")).Masker.create((text) => text);
const { findCredentials } = await load("credentials");

const rows = [];
for (const folder of folders) {
  const texts = readTexts(folder);
  const changed = [];
  const ms = await elapsedMs(async () => {
    for (const text of texts) if ((await masker.text(text)) !== text) changed.push(text);
  });
  for (const text of changed) {
    const found = await findCredentials(text);
    if (found.length === 0) console.log(`private text: ${JSON.stringify(text.slice(0, 80))}`);
    for (const { start, end, kind } of found) {
      const around = `${text.slice(Math.max(0, start - 40), start)}«${text.slice(start, end)}»${text.slice(end, end + 20)}`;
      console.log(`${kind}: ${JSON.stringify(around)}`);
    }
  }
  const megabytes = (Buffer.byteLength(texts.join("")) / 1e6).toFixed(1);
  rows.push([basename(folder), formatCount(texts.length), `${megabytes} MB`, changed.length, `${formatCount(ms)} ms`]);
}
printTable(["", "Texts", "Size", "Changed", "Time"], rows);

const forms = [...TOKENS.map((token) => `«${token}»`), ...FORMS].map(readForm);
let [caught, spared] = [0, 0];
for (const { text, secrets } of forms) {
  const masked = await masker.text(text);
  if (secrets.every((secret) => !masked.includes(secret))) caught++;
}
for (const text of ORDINARY) if ((await masker.text(text)) === text) spared++;
console.log(
  `\nMasked ${caught} of ${forms.length} made-up forms, and left ${spared} of ${ORDINARY.length} look-alikes.`,
);

const hostile = [];
for (const unit of HOSTILE) {
  const time = (chars) => elapsedMs(() => masker.text(unit.repeat(chars / unit.length)));
  hostile.push([JSON.stringify(unit), await time(250_000), await time(1_000_000)]);
}
printTable(
  [`The slowest of ${HOSTILE.length} hostile texts`, "250,000 characters", "1,000,000 characters"],
  hostile
    .sort((a, b) => b[2] - a[2])
    .slice(0, 5)
    .map(([unit, ...times]) => [unit, ...times.map((ms) => `${formatCount(ms)} ms`)]),
);
