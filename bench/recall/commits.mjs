import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { withMachine } from "../machine.mjs";
import { printTable } from "../measure.mjs";
import {
  draftNote,
  GrowingBm25,
  NOTE_SIGNALS,
  openStore,
  Projects,
  readQuery,
  search,
  selectForPrompt,
  Tally,
  WEIGHTS,
} from "./inside.mjs";

/** Where the reported questions begin. The weights were chosen on earlier ones. Any other history is cut in half. */
const FIRST_ROWS = { curl: { tuning: 2000, reported: 7000 }, git: { tuning: 1000, reported: 4000 } };
const SIGNALS = ["pairs", "widening", ...NOTE_SIGNALS];
const UNRELATED_SUBJECTS = 300;
const ADDRESS = { project_id: "replay" };

export const readRows = (file) =>
  readFileSync(file, "utf8")
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const measureShare = (cited, found) => cited.filter((id) => found.includes(id)).length / cited.length;

/** What people and agents typed in Claude Code's transcripts, less the host's own notices. */
export function readPrompts(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
  return files
    .flatMap((name) => readRows(join(folder, name)))
    .filter(({ type, isMeta, isCompactSummary }) => type === "user" && !isMeta && !isCompactSummary)
    .map(({ message: { content } }) =>
      Array.isArray(content) ? content.flatMap(({ text }) => text ?? []).join("\n") : content,
    )
    .filter((text) => /^[^<[]/.test(text));
}

/** A project that is given a history's commits as memos, as far as it is told. */
class Replay {
  #rows;
  #projects;
  #ids = new Map();
  bm25 = new GrowingBm25();

  constructor(store, home, rows) {
    this.#rows = rows;
    this.#projects = new Projects(store.journalFor({ name: "bench", canWrite: true }), { home }, async () => []);
  }

  async advance(end) {
    const rows = this.#rows.slice(this.#ids.size, end);
    const drafts = rows.map(({ note, at, files }) => draftNote({ kind: "memo", note, at, files }));
    const entries = await this.#projects.write(ADDRESS, ({ stream }) => stream.appendAll(drafts), true);
    for (const [index, { id, note }] of rows.entries()) {
      this.#ids.set(entries[index].id, id);
      this.bm25.add(note);
    }
  }

  search(text, files, weights) {
    return this.#projects.read(ADDRESS, async ({ reader }) => {
      const { hits } = await search(reader, await reader.streams("project"), readQuery(text, { files }), 10, weights);
      return hits.map(({ entry }) => this.#ids.get(entry.id));
    });
  }

  recall(prompt, files = []) {
    return this.#projects.read(ADDRESS, async (reading) => {
      const { isGiven, candidates } = await selectForPrompt(reading, prompt, { files, isExcluded: () => false });
      return isGiven ? candidates.map(({ hit }) => this.#ids.get(hit.entry.id)) : [];
    });
  }
}

async function askCitations(replay, rows, [from, to], wantsSignals) {
  const [asked, unasked] = [new Tally(), new Tally()];
  for (const [row, { subject, files, cites }] of rows.entries()) {
    if (row < from || row >= to || cites.length === 0) continue;
    await replay.advance(row);
    const add = (name, found) =>
      asked.add(name, measureShare(cites, found.slice(0, 5)), measureShare(cites, found.slice(0, 10)));
    add(
      "BM25",
      replay.bm25.rank(subject).map((number) => rows[number - 1].id),
    );
    add("Throughline", await replay.search(subject));
    add("Throughline, told the files at hand", await replay.search(subject, files));
    for (const signal of wantsSignals ? SIGNALS : [])
      add(`Told the files, without ${signal}`, await replay.search(subject, files, { ...WEIGHTS, [signal]: 0 }));
    for (const [name, atHand] of Object.entries({ Unasked: [], "Unasked, with the files at hand": files })) {
      const given = await replay.recall(subject, atHand);
      unasked.add(name, measureShare(cites, given), Number(given.length === 0));
    }
  }
  printTable(["Cited commits", "Questions", "In the first five", "In the first ten"], asked.rows());
  printTable(["Cited commits", "Questions", "Among those given", "Nothing given"], unasked.rows());
}

async function askUnrelated(replay, unrelated) {
  const rows = [];
  for (const [name, prompts] of unrelated) {
    let silent = 0;
    for (const prompt of prompts) silent += Number((await replay.recall(prompt)).length === 0);
    rows.push([name, prompts.length, silent]);
  }
  printTable(["From other projects", "Prompts", "Nothing given"], rows);
}

/** Where a commit cites an earlier one, its subject is the question, and only the commits before it are stored. */
export async function measureCommits(folder, parts) {
  const histories = readdirSync(folder)
    .filter((name) => name.endsWith(".jsonl"))
    .map((file) => ({ name: basename(file, ".jsonl"), rows: readRows(join(folder, file)) }));
  const transcripts = parts.find((part) => existsSync(part)) ?? join(folder, "..", "transcripts");
  const prompts = existsSync(transcripts) ? [["Real prompts", readPrompts(transcripts)]] : [];
  if (prompts.length === 0)
    console.log("Name a folder of Claude Code's transcripts to measure silence on real prompts.");
  for (const { name, rows } of histories) {
    const { tuning = rows.length >> 2, reported = rows.length >> 1 } = FIRST_ROWS[name] ?? {};
    const range = parts.includes("tuning") ? [tuning, reported] : [reported, rows.length];
    const subjects = histories
      .filter((other) => other.name !== name)
      .map((other) => [
        `Subjects of ${other.name}`,
        other.rows
          .filter((_, row) => row % 10 === 0)
          .slice(0, UNRELATED_SUBJECTS)
          .map(({ subject }) => subject),
      ]);
    console.log(`\n${name}, rows ${range.join(" to ")}`);
    await withMachine(async ({ home }) => {
      const store = openStore(home);
      const replay = new Replay(store, home, rows);
      await askCitations(replay, rows, range, parts.includes("signals"));
      await replay.advance(range[1]);
      await askUnrelated(replay, [...prompts, ...subjects]);
      await store.close();
    });
  }
}
