import { InputError } from "../../../lib/errors.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { nearest } from "../../../lib/text/nearest.ts";
import type { StoredEntry } from "../../../storage/log/entry.ts";
import { ARTIFACT, type Artifact, ArtifactBody, DELETED_PARTITION, parseBodies } from "../entries.ts";
import { readPartition, type Thread } from "../thread.ts";

const MAX_STEM_BYTES = 200;

/** ThreadForge's rule, so that its files keep their names, and a bound that every file system accepts. */
function chooseStem(kind: string, title: string): string {
  const safe = (text: string, most: number): string[] =>
    [...text.normalize("NFC").replace(/[^\p{L}\p{N}_-]/gu, "_")].slice(0, most);
  const characters = [...safe(kind, 24), "_", ...safe(title, 80)];
  while (Buffer.byteLength(characters.join("")) > MAX_STEM_BYTES) characters.pop();
  return characters.join("");
}

const isSame = (a: string, b: string): boolean => foldName(a) === foldName(b);

function named(artifacts: Artifact[], name: string): Artifact[] {
  const byFilename = artifacts.filter(({ filename }) => isSame(filename, name.replace(/^(?:.*\/)?artifacts\//, "")));
  if (byFilename.length > 0) return byFilename;
  return artifacts.filter(({ title, filename }) => isSame(title, name) || isSame(filename, `${name}.md`));
}

/** A thread's artifacts, and the changes to them that have yet to be stored. */
export class Artifacts {
  readonly changes: Artifact[] = [];
  /** The last changed first, deleted ones too. */
  #all: Artifact[];

  constructor(all: Artifact[]) {
    this.#all = all;
  }

  static async of(thread: Thread | undefined): Promise<Artifacts> {
    return new Artifacts(parseBodies(ArtifactBody, thread ? await artifactHeads(thread) : []));
  }

  get current(): Artifact[] {
    return this.#all.filter(({ content }) => content !== undefined);
  }

  copy(): Artifacts {
    return new Artifacts(this.#all);
  }

  /** By filename or title. */
  find(name: string, mayBeDeleted = false): Artifact {
    const live = named(this.current, name);
    const [found, ...others] = live.length > 0 ? live : named(this.#all, name);
    if (!found) {
      const known = nearest(
        name,
        this.current.map(({ filename }) => filename),
        5,
      );
      throw new InputError(`This thread has no artifact "${name}".`, {
        next: known.length > 0 ? `The nearest are ${known.join(", ")}.` : "Create it with save_artifact.",
      });
    }
    if (found.content === undefined && !mayBeDeleted) {
      throw new InputError(`${found.filename} was deleted.`, {
        next: "Read an earlier version with get_artifact and version, or call save_artifact.",
      });
    }
    if (others.length === 0) return found;
    throw new InputError(`More than one artifact is called "${name}".`, {
      next: `Use one of ${[found, ...others].map(({ filename }) => filename).join(", ")}.`,
    });
  }

  /** Titles that differ never share a file, even where their safe forms are equal, as for C++ and C#. */
  save(title: string, kind: string, content: string): Artifact {
    let filename = this.#all.find((known) => isSame(known.title, title) && isSame(known.kind, kind))?.filename;
    for (let count = 1; !filename; count++) {
      const candidate = `${chooseStem(kind, title)}${count > 1 ? `-${count}` : ""}.md`;
      if (!this.#all.some((known) => isSame(known.filename, candidate))) filename = candidate;
    }
    return this.#put({ filename, title, kind, content });
  }

  /** Without content, deletes it. */
  update(name: string, content: string | undefined): Artifact {
    const { filename, title, kind } = this.find(name);
    return this.#put({ filename, title, kind, content });
  }

  /** Makes a change that was made on an older copy. Its filename may since have gone to another title. */
  repeat(change: Artifact): Artifact {
    const isTaken = this.#all.some(
      ({ filename, title }) => isSame(filename, change.filename) && !isSame(title, change.title),
    );
    return isTaken && change.content !== undefined
      ? this.save(change.title, change.kind, change.content)
      : this.#put(change);
  }

  #put(artifact: Artifact): Artifact {
    const before = this.#all.find(({ filename }) => filename === artifact.filename);
    if (before?.content === artifact.content && before?.title === artifact.title) return artifact;
    this.#all = [artifact, ...this.#all.filter((known) => known !== before)];
    this.changes.push(artifact);
    return artifact;
  }
}

/** The last entry of each artifact, deleted or not. */
export async function artifactHeads(thread: Thread): Promise<StoredEntry[]> {
  return [...(await readPartition(thread, ARTIFACT)), ...(await readPartition(thread, DELETED_PARTITION))];
}
