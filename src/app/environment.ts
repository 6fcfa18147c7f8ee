import * as z from "zod";
import { VERSION } from "../config.ts";
import { explain, InputError } from "../errors.ts";
import { directoryOf } from "../projects/directory.ts";
import { recentStreams } from "../threads/thread.ts";
import { defineTool, type Resource } from "../tool.ts";
import type { Context } from "./app.ts";

const PROBE_MS = 8000;

/** A broken store is what this is for, so it is reported and not thrown. */
async function describeStore({ journal }: Context): Promise<Record<string, unknown>> {
  try {
    const counts = await journal.read(async (reader) => ({
      projects: (await directoryOf(reader)).projects.length,
      threads: (await recentStreams(reader)).length,
    }));
    return { ...(await journal.describe()), ...counts };
  } catch (error) {
    return { error: explain(error) };
  }
}

export const checkEnvironment = defineTool({
  name: "check_environment",
  description: "Report the version, store, toolsets, models, remotes and today's usage.",
  effect: "read",
  input: z.object({}),
  run: async (_input, context: Context) => {
    const { home, dotenv, toolsets, workingFolder } = context.config;
    const store = await describeStore(context);
    await context.remotes?.catchUp({ streams: [] }, PROBE_MS);
    const remotes = (!store.error && (await context.remotes?.status())) || [];
    return {
      ok: !store.error && remotes.every(({ last_error }) => !last_error),
      version: VERSION,
      node: process.versions.node,
      home,
      dotenv: dotenv ?? null,
      working_folder: workingFolder,
      store,
      toolsets,
      books_folder: context.library.shelf,
      models: context.models.describe(),
      remotes,
      usage: store.error ? null : await context.models.usageToday(),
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
