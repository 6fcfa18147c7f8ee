import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { ConfigError, errorMessage } from "../../lib/errors.ts";
import { readText } from "../../lib/files.ts";
import { normalise } from "../../storage/vectors/encoding.ts";
import type { Embedder } from "./embedder.ts";

export const TOKENIZER_FILES = ["tokenizer.json", "tokenizer_config.json"];
/** The first that is there is used. */
export const WEIGHT_FILES = ["onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx"];
export const POOLING_FILE = "1_Pooling/config.json";

type Answer = { vector: Float32Array } | { error: string };

/** Throws unless the folder holds a whole model. */
export function findWeights(folder: string): string {
  const weights = WEIGHT_FILES.map((name) => join(folder, name)).find(existsSync);
  const missing = weights ? TOKENIZER_FILES.find((name) => !existsSync(join(folder, name))) : "onnx/model.onnx";
  if (weights && !missing) return weights;
  throw new ConfigError(`${folder} has no ${missing}.`, {
    next: "Check THROUGHLINE_EMBEDDING_MODEL, and run throughline embeddings on.",
  });
}

function choosePooling(name: string, folder: string): "cls" | "mean" {
  const file = join(folder, POOLING_FILE);
  // Copies that were converted to ONNX often leave that file out.
  if (!existsSync(file)) return /bge-|mxbai-embed|arctic-embed/i.test(name) ? "cls" : "mean";
  return /"pooling_mode_cls_token":\s*true/.test(readText(file, 100_000)) ? "cls" : "mean";
}

export function openLocal(name: string, folder: string, runtime: string): Embedder {
  const workerData = { runtime, folder, weights: findWeights(folder), pooling: choosePooling(name, folder) };
  const worker = new Worker(join(dirname(fileURLToPath(import.meta.url)), "worker.js"), { workerData });
  // The worker answers in order.
  const waiting: ((answer: Answer) => void)[] = [];
  let ended: Answer | undefined;
  worker.on("message", (answer: Answer) => waiting.shift()?.(answer));
  worker.on("error", (error) => {
    ended = { error: errorMessage(error) };
  });
  const exited = new Promise<void>((resolve) =>
    worker.once("exit", () => {
      ended ??= { error: "it has been closed" };
      for (const settle of waiting.splice(0)) settle(ended);
      resolve();
    }),
  );
  const ask = (text: string): Promise<Answer> =>
    new Promise((resolve) => {
      if (ended) return resolve(ended);
      waiting.push(resolve);
      worker.postMessage({ text });
    });
  return {
    async embed(texts, _journal, signal) {
      const vectors: Float32Array[] = [];
      // One at a time, so that a query waits for one piece at most.
      for (const text of texts) {
        signal.throwIfAborted();
        const answer = await ask(text);
        if ("error" in answer)
          throw new ConfigError(`${name} will not run: ${answer.error.replace(/\.$/, "")}.`, {
            next: "Run throughline embeddings off and then on, to download it afresh.",
          });
        vectors.push(normalise(answer.vector));
      }
      return vectors;
    },
    close() {
      // Terminating a thread inside native code would take the process with it.
      worker.postMessage("close");
      return exited;
    },
  };
}
