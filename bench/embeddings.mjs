// npm run bench:embeddings -- [NOTES]: how long a search takes with embeddings and without.
//
// The model, the queries' vectors and the searches are real. The notes' vectors are not quite: to spare a quarter of an
// hour, the model embeds each sentence once, and a note's vector is the mean of its sentences'.
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { Worker } from "node:worker_threads";
import { MAIN } from "../scripts/run.mjs";
import { createCorpus, readDocumentation } from "./corpus.mjs";
import { withMachines } from "./machine.mjs";
import { Comparison, formatCount } from "./measure.mjs";
import { switchOn, waitForMeaning } from "./recall/embeddings.mjs";
import { measureCosine, NearestSearch, normalise, openStore, quantise, VectorTable } from "./recall/inside.mjs";
import { writeLines } from "./stores.mjs";

const SENTENCES = 4000;
const size = Number(process.argv[2] ?? 100_000);
const documentation = readDocumentation();
const sentences = documentation.filter((_, at) => at % Math.ceil(documentation.length / SENTENCES) === 0);
const corpus = createCorpus(1, sentences);
const drawn = Array.from({ length: size }, (_, at) => Array.from({ length: 2 + (at % 2) }, () => corpus.text(1, 1)));
const sentencesOf = new Map(drawn.map((parts) => [parts.join(" "), parts]));
const questions = Array.from({ length: 8 }, corpus.question);

async function embedAll(home, texts) {
  const downloads = join(home, "embeddings");
  const [folder, runtime] = ["model-", "runtime-"].map((start) =>
    join(
      downloads,
      readdirSync(downloads).find((name) => name.startsWith(start)),
    ),
  );
  const workerData = { runtime, folder, weights: join(folder, "onnx", "model_quantized.onnx") };
  const worker = new Worker(join(dirname(MAIN), "worker.js"), { workerData });
  const vectors = new Map();
  for (const text of texts) {
    worker.postMessage({ text });
    vectors.set(text, normalise((await once(worker, "message"))[0].vector));
  }
  worker.postMessage("close");
  return vectors;
}

function mix(vectors) {
  const sum = new Float32Array(vectors[0].length);
  for (const vector of vectors) for (let at = 0; at < sum.length; at++) sum[at] += vector[at];
  return quantise(sum);
}

/** Stores the vectors, and prints how many of the truly nearest the first pass keeps. */
async function fill(home) {
  const known = await embedAll(home, [...sentences, ...questions]);
  const store = openStore(home);
  await store.journalFor({ name: "bench", canWrite: true }).write(async (writer) => {
    const table = writer.use(VectorTable);
    const [backlog] = await table.listBacklogs(true);
    const stream = await writer.open(backlog.streamId);
    const entries = await stream.at(Array.from({ length: backlog.seen }, (_, at) => at + 1));
    const vectors = entries.flatMap(({ position, body }) =>
      sentencesOf.has(body.note)
        ? { position, pieces: 1, vector: mix(sentencesOf.get(body.note).map((part) => known.get(part))) }
        : [],
    );
    await table.add(stream, vectors, { ...backlog, gaps: [] });
    const [nearest, kept] = [new NearestSearch(), { 10: 0, 100: 0 }];
    for (const vector of questions.map((question) => known.get(question))) {
      const meaning = nearest.prepare({ model: table.model, vector, baseline: 0 });
      const found = await meaning.findNearest(writer, [{ stream, partitions: stream.partitions() }]);
      const positions = new Set(found.map(({ position }) => position));
      const exact = vectors
        .map((note) => [measureCosine(vector, note.vector), note.position])
        .sort(([a], [b]) => b - a);
      for (const top of [10, 100]) kept[top] += exact.slice(0, top).filter(([, at]) => positions.has(at)).length / top;
    }
    for (const [top, sum] of Object.entries(kept))
      console.log(`The first pass keeps ${formatCount((100 * sum) / questions.length)}% of the nearest ${top}.`);
  });
  await store.close();
}

await withMachines(
  ["Words", "With embeddings"].map((name) => ({ name, size })),
  async (sides) => {
    const notes = drawn.map((parts) => ({ kind: "memo", note: parts.join(" ") }));
    for (const side of sides) await side.run("import", writeLines(join(side.root, "notes.jsonl"), notes));
    const [words, meaning] = sides;
    await switchOn(meaning);
    await fill(meaning.home);
    await Promise.all(sides.map(({ connect }) => connect()));
    const ask = ({ call }, query) =>
      call("search_memory", { query, limit: 100, max_tokens: 20_000 }).then(({ omitted, hits }) => [
        omitted,
        hits.map(({ text }) => text),
      ]);
    await waitForMeaning(() => ask(meaning, "puppy"), await ask(words, "puppy"));

    const figures = new Comparison();
    const plan = { rounds: 16, warmUps: 2, callsPerTurn: 16 };
    await figures.time("Search", sides, plan, ({ call }) => call("search_memory", { query: corpus.question() }));
    for (const side of sides) {
      figures.set("Memory", side, side.resident());
      figures.set("Store", side, `${Math.round((await side.call("check_environment", {})).store.bytes / 2 ** 20)} MB`);
    }
    figures.print("notes");
    console.log(
      `\nWith embeddings, a search takes ${(figures.value("Search", meaning) / figures.value("Search", words)).toFixed(1)} times as long.`,
    );
  },
);
