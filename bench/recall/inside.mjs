import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "tsdown";
import { ROOT } from "../../scripts/run.mjs";

const outDir = join(ROOT, "node_modules", ".cache", "throughline-bench");
const entry = {
  app: "src/app/store.ts",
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
export const { openStore, readQuery, search, tokenize, WEIGHTS } = Object.assign({}, ...modules);

/** The baseline: BM25 with the same stop words and stems, and nothing else. Gives numbers from 1, best first. */
export function plainBm25(texts) {
  const documents = texts.map(tokenize);
  const average = documents.flat().length / documents.length;
  return (question) => {
    const scores = documents.map(() => 0);
    for (const term of new Set(tokenize(question))) {
      const counts = documents.map((terms) => terms.filter((other) => other === term).length);
      const withTerm = counts.filter(Boolean).length;
      const rarity = Math.log(1 + (documents.length - withTerm + 0.5) / (withTerm + 0.5));
      for (const [index, count] of counts.entries())
        scores[index] += (rarity * count * 2.2) / (count + 1.2 * (0.25 + (0.75 * documents[index].length) / average));
    }
    const found = [...scores.keys()].filter((index) => scores[index] > 0);
    return found
      .sort((a, b) => scores[b] - scores[a])
      .slice(0, 100)
      .map((index) => index + 1);
  };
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
