import * as z from "zod";
import { VERSION } from "../config/config.ts";
import { findWarnings } from "../config/warnings.ts";
import { readDirectory } from "../features/projects/identity/directory.ts";
import { recentStreams } from "../features/threads/thread.ts";
import { explain, InputError } from "../lib/errors.ts";
import { defineTool, type Resource } from "../tool/define.ts";
import { omitEmpty } from "../tool/omit.ts";
import { type Context, listToolsets } from "./context.ts";
import { findDiskProblem } from "./health.ts";
import { Environment, type StoreStatus } from "./results.ts";

const PROBE_MS = 8000;

/** A broken store is what this is for, so it is reported and not thrown. */
async function describeStore({ journal }: Context): Promise<StoreStatus> {
  try {
    const { projects, threads } = await journal.read(async (reader) => ({
      projects: (await readDirectory(reader)).projects.length,
      threads: (await recentStreams(reader)).length,
    }));
    const { kind, format, ...details } = await journal.describe();
    return { kind: String(kind), ...(journal.caller.isLocal && details), format: Number(format), projects, threads };
  } catch (error) {
    return { error: explain(error, journal.caller) };
  }
}

export const checkEnvironment = defineTool({
  name: "check_environment",
  description: "Report the version, store, toolsets, models, remotes and today's usage.",
  effect: "read",
  input: z.object({}),
  output: Environment,
  run: async (_input, context: Context): Promise<Environment> => {
    const { config, journal, library, models } = context;
    const { isLocal, restriction, name, canWrite } = journal.caller;
    const store = await describeStore(context);
    // What a remote holds or fails on may be any project's.
    const syncs = restriction ? undefined : context.remotes;
    await syncs?.catchUp({ streams: [] }, PROBE_MS);
    const remotes = (!store.error && (await syncs?.status())) || [];
    const diskProblem = findDiskProblem(config);
    return {
      ok: !store.error && !diskProblem && remotes.every(({ last_error }) => !last_error),
      problems: diskProblem ? [diskProblem] : undefined,
      warnings: isLocal ? omitEmpty(findWarnings(config.dotenv)) : undefined,
      version: VERSION,
      node: process.versions.node,
      home: isLocal ? config.home : undefined,
      dotenv: isLocal ? (config.dotenv?.path ?? null) : undefined,
      working_folder: isLocal ? config.workingFolder : undefined,
      caller: isLocal ? undefined : { name, read_only: !canWrite, projects: restriction?.projects },
      store,
      toolsets: listToolsets(context),
      books_folder: restriction ? undefined : library.booksFolder,
      models: models.describe(),
      remotes,
      usage: store.error ? null : await models.usageToday(),
    };
  },
});

export const versionResource: Resource<Context> = {
  name: "meta",
  description: "The server's version, at `version`.",
  uriTemplate: "storywright://meta/{id}",
  list: async () => [{ id: "version", title: "Version" }],
  read: async (id) => {
    if (id !== "version") throw new InputError(`There is no resource "${id}".`, { next: "Use version." });
    return VERSION;
  },
};
