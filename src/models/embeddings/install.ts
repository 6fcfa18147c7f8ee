import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { extract } from "tar";
import type { Config } from "../../config/config.ts";
import { findRegistry } from "../../config/npm.ts";
import { ConfigError } from "../../lib/errors.ts";
import { unless } from "../../lib/http-client.ts";
import { DEFAULT_MODEL, type EmbeddingModel, modelFolderIn, RUNTIME_VERSION, runtimeFolderIn } from "./choice.ts";
import { download, type OnProgress } from "./download.ts";
import { findWeights, POOLING_FILE, TOKENIZER_FILES, WEIGHT_FILES } from "./local.ts";

const PLATFORMS = ["linux/x64", "linux/arm64", "darwin/arm64", "win32/x64", "win32/arm64"];
const PLATFORM = `${process.platform}/${process.arch}`;

/** All that the runtime loads. Its other dependencies serve only its install script, which is never run. */
const PACKAGES = [
  [
    "onnxruntime-node",
    RUNTIME_VERSION,
    "sha512-ijnSghbDHVWaQ2nDPmVccPlCHI8kH1Mx1aJ4a/qzRP16bBcVs4E3EqZQKZCkhWnbqN1tuQWxagimFtDpbPYYQw==",
  ],
  [
    "onnxruntime-common",
    RUNTIME_VERSION,
    "sha512-F+nnYNiQtmNJ95V6R/isBJqiVpdANCrsMEg1OaF+Bkbl3GAtzWLR7Ng17Ld0QtYtYJyotOHPJzOQn1Y6PLZjpg==",
  ],
  [
    "@huggingface/tokenizers",
    "0.2.0",
    "sha512-LidMHe1FpcSYH4vcSjXooda34pC0M8m1gmDOv7SQi6Iv+ib1zX7J3sHBCC9/3FPCkn2k1b55FneVqMRxrr99pg==",
  ],
] as const;

const DEFAULT_FILES = {
  "tokenizer.json": "sha256-2g55kzue1ReYo64niT08X6SiARJs73VYYpbfm00sYqA=",
  "tokenizer_config.json": "sha256-kmHn15tEyBlcHK2itFPlWwCuuB6QemZkl0tNd3YXKrM=",
  "onnx/model_quantized.onnx": "sha256-r9tvGg5FtxXQu5sRdy8DLDmbq9I7/DH+0cFwr8hIvbE=",
};

/** Something that is still to be downloaded. */
export interface Installation {
  description: string;
  run(onProgress: OnProgress): Promise<void>;
}

/** A folder appears whole or not at all. */
async function fillFolder(folder: string, fill: (partial: string) => Promise<void>): Promise<void> {
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const partial = mkdtempSync(`${folder}.partial-`);
  try {
    await fill(partial);
    renameSync(partial, folder);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
}

async function fetchRuntime({ settings }: Config, partial: string, onProgress: OnProgress): Promise<void> {
  for (const [name, version, integrity] of PACKAGES) {
    const { url, authorization } = findRegistry(settings.npm, name);
    const [file, cwd] = [join(partial, "package.tgz"), join(partial, "node_modules", name)];
    const remedy = "Check the connection and npm's registry setting, and run this again.";
    const tarball = `${url}/${name}/-/${name.split("/").at(-1)}-${version}.tgz`;
    await download({ url: tarball, authorization, integrity, remedy }, file, onProgress);
    mkdirSync(cwd, { recursive: true });
    const filter = (path: string): boolean =>
      !/^package\/(?:bin|script)\//.test(path) || path.includes(`/${PLATFORM}/`);
    await extract({ file, cwd, strip: 1, strict: true, preserveOwner: false, filter });
    rmSync(file);
  }
}

async function fetchModel({ settings }: Config, name: string, partial: string, onProgress: OnProgress): Promise<void> {
  const { hubUrl, hubToken } = settings.embeddings;
  const fetchFile = async (file: string, integrity?: string): Promise<true> => {
    const remedy = "Check the connection, HF_ENDPOINT and THROUGHLINE_EMBEDDING_MODEL, and run this again.";
    const source = { url: `${hubUrl}/${name}/resolve/main/${file}`, authorization: hubToken && `Bearer ${hubToken}` };
    await download(
      { ...source, integrity, remedy },
      join(partial, file),
      file.endsWith(".onnx") ? onProgress : () => {},
    );
    return true;
  };
  if (name === DEFAULT_MODEL) {
    for (const [file, integrity] of Object.entries(DEFAULT_FILES)) await fetchFile(file, integrity);
    return;
  }
  for (const file of TOKENIZER_FILES) await fetchFile(file);
  await fetchFile(POOLING_FILE).catch(unless(403, 404));
  for (const file of WEIGHT_FILES) if (await fetchFile(file).catch(unless(403, 404))) return;
  throw new ConfigError(`${name} has no ONNX weights.`, { next: "Choose a model that has onnx/model.onnx." });
}

/** The model comes first, so that a wrong name is found out before the larger download. */
export function listInstallations(config: Config, model: EmbeddingModel): Installation[] {
  if (model.kind === "served") return [];
  if (!PLATFORMS.includes(PLATFORM))
    throw new ConfigError(`ONNX Runtime has no build for ${PLATFORM}.`, {
      next: "Use a server such as Ollama: set OPENAI_BASE_URL, and THROUGHLINE_EMBEDDING_MODEL to openai:ID.",
    });
  if (model.kind === "folder") findWeights(model.name);
  const { home, settings } = config;
  const [folder, runtime] = [modelFolderIn(home, model), runtimeFolderIn(home)];
  const due: Installation[] = [];
  if (!existsSync(folder))
    due.push({
      description: `${model.name}${model.name === DEFAULT_MODEL ? " (24 MB)" : ""} from ${new URL(settings.embeddings.hubUrl).host}`,
      run: (onProgress) => fillFolder(folder, (partial) => fetchModel(config, model.name, partial, onProgress)),
    });
  if (!existsSync(runtime))
    due.push({
      description: `ONNX Runtime ${RUNTIME_VERSION} and a tokenizer (116 MB) from ${new URL(findRegistry(settings.npm, "onnxruntime-node").url).host}`,
      run: (onProgress) => fillFolder(runtime, (partial) => fetchRuntime(config, partial, onProgress)),
    });
  return due;
}
