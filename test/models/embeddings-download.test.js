import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listen } from "../support/embeddings.js";
import { world } from "../support/world.js";

/** A machine whose hub and registry are one stand-in. */
async function withMirror(answer, settings = {}) {
  const requests = [];
  const url = await listen((request, response) => {
    requests.push({ path: request.url, authorization: request.headers.authorization });
    answer(request, response);
  });
  const machine = world({ HF_ENDPOINT: `${url}/hub/`, ...settings });
  for (const name of Object.keys(machine.env)) if (/^npm_config_|^HF_TOKEN$/i.test(name)) delete machine.env[name];
  machine.file(".npmrc", `\ufeff; mine\r\nregistry = ${url}/npm/\r\n${url.slice(5)}/:_authToken=\${MIRROR_TOKEN}\r\n`);
  const folder = join(machine.home, "embeddings");
  return { machine, requests, installed: () => (existsSync(folder) ? readdirSync(folder) : []) };
}

test("nothing is downloaded unless asked for, and a default file with another hash is refused", async () => {
  const { machine, requests, installed } = await withMirror((_, response) => response.end("{}"));
  for (const args of [["doctor"], ["embeddings", "status"]])
    expect((await machine.run(args)).stdout).toContain("Embeddings are off");
  expect(await machine.run(["embeddings", "update"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("embeddings on"),
  });
  expect(requests).toEqual([]);

  const { code, stdout, stderr } = await machine.run(["embeddings", "on"]);
  expect(stdout).toMatch(/all-MiniLM-L6-v2 \(24 MB\) from 127.*\n.*ONNX Runtime.*MB\) from 127/);
  expect([code, stderr]).toEqual([1, expect.stringContaining("does not have its pinned hash")]);
  expect(requests[0].path).toBe("/hub/Xenova/all-MiniLM-L6-v2/resolve/main/tokenizer.json");
  expect(installed()).toEqual([]);
});

test("a download that breaks off leaves nothing", async () => {
  const { machine, installed } = await withMirror(
    (request, response) => {
      if (!request.url.endsWith(".onnx")) return response.end("{}");
      response.writeHead(200, { "content-length": 1000 }).write("half", () => response.destroy());
    },
    { THROUGHLINE_EMBEDDING_MODEL: "some/model" },
  );
  expect((await machine.run(["embeddings", "on"])).stderr).toContain("could not be downloaded");
  expect(installed()).toEqual([]);
});

test("the runtime comes from the user's registry, with their token, and must have its pinned hash", async () => {
  const { machine, requests, installed } = await withMirror((_, response) => response.end("{}"), {
    THROUGHLINE_EMBEDDING_MODEL: "some/model",
    MIRROR_TOKEN: "mirror-secret",
  });
  const cwd = machine.folder("clone");
  machine.file("clone/.npmrc", "registry=not-an-address");
  expect((await machine.run(["embeddings", "on"], { cwd })).stderr).toMatch(/onnxruntime-node.*pinned hash/);
  expect(requests.filter(({ authorization }) => authorization)).toEqual([
    {
      path: expect.stringMatching(/^\/npm\/onnxruntime-node\/-\/onnxruntime-node-[\d.]+\.tgz$/),
      authorization: "Bearer mirror-secret",
    },
  ]);
  expect(installed()).toEqual([expect.stringMatching(/^model-\w+$/)]);
  expect((await machine.run(["embeddings", "status"])).stdout).toContain("are off");
  await machine.run(["embeddings", "off"]);
  expect(installed()).toEqual([]);
});

test.each([
  ["not a model", "no such folder"],
  ["gemini:embedding", "Write it as openai:ID"],
  ["~/empty", "has no onnx/model.onnx"],
  ["some/missing", "answered 404"],
])("the model %s is refused with its cause", async (name, cause) => {
  const { machine } = await withMirror((_, response) => response.writeHead(404).end(), {
    THROUGHLINE_EMBEDDING_MODEL: name,
  });
  machine.folder("empty");
  expect(await machine.run(["embeddings", "on"])).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
});
