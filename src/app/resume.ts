import { contextMarkdown } from "../features/projects/context/markdown.ts";
import { resume } from "../features/projects/context/resume.ts";
import { CONTEXT_TOKENS } from "../tool/limits.ts";
import type { BaseContext } from "./context.ts";
import { type Outcome, runOperation } from "./operation.ts";

interface ResumeInput {
  project_id?: string | undefined;
  path?: string | undefined;
  focus?: string | undefined;
  files?: string[] | undefined;
  max_tokens?: number;
}

/** A project's context as Markdown, for the command and the prompt. */
export function resumeAsMarkdown(given: ResumeInput, context: BaseContext): Promise<Outcome<string>> {
  return runOperation(
    {
      effect: "read",
      syncs: "project",
      parse: () => ({ input: { max_tokens: CONTEXT_TOKENS, ...given } }),
      run: async (input) => {
        const meaning = input.focus
          ? await (await context.loadServices()).embeddings.interpret(input.focus)
          : undefined;
        return context.projects.read(input, async (reading) =>
          contextMarkdown(await resume({ ...reading, meaning }, input.focus, input.max_tokens, input.files)),
        );
      },
    },
    context,
  );
}
