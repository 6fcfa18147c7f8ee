import { contextMarkdown } from "../features/projects/context/markdown.ts";
import { resume } from "../features/projects/context/resume.ts";
import { readDirectory } from "../features/projects/identity/directory.ts";
import { locateSite } from "../features/projects/identity/locate.ts";
import type { Projects } from "../features/projects/projects.ts";
import type { ProjectLinks } from "../features/threads/context.ts";

const MIN_CONTEXT_TOKENS = 300;

export function createProjectLinks(projects: Projects, dataFolder: string): ProjectLinks {
  const loadAttachments = () => import("../features/projects/attachments/index.ts");
  return {
    async findStreamAt(path) {
      const site = await projects.inspect(path);
      const located = await projects.journal.read(async (reader) =>
        locateSite(await readDirectory(reader), site, false),
      );
      // What seems a new project to a token may be one that is hidden from it.
      return located?.exists || site.isOnDisk ? located?.project.streamId : undefined;
    },
    selectFiles: async (path, patterns) => (await loadAttachments()).selectFiles(projects, dataFolder, path, patterns),
    attach: async (selection, masker) => (await loadAttachments()).attach(projects, dataFolder, selection, masker),
    // A write, since naming a hub's folder creates its child.
    resolveStream: (project_id) => projects.write({ project_id }, async ({ project }) => project.streamId),
    findId: async (reader, streamId) => (await readDirectory(reader)).findByStream(streamId)?.id,
    async renderContext(reader, streamId, maxTokens) {
      const directory = await readDirectory(reader);
      const project = directory.findByStream(streamId);
      if (!project) return undefined;
      const context = await resume(
        { reader: reader.withoutPrivate(), directory, project },
        undefined,
        Math.max(maxTokens, MIN_CONTEXT_TOKENS),
      );
      const children = context.children.flatMap(({ project_id }) => directory.findByName(project_id) ?? []);
      return {
        // The model has none of the tools that `omitted` would name.
        text: contextMarkdown({ ...context, omitted: {} }),
        sources: [...directory.listAncestors(project), ...children].map((source) => source.streamId),
      };
    },
  };
}
