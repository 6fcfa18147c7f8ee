import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";

/** What a download needs, and the choice of model. */
const PASSED_ON = /^(?:HF_|npm_config_|NODE_EXTRA_CA_CERTS$|SSL_CERT_|THROUGHLINE_EMBEDDING_MODEL$)/i;
const settings = Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name)));
const LOOK_MS = 250;
const MAX_LOOKS = 200;
/** The first machine's, which the others copy. */
let downloads;

export async function switchOn({ home, runWith }) {
  const folder = join(home, "embeddings");
  if (downloads) cpSync(downloads, folder, { recursive: true, filter: (path) => !path.endsWith("choice.json") });
  await runWith(settings, "embeddings", "on");
  if (downloads) return;
  downloads = mkdtempSync(join(tmpdir(), "throughline-bench-"));
  process.once("exit", () => rmSync(downloads, { recursive: true }));
  cpSync(folder, downloads, { recursive: true });
}

/** A server answers by words until its model has loaded. */
export async function waitForMeaning(search, byWords) {
  for (let looks = 0; isDeepStrictEqual(await search(), byWords); looks++) {
    if (looks > MAX_LOOKS) throw new Error("The server still searches by words.");
    await sleep(LOOK_MS);
  }
}

/** Returns when all that a machine holds has its vector, and its server searches by meaning. */
export async function embed(machine, query, where) {
  const search = () => machine.call("search_memory", { query, ...where });
  const byWords = await search();
  await switchOn(machine);
  await machine.runWith(settings, "embeddings", "update");
  await waitForMeaning(search, byWords);
}
