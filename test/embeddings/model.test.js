// The one suite that leaves loopback: it downloads the real runtime and the real default model.
import { cpSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importNotes, texts, world } from "../support/world.js";

const NOTES = [
  "Releases go out on Tuesdays.",
  "Passwords are hashed with argon2.",
  "Invoices are sent as PDF attachments.",
  "The office dog is allergic to chicken.",
  "Logs are deleted after thirty days.",
  "The mobile client is written in Kotlin.",
];

test("the default model is downloaded, finds other words, works from a folder, and is removed", async () => {
  const machine = world();
  // Some users have no npm.
  const run = (args, env) => machine.runProcess(args, { env: { PATH: "", ...env } });
  const search = async (query, env) =>
    JSON.parse((await run(["call", "search_memory", JSON.stringify({ query, project_id: "api" })], env)).stdout).hits;
  await importNotes(
    machine,
    "api",
    NOTES.map((note) => ({ kind: "decision", note })),
  );
  const question = "what food makes our puppy ill?";
  expect(await search(question)).toEqual([]);

  expect(await run(["embeddings", "on"])).toMatchObject({
    code: 0,
    stderr: "",
    stdout: expect.stringContaining("(24 MB)"),
  });
  const folder = join(machine.home, "embeddings");
  const binaries = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".node"));
  expect(binaries).toEqual([expect.stringContaining(join(process.platform, process.arch))]);
  expect((await run(["embeddings", "on"])).stdout).not.toContain("Downloading");
  expect((await run(["embeddings", "update"])).stdout).toMatch(/ ([1-9]\d*) of \1 /);
  expect((await search(question))[0]).toMatchObject({ text: NOTES[3], by_meaning: true });
  expect(texts(await search("When do we ship?"))[0]).toBe(NOTES[0]);
  expect((await search("Which volcano erupted in Iceland?")).length).toBeLessThanOrEqual(3);

  const app = await machine.serveProcess();
  await app.save("memo", "Staff are paid on the last Friday of the month.", { project_id: "api" });
  const best = async () => texts(await app.search("salary date", { project_id: "api" }))[0];
  await expect.poll(best, { timeout: 60_000 }).toContain("Staff are paid");
  await app.client.close();

  const own = machine.folder("own-model");
  cpSync(
    join(
      folder,
      readdirSync(folder).find((name) => name.startsWith("model-")),
    ),
    own,
    { recursive: true },
  );
  const env = { THROUGHLINE_EMBEDDING_MODEL: own };
  for (const command of ["on", "update"]) expect(await run(["embeddings", command], env)).toMatchObject({ code: 0 });
  expect(texts(await search(question, env))[0]).toBe(NOTES[3]);

  writeFileSync(join(own, "onnx", "model_quantized.onnx"), "damaged");
  expect(texts(await search("argon2", env))).toEqual([NOTES[1]]);
  expect((await run(["doctor"], env)).stdout).toMatch(/search goes by words.*will not run/);

  expect(await run(["embeddings", "off"])).toMatchObject({ code: 0 });
  expect([existsSync(folder), existsSync(own)]).toEqual([false, true]);
});
