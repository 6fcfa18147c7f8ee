import type { Journal } from "../../storage/log/journal.ts";

/** A model that turns texts into vectors. */
export interface Embedder {
  /** The vectors are normalised. What they cost is put down to the journal's caller. */
  embed(texts: string[], journal: Journal, signal: AbortSignal): Promise<Float32Array[]>;
  close(): Promise<void>;
}

export type Role = "query" | "text";

/** What these families were trained to see before a query and before a text. */
const PREFIXES: [RegExp, Record<Role, string>][] = [
  [/\be5-/i, { query: "query: ", text: "passage: " }],
  [/nomic-embed/i, { query: "search_query: ", text: "search_document: " }],
  [/bge-\w+-en|mxbai-embed/i, { query: "Represent this sentence for searching relevant passages: ", text: "" }],
];

export const addPrefix = (model: string, role: Role, text: string): string =>
  (PREFIXES.find(([family]) => family.test(model))?.[1][role] ?? "") + text;

const UNRELATED = {
  query: ["How deep is the lake?", "who painted the ceiling", "Why was the invoice late?", "symptoms of a cold"],
  text: [
    "The compiler warns about unused variables.",
    "She planted tulips along the fence last autumn.",
    "Our goalkeeper saved two penalties.",
    "Trains to the airport leave every ten minutes.",
  ],
};

/** `baseline` is the mean cosine of unrelated texts: about 0 for some models, and 0.7 for others. */
export async function calibrate(
  model: string,
  embedder: Embedder,
  journal: Journal,
): Promise<{ baseline: number; dimensions: number }> {
  const embed = (role: Role): Promise<Float32Array[]> =>
    embedder.embed(
      UNRELATED[role].map((text) => addPrefix(model, role, text)),
      journal,
      new AbortController().signal,
    );
  const [queries, texts] = [await embed("query"), await embed("text")];
  const cosines = queries.flatMap((query) =>
    texts.map((text) => text.reduce((sum, value, index) => sum + value * (query[index] ?? 0), 0)),
  );
  const mean = cosines.reduce((sum, cosine) => sum + cosine) / cosines.length;
  return { baseline: Math.min(0.95, Math.max(0, mean)), dimensions: texts[0]?.length ?? 0 };
}
