// Runs a local model on a thread of its own. It is not bundled, since its libraries are in the data folder.
const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join } = require("node:path");
const { parentPort, workerData } = require("node:worker_threads");

const MAX_TOKENS = 256;

async function load({ runtime, folder, weights, pooling }) {
  const requireRuntime = createRequire(join(runtime, "index.js"));
  const { InferenceSession, Tensor } = requireRuntime("onnxruntime-node");
  const { Tokenizer } = requireRuntime("@huggingface/tokenizers");
  const readJson = (name) => JSON.parse(readFileSync(join(folder, name), "utf8").trim());
  const tokenizer = new Tokenizer(readJson("tokenizer.json"), readJson("tokenizer_config.json"));
  // One core, so that work in the background leaves the others to the user.
  const options = { intraOpNumThreads: 1, interOpNumThreads: 1, logSeverityLevel: 4 };
  const session = await InferenceSession.create(weights, options);

  // One text at a time: padding a batch wastes more than it saves, and would change an 8-bit model's vectors.
  return async (text) => {
    const all = tokenizer.encode(text).ids;
    const ids = all.length > MAX_TOKENS ? [...all.slice(0, MAX_TOKENS - 1), all.at(-1)] : all;
    const values = { input_ids: ids, attention_mask: ids.map(() => 1), token_type_ids: ids.map(() => 0) };
    const toTensor = (name) => {
      if (!values[name]) throw new Error(`it takes an input called ${name}, so it is no text encoder`);
      return new Tensor("int64", BigInt64Array.from(values[name], BigInt), [1, ids.length]);
    };
    const outputs = await session.run(Object.fromEntries(session.inputNames.map((name) => [name, toTensor(name)])));
    const { data, dims } = outputs.sentence_embedding ?? outputs[session.outputNames[0]];
    const width = dims.at(-1);
    const sum = new Float32Array(width);
    for (let index = 0; index < (pooling === "cls" ? width : data.length); index++) sum[index % width] += data[index];
    return sum;
  };
}

const loading = load(workerData);
loading.catch(() => {});
let turn = Promise.resolve();

async function answer(request) {
  if (request === "close") return parentPort.close();
  try {
    parentPort.postMessage({ vector: await (await loading)(request.text) });
  } catch (error) {
    parentPort.postMessage({ error: String(error?.message ?? error).split("\n")[0] });
  }
}

parentPort.on("message", (request) => {
  turn = turn.then(() => answer(request));
});
