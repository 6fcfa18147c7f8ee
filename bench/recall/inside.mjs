import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "tsdown";
import { ROOT } from "../../scripts/run.mjs";

const outDir = join(ROOT, "node_modules", ".cache", "throughline-bench");
const entry = {
  app: "src/app/store.ts",
  projects: "src/features/projects/projects.ts",
  save: "src/features/projects/notes/save.ts",
  select: "src/app/recall/select.ts",
  encoding: "src/storage/vectors/encoding.ts",
  nearest: "src/search/meaning/nearest.ts",
  vectors: "src/storage/vectors/vector-table.ts",
  query: "src/search/query.ts",
  search: "src/search/search.ts",
  terms: "src/search/terms.ts",
  weights: "src/search/weights.ts",
};
await build({
  config: false,
  cwd: ROOT,
  entry,
  outDir,
  dts: false,
  logLevel: "error",
  deps: { onlyBundle: false },
  inputOptions: { resolve: { mainFields: ["module", "main"] } },
});

// No tool turns a signal off, so what each one earns is measured on the product's own modules.
const modules = await Promise.all(Object.keys(entry).map((name) => import(pathToFileURL(join(outDir, `${name}.mjs`)))));
export const { draftNote, openStore, Projects, readQuery, search, selectForPrompt, tokenize, WEIGHTS } = Object.assign(
  {},
  ...modules,
);
export const { measureCosine, NearestSearch, normalise, quantise, VectorTable } = Object.assign({}, ...modules);

export const NOTE_SIGNALS = ["thoroughness", "paths", "age", "files"];

/** The baseline: BM25 with the same stop words and stems, and nothing else. */
export class GrowingBm25 {
  #lengths = [];
  #postings = new Map();

  add(text) {
    const terms = tokenize(text);
    const number = this.#lengths.push(terms.length);
    for (const term of terms) {
      const counts = this.#postings.get(term) ?? new Map();
      this.#postings.set(term, counts.set(number, (counts.get(number) ?? 0) + 1));
    }
  }

  /** Gives numbers from 1, best first. */
  rank(question) {
    const documents = this.#lengths.length;
    const average = this.#lengths.reduce((sum, length) => sum + length, 0) / documents;
    const scores = new Map();
    for (const term of new Set(tokenize(question))) {
      const counts = this.#postings.get(term) ?? new Map();
      const rarity = Math.log(1 + (documents - counts.size + 0.5) / (counts.size + 0.5));
      for (const [number, count] of counts) {
        const damping = 1.2 * (0.25 + (0.75 * this.#lengths[number - 1]) / average);
        scores.set(number, (scores.get(number) ?? 0) + (rarity * count * 2.2) / (count + damping));
      }
    }
    return [...scores]
      .sort((a, b) => b[1] - a[1] || a[0] - b[0])
      .slice(0, 100)
      .map(([number]) => number);
  }
}

export function plainBm25(texts) {
  const bm25 = new GrowingBm25();
  for (const text of texts) bm25.add(text);
  return (question) => bm25.rank(question);
}

/** Means in per cent, by row and column. */
export class Tally {
  #rows = new Map();

  add(row, ...shares) {
    this.#rows.set(row, [...(this.#rows.get(row) ?? []), shares]);
  }

  rows() {
    const mean = (all, column) =>
      ((100 * all.reduce((sum, shares) => sum + shares[column], 0)) / all.length).toFixed(1);
    return [...this.#rows].map(([name, all]) => [name, all.length, ...all[0].map((_, column) => mean(all, column))]);
  }
}
