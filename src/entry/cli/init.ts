import { existsSync } from "node:fs";
import type { Context } from "../../app/context.ts";
import { type Source, surveyRepository } from "../../app/init.ts";
import { resumeAsMarkdown } from "../../app/resume.ts";
import { PULL_BEFORE_IMPORT_MS } from "../../app/transfer/import.ts";
import { embeddingsChoiceIn } from "../../config/config.ts";
import { thisSystem } from "../../hosts/systems.ts";
import { findHostMemory, findTranscripts } from "../../hosts/transcripts/index.ts";
import { Tally } from "../../lib/importing.ts";
import { Masker } from "../../tool/masking/masker.ts";
import { counted, print, warn, withProgress } from "./terminal.ts";

const describe = ({ count, noun, where }: Source): string => `${counted(count, noun)} from ${where}`;

/** One source that cannot be read does not stop the others. */
function take({ projects }: Context, source: Source, masker: Masker): Promise<Tally> {
  return withProgress(`Reading ${describe(source)}`, async ({ update, warn }) => {
    const tally = new Tally({ onProgress: update, onWarning: warn }, source.bytes);
    await source
      .take({ projects, projectId: undefined, tally, masker })
      .catch((error: unknown) => tally.skipIfBad({ file: source.where, item: "all of it" }, error));
    return tally;
  });
}

export async function init(context: Context, { dryRun }: { dryRun?: boolean }): Promise<void> {
  const { config, projects, remotes } = context;
  const { folders } = thisSystem(config.settings);
  const { sources, obstacle } = await surveyRepository(context, {
    findTranscripts: (workingFolders) => findTranscripts(folders, workingFolders),
    findMemory: (workingFolders) => findHostMemory(folders, workingFolders),
  });
  if (obstacle) print(`The hosts' conversations and memory are left out, since ${obstacle}.`);
  if (sources.length === 0) print("There is nothing here to import yet.");
  if (dryRun) return sources.forEach((source) => void print(`Would read ${describe(source)}.`));

  await remotes?.catchUp({}, PULL_BEFORE_IMPORT_MS);
  await projects.write({}, async () => {});
  const masker = await Masker.create(config.settings.redact);
  for (const source of sources) {
    const { imported, skipped } = await take(context, source, masker);
    const news = imported > 0 ? counted(imported, `new ${source.becomes ?? source.noun}`) : "nothing new";
    print(`Read ${describe(source)}: ${news}${skipped > 0 ? `, ${skipped} skipped` : ""}.`);
  }
  if (masker.kinds.size > 0) warn(`Masked: ${[...masker.kinds].join(", ")}.`);
  if (sources.some(({ noun }) => noun === "commit" || noun === "conversation"))
    print("An agent finds commits and conversations with search_memory.");
  if (!existsSync(embeddingsChoiceIn(config.home)))
    print("To search all this by meaning as well as by words, run throughline embeddings on.");
  print(`\nAn agent that starts here is now handed this:\n\n${(await resumeAsMarkdown({}, context)).result}`);
}
