import type { Context } from "../../app/context.ts";
import { listAllPassages } from "../../features/books/search/meaning.ts";
import { ConfigError, InputError } from "../../lib/errors.ts";
import { hashPassage } from "../../models/embeddings/backfill.ts";
import { findChoice, isLocal, parseModel, type ServedModel } from "../../models/embeddings/choice.ts";
import { listInstallations } from "../../models/embeddings/install.ts";
import { countSentTokens, countSharedTokens, switchOff, switchOn, whileAlone } from "../../models/embeddings/setup.ts";
import { type EmbeddingStatus, inspectEmbeddings, watchCoverage } from "../../models/embeddings/status.ts";
import { PassageTable } from "../../storage/vectors/passage-table.ts";
import type { Options } from "./commands.ts";
import { confirm, print, printJson, withProgress } from "./terminal.ts";

async function askToSend({ journal, library }: Context, { name, url }: ServedModel, options: Options): Promise<void> {
  const passages = await listAllPassages(library);
  const tokens = passages.reduce((sum, text) => sum + countSentTokens(text), await countSharedTokens(journal));
  print(
    `${name} runs at ${new URL(url).host}. It will be sent about ${Math.ceil(tokens).toLocaleString("en")} tokens of notes, threads ` +
      "and manuscripts, and from then on each new one and each query. Captured conversations, private memos and commits stay here.",
  );
  if (options.yes || (process.stdin.isTTY && (await confirm("Send them?")))) return;
  throw new InputError("Nothing was sent.", { next: "To agree without being asked, add --yes." });
}

export async function on(context: Context, options: Options): Promise<void> {
  const { config, journal } = context;
  const model = parseModel(config);
  if (model.kind === "served" && !isLocal(model)) await askToSend(context, model, options);
  await whileAlone(journal, async () => {
    const installations = listInstallations(config, model);
    for (const { description } of installations) print(`Downloading ${description} into ${config.home}.`);
    for (const { run } of installations) await withProgress("Downloading", ({ update }) => run(update));
    await switchOn(config, journal, model);
  });
  print(`Embeddings are on, with ${model.name}. A running server makes the vectors in the background.`);
  print("To make them now, run throughline embeddings update.");
}

export async function update({ config, journal, library, embeddings }: Context): Promise<void> {
  const choice = findChoice(config);
  if (!choice) throw new ConfigError("Embeddings are off.", { next: "Run throughline embeddings on." });
  const [service, passages] = [await embeddings.loadService(), await listAllPassages(library)];
  const measure = watchCoverage(journal, choice, passages);
  service.enqueue(passages);
  await withProgress("Embedding", (progress) =>
    service.update(async () => {
      if (process.stderr.isTTY) await measure().then(({ done, total }) => progress.update(done, total));
    }),
  );
  const current = new Set(passages.map(hashPassage));
  await journal.write(async (writer) => {
    const table = writer.use(PassageTable);
    table.remove([...(await table.listHashes())].filter((hash) => !current.has(hash)));
  }, []);
  print(describe({ state: "on", model: choice.model.name, ...(await measure()) }));
}

export function describe(found: EmbeddingStatus): string {
  switch (found.state) {
    case "off":
      return "Embeddings are off, so search goes by words. To add meaning, run throughline embeddings on.";
    case "failing":
      return `Embeddings are failing, so search goes by words. ${found.error}`;
    case "on":
      return `Embeddings are on, with ${found.model}${found.host ? ` at ${found.host}` : ""}: ${found.done} of ${found.total} entries and passages are done.`;
  }
}

export async function inspect({ config, journal, library, embeddings }: Context): Promise<EmbeddingStatus> {
  return inspectEmbeddings(config, journal, await embeddings.loadService(), () => listAllPassages(library));
}

export async function status(context: Context, options: Options): Promise<void> {
  const found = await inspect(context);
  if (options.json) printJson(found);
  else print(describe(found));
  if (found.state === "failing") process.exitCode = 1;
}

export async function off({ config, journal }: Context): Promise<void> {
  await whileAlone(journal, () => switchOff(config, journal));
  print("Embeddings are off. The vectors and the downloads are deleted.");
}
