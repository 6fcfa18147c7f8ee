import { fileURLToPath } from "node:url";
import { InputError } from "../../lib/errors.ts";
import { slugify } from "../../lib/text/fold.ts";
import { firstLine } from "../../lib/text/tokens.ts";
import { Folder } from "./folder/folder.ts";

export const EDITOR = "editor";

export interface Agent {
  name: string;
  description: string;
  isOwn: boolean;
  instructions: string;
}

const shipped = (): Folder => new Folder(fileURLToPath(new URL("./prompts", import.meta.url)));

/** A file in the book's `prompts` takes the place of the one that is shipped. */
export function template(book: Folder, name: string): string {
  return book.read(`prompts/${name}.md`)?.trim() || (shipped().read(`${name}.md`) ?? "").trim();
}

export const agentName = (typed: string): string => slugify(typed.replace(/\.md$/i, ""));

export function listAgents(book: Folder | undefined): Agent[] {
  const agents = new Map<string, Agent>();
  for (const [folder, path] of [
    [shipped(), "agents"],
    [book, "prompts/agents"],
    [book, "agents"],
  ] as const) {
    for (const file of folder?.list(path).filter((name) => /^[^.].*\.md$/i.test(name)) ?? []) {
      const instructions = folder?.read(`${path}/${file}`)?.trim() ?? "";
      const description = firstLine(instructions.replace(/^#.*/, "") || instructions).slice(0, 200);
      const name = agentName(file);
      if (instructions && name && name !== EDITOR)
        agents.set(name, { name, description, isOwn: folder === book, instructions });
    }
  }
  return [...agents.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function findAgent(book: Folder, typed: string): Agent {
  const agents = listAgents(book);
  const agent = agents.find(({ name }) => name === agentName(typed));
  if (agent) return agent;
  throw new InputError(`There is no agent "${typed}".`, {
    next: `Use one of ${agents.map(({ name }) => name).join(", ")}, or add a Markdown file to the book's agents folder.`,
  });
}
