import { slugify } from "../../../lib/text/fold.ts";
import { derivedId, shortId } from "../../../storage/log/entry.ts";
import type { Artifact } from "../entries.ts";

export interface Version {
  artifact: Required<Omit<Artifact, "model">> & { content: string };
  at: string | undefined;
}

/** The documents that a model wrote beside a conversation. An export holds only the edits, so they are replayed. */
export class Canvas {
  /** The edits that could not be replayed. */
  readonly problems: string[] = [];
  /** Of the turn that is being read. */
  at: string | undefined;
  readonly #current = new Map<string, Version>();
  readonly #versions = new Map<string, Version>();

  /** Oldest first. A text that came back counts where it was last written. */
  get versions(): Version[] {
    return [...this.#versions.values()];
  }

  /** Answers the mark that stands for it in the turn. */
  write(id: string, content: string, given: { title?: string | undefined; kind?: string | undefined } = {}): string {
    const before = this.#current.get(id)?.artifact;
    const kind = before?.kind ?? (slugify(given.kind ?? "") || "document");
    // Not after its title, which has yet to be masked.
    const filename = `${kind}_${shortId(derivedId(id))}.md`;
    const version = { artifact: { filename, title: given.title ?? before?.title ?? id, kind, content }, at: this.at };
    const identity = derivedId(version.artifact);
    this.#versions.delete(identity);
    this.#versions.set(identity, version);
    this.#current.set(id, version);
    return `[Artifact: ${version.artifact.title}]`;
  }

  /** `change` answers undefined if the edit does not fit the text. */
  edit(id: string, change: (content: string) => string | undefined): string | undefined {
    const before = this.#current.get(id)?.artifact;
    const content = before && change(before.content);
    if (content !== undefined) return this.write(id, content);
    // A file may also have been made by a command, which an export does not hold.
    if (before) this.problems.push(`an edit of ${before.filename} does not fit its text, and was left out`);
    return undefined;
  }
}
