import { contextMarkdown } from "../features/projects/context/markdown.ts";
import { resume } from "../features/projects/context/resume.ts";
import type { Reading } from "../features/projects/projects.ts";
import { CONTEXT_TOKENS } from "../tool/limits.ts";
import type { BaseContext } from "./context.ts";
import { type Outcome, runOperation } from "./operation.ts";

interface ResumeInput {
  project_id?: string | undefined;
  path?: string | undefined;
  focus?: string | undefined;
  max_tokens?: number;
}

interface ResumeOptions {
  syncMs?: number;
  /** Answer no text for a repository of which nothing is saved. */
  skipsUnsaved?: boolean;
}

/** A project's context as Markdown, for the command, the prompt and the hook. It loads no schema. */
export function resumeAsMarkdown(
  given: ResumeInput,
  context: BaseContext,
  { syncMs, skipsUnsaved }: ResumeOptions = {},
): Promise<Outcome<string>> {
  const render = async (reading: Reading, maxTokens: number): Promise<string> =>
    skipsUnsaved && !reading.project.namedAt ? "" : contextMarkdown(await resume(reading, given.focus, maxTokens));
  return runOperation(
    {
      effect: "read",
      syncs: "project",
      syncMs,
      parse: () => ({ input: { max_tokens: CONTEXT_TOKENS, ...given } }),
      run: (input) => context.projects.read(input, (reading) => render(reading, input.max_tokens)),
    },
    context,
  );
}
