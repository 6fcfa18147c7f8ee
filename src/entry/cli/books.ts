import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { callTool } from "../../app/chain.ts";
import type { Context } from "../../app/context.ts";
import { Folder } from "../../features/books/folder/folder.ts";
import { Library } from "../../features/books/library.ts";
import { listAgents } from "../../features/books/templates.ts";
import { bookTools } from "../../features/books/tools/index.ts";
import { InputError, ThroughlineError } from "../../lib/errors.ts";
import { type Answer, UNHURRIED_CALL } from "../../tool/define.ts";
import type { Options } from "./commands.ts";
import { print, table, warn } from "./terminal.ts";

function lastBook(library: Library): string | undefined {
  try {
    return library.find(undefined);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

export async function printAgents({ library }: Context, typed: string | undefined): Promise<void> {
  const path = typed ? library.find(typed) : lastBook(library);
  print(
    table(
      listAgents(path ? new Folder(path) : undefined).map(({ name, description, isOwn }) => [
        name,
        `${description}${isOwn ? " (this book's own)" : ""}`,
      ]),
    ),
  );
}

/** In a folder of its own, so that neither the author's books nor their last book change. */
async function writeTrialChapter(context: Context): Promise<void> {
  const root = mkdtempSync(join(tmpdir(), "storywright-smoke-"));
  const library = new Library(
    { ...context.config.settings.books, root, stateFolder: root },
    root,
    context.journal.caller,
  );
  const trial: Context = { ...context, library };
  const run = async (name: string, input: object): Promise<Answer | undefined> => {
    const tool = bookTools.find((known) => known.name === name);
    return tool && callTool(tool, input, trial);
  };
  await run("create_book_project", { project_name: "smoke", book_title: "Smoke Test" });
  await run("add_chapter", {
    title: "The Lamp",
    synopsis: "A lighthouse keeper finds the lamp already lit.",
    target_words: 150,
  });
  await run("start_chapter", { chapter: 1 });
  const draft = await run("run_writer_agent", { chapter: 1 });
  if (draft?.status !== "done")
    throw new ThroughlineError(`The model did not finish the chapter. What it wrote is in ${draft?.path}.`);
  print(`${draft.model} wrote ${draft.words} words to ${draft.path}`);
}

export async function smoke(context: Context, options: Options): Promise<void> {
  const { models } = context;
  const { model, fallbacks } = await models.ask({
    job: "smoke",
    preferred: [models.catalogue.literary],
    prompt: () => ({
      system: "This is a connection test.",
      messages: [{ role: "user", content: "Reply with one word." }],
    }),
    maxPromptTokens: 1000,
    maxOutputTokens: 1024,
    signal: UNHURRIED_CALL.signal,
  });
  for (const fallback of fallbacks) warn(`${fallback.model} failed: ${fallback.reason}`);
  print(`${model} answered.`);
  if (options.withBook) await writeTrialChapter(context);
  print("STORYWRIGHT_SMOKE_OK");
}
