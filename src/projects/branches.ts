import { spawnSync } from "node:child_process";
import { gitEnvironment } from "../config.ts";
import type { Branch } from "./notes.ts";
import { refsStampOf } from "./repository.ts";

const GIT_PATIENCE_MS = 3000;
const USUAL_DEFAULTS = ["main", "master", "trunk"];
const RECENT_COMMITS = 5000;

interface Ref {
  /** Without `refs/heads/` or its remote. */
  name: string;
  commit: string;
  isLocal: boolean;
  isCheckedOut: boolean;
  /** The branch that it points to, as `origin/HEAD` does. */
  target: string;
}

const nameOf = (ref: string): string => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "");

/** By working tree: the last stamp at which it was seen on its default branch. */
const onDefaultAt = new Map<string, string>();

/** A repository's branches at one moment. Git is asked only what is needed, and blocks: this runs in transactions. */
export class Branches {
  readonly #top: string;
  readonly #answers = new Map<string, string[]>();
  #known: Ref[] | undefined;

  constructor(top: string) {
    this.#top = top;
  }

  get current(): string | undefined {
    return this.#refs().find(({ isCheckedOut }) => isCheckedOut)?.name;
  }

  /** What a note written now records. Undefined on the default branch, or on none. */
  toRecord(): Branch | undefined {
    const stamp = refsStampOf(this.#top);
    if (onDefaultAt.get(this.#top) === stamp) return undefined;
    const head = this.#refs().find(({ isCheckedOut }) => isCheckedOut);
    const defaults = this.#defaults();
    if (head && defaults[0] && defaults[0].name !== head.name)
      return { name: head.name, commit: head.commit, fresh: this.#isInDefault(head.commit) || undefined };
    onDefaultAt.set(this.#top, stamp);
    return undefined;
  }

  /** Whether a branch is still there, and the work that a note was part of is not yet in the default one. */
  isOpen({ name, commit, fresh }: Branch): boolean {
    const tips = this.#refs().filter((ref) => ref.name === name);
    const tip = (tips.find(({ isLocal }) => isLocal) ?? tips[0])?.commit;
    if (!tip || (this.#defaults()[0]?.name ?? name) === name) return false;
    // A branch with no commit of its own is in the default one, but nobody has merged it.
    if (fresh) return tip === commit || !this.#isInDefault(tip);
    return !this.#isInDefault(tip) && !this.#isInDefault(commit);
  }

  #refs(): Ref[] {
    const format = "--format=%(objectname) %(refname) %(symref) %(HEAD)";
    this.#known ??= this.#git("for-each-ref", format, "refs/heads", "refs/remotes").map((line) => {
      const [commit = "", ref = "", target = "", mark] = line.split(" ");
      return { name: nameOf(ref), commit, isLocal: ref.startsWith("refs/heads/"), isCheckedOut: mark === "*", target };
    });
    return this.#known;
  }

  /** The default branch, here and at the remotes. */
  #defaults(): Ref[] {
    const refs = this.#refs();
    const origins = refs.flatMap(({ target }) => (target.startsWith("refs/remotes/origin/") ? nameOf(target) : []));
    const name = [...origins, ...USUAL_DEFAULTS].find((usual) => refs.some((ref) => ref.name === usual));
    return refs.filter((ref) => ref.name === name);
  }

  #isInDefault(commit: string): boolean {
    const tips = this.#defaults().map((ref) => ref.commit);
    const merged = tips.map((tip) => `--merged=${tip}`);
    if (this.#refs().some((ref) => ref.commit === commit))
      return this.#git("for-each-ref", "--format=%(objectname)", ...merged, "refs/heads", "refs/remotes").includes(
        commit,
      );
    return this.#git("rev-list", `--max-count=${RECENT_COMMITS}`, ...tips, "--").includes(commit);
  }

  #git(...args: string[]): string[] {
    const ask = (): string[] => {
      const options = { env: gitEnvironment(), timeout: GIT_PATIENCE_MS, windowsHide: true, maxBuffer: 2 ** 26 };
      return (
        spawnSync("git", ["-C", this.#top, ...args], options)
          .stdout?.toString()
          .match(/.+/g) ?? []
      );
    };
    const lines = this.#answers.get(args.join()) ?? ask();
    this.#answers.set(args.join(), lines);
    return lines;
  }
}
