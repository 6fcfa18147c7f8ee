import { stampRefs } from "../identity/repository.ts";
import type { Branch } from "../notes/notes.ts";
import { runGitSync } from "./git.ts";

const USUAL_DEFAULTS = ["main", "master", "trunk", "develop"];
const RECENT_COMMITS = 5000;
const RECENT_MOVES = 200;

interface Ref {
  /** Without `refs/heads/` or its remote. */
  name: string;
  commit: string;
  isLocal: boolean;
  isCheckedOut: boolean;
  /** The branch that it points to, as `origin/HEAD` does. */
  target: string;
}

/** A line of a branch's reflog. */
interface Move {
  commit: string;
  time: number;
  cause: string;
}

/** Whether a branch only moved to commits that were there already. */
const isCatchingUp = ({ commit, cause }: Move): boolean =>
  /^(?:reset|Branch: renamed)|^(?:merge|pull).*: fast-forward/i.test(cause) || cause.endsWith(` onto ${commit}`);

const shortenRef = (ref: string): string => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "");

/** By working tree: the last stamp at which it was seen on its default branch. */
const onDefaultAt = new Map<string, string>();

/** A repository's branches at one moment. Git is asked only what is needed, and blocks: this runs in transactions. */
export class Branches {
  readonly #top: string;
  readonly #answers = new Map<string, string[]>();
  readonly #merged = new Map<string, boolean>();
  #known: Ref[] | undefined;

  constructor(top: string) {
    this.#top = top;
  }

  get current(): string | undefined {
    return this.#refs().find(({ isCheckedOut }) => isCheckedOut)?.name;
  }

  /** What a note written now records. Undefined on the default branch, or on none. */
  toRecord(): Branch | undefined {
    const stamp = stampRefs(this.#top);
    if (onDefaultAt.get(this.#top) === stamp) return undefined;
    const head = this.#refs().find(({ isCheckedOut }) => isCheckedOut);
    const defaults = this.#defaults();
    if (head && defaults[0] && defaults[0].name !== head.name)
      return { name: head.name, commit: head.commit, fresh: this.#isInDefault(head.commit) || undefined };
    onDefaultAt.set(this.#top, stamp);
    return undefined;
  }

  /** What a note's branch is called now. Undefined once it is gone, or its work has reached the default branch. */
  unmerged({ name, commit, fresh }: Branch, writtenAt: string): string | undefined {
    const isThere = this.#refs().some((ref) => ref.name === name);
    const now = isThere ? name : this.#renamed(name);
    const tips = this.#refs().filter((ref) => ref.name === now);
    if (tips.length === 0 || (this.#defaults()[0]?.name ?? now) === now) return undefined;
    const local = tips.find(({ isLocal }) => isLocal);
    // Its past counts too: work may go on after a merge.
    const moves = local ? this.#readReflog(local.name, commit, Date.parse(writtenAt)) : [];
    const latest = moves.length > 0 ? [] : [(local ?? tips[0])?.commit ?? commit];
    // A branch with no commit of its own is in the default one, but nobody has merged it.
    const own = moves.findIndex((move) => !fresh || !isCatchingUp(move));
    const held = [commit, ...moves.slice(own < 0 ? moves.length : own).map((move) => move.commit), ...latest];
    return held.some((tip) => !(fresh && tip === commit) && this.#isInDefault(tip)) ? undefined : now;
  }

  /** Oldest first: since it was last at a commit or, where this clone never was, since a time. */
  #readReflog(name: string, commit: string, time: number): Move[] {
    const format = ["--date=unix", "--format=%H %gd %gs", `--max-count=${RECENT_MOVES}`];
    const moves = this.#git("log", "--walk-reflogs", ...format, `refs/heads/${name}`, "--").map((line) => {
      const [, at = "", seconds, cause = ""] = line.match(/^(\w+) \S+@\{(\d+)\} ?(.*)/) ?? [];
      return { commit: at, time: (Number(seconds) + 1) * 1000, cause };
    });
    const last = moves.findIndex((move) => move.commit === commit);
    return (last < 0 ? moves.filter((move) => move.time > time) : moves.slice(0, last)).reverse();
  }

  #renamed(name: string): string | undefined {
    const renames = this.#git("log", "--walk-reflogs", "--branches", "--grep-reflog=^Branch: ", "--format=%gD %gs");
    const line = renames.find((rename) => rename.includes(` renamed refs/heads/${name} to `));
    return line && shortenRef(line.slice(0, line.indexOf("@{")));
  }

  #refs(): Ref[] {
    const format = "--format=%(objectname) %(refname) %(symref) %(HEAD)";
    this.#known ??= this.#git("for-each-ref", format, "refs/heads", "refs/remotes").map((line) => {
      const [commit = "", ref = "", target = "", mark] = line.split(" ");
      return {
        name: shortenRef(ref),
        commit,
        isLocal: ref.startsWith("refs/heads/"),
        isCheckedOut: mark === "*",
        target,
      };
    });
    return this.#known;
  }

  /** The default branch, here and at the remotes. */
  #defaults(): Ref[] {
    const refs = this.#refs();
    const origins = refs.flatMap(({ target }) => (target.startsWith("refs/remotes/origin/") ? shortenRef(target) : []));
    const name = [...origins, ...USUAL_DEFAULTS].find((usual) => refs.some((ref) => ref.name === usual));
    return refs.filter((ref) => ref.name === name);
  }

  #isInDefault(commit: string): boolean {
    const known = this.#merged.get(commit);
    if (known !== undefined) return known;
    const tips = this.#defaults().map((ref) => ref.commit);
    if (tips.includes(commit)) return true;
    const merged = tips.map((tip) => `--merged=${tip}`);
    const question = this.#refs().some((ref) => ref.commit === commit)
      ? ["for-each-ref", "--format=%(objectname)", ...merged, "refs/heads", "refs/remotes"]
      : ["rev-list", `--max-count=${RECENT_COMMITS}`, ...tips, "--"];
    const isIn = this.#git(...question).includes(commit);
    this.#merged.set(commit, isIn);
    return isIn;
  }

  #git(...args: string[]): string[] {
    const lines = this.#answers.get(args.join()) ?? runGitSync(this.#top, args);
    this.#answers.set(args.join(), lines);
    return lines;
  }
}
