import { contextMarkdown } from "../features/projects/context/markdown.ts";
import { resume } from "../features/projects/context/resume.ts";
import { directoryOf } from "../features/projects/identity/directory.ts";
import type { Projects } from "../features/projects/projects.ts";
import type { ProjectLinks } from "../features/threads/context.ts";

const MIN_CONTEXT_TOKENS = 300;

export function projectLinksOf(projects: Projects): ProjectLinks {
  return {
    // A write, since naming a hub's folder creates its child.
    streamOf: (project_id) => projects.write({ project_id }, async ({ project }) => project.streamId),
    idOf: async (reader, streamId) => (await directoryOf(reader)).ofStream(streamId)?.id,
    async contextOf(reader, streamId, maxTokens) {
      const directory = await directoryOf(reader);
      const project = directory.ofStream(streamId);
      const context =
        project && (await resume({ reader, directory, project }, undefined, Math.max(maxTokens, MIN_CONTEXT_TOKENS)));
      // The model has none of the tools that `omitted` would name.
      return context && contextMarkdown({ ...context, omitted: {} });
    },
  };
}
