import { runGitSync } from "./git.ts";

const USUAL_DEFAULTS = ["main", "master", "trunk", "develop"];
const RECENT_COMMITS = 5000;

export interface Ref {
  /** Without `refs/heads/` or its remote. */
  name: string;
  commit: string;
  isLocal: boolean;
  isCheckedOut: boolean;
  /** The branch that it points to, as `origin/HEAD` does. */
  target: string;
}

/** A line of a reflog. */
export interface Move {
  commit: string;
  time: number;
  cause: string;
}

export const shortenRef = (ref: string): string => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "");

/** A repository's references at one moment. Git is asked each thing once, and blocks: this runs in transactions. */
export class Refs {
  readonly #top: string;
  readonly #answers = new Map<string, string[]>();
  readonly #merged = new Map<string, boolean>();
  #known: Ref[] | undefined;

  constructor(top: string) {
    this.#top = top;
  }

  get all(): Ref[] {
    const format = "--format=%(objectname) %(refname) %(symref) %(HEAD)";
    this.#known ??= this.ask(["for-each-ref", format, "refs/heads", "refs/remotes"]).map((line) => {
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
  get defaults(): Ref[] {
    const refs = this.all;
    const origins = refs.flatMap(({ target }) => (target.startsWith("refs/remotes/origin/") ? shortenRef(target) : []));
    const name = [...origins, ...USUAL_DEFAULTS].find((usual) => refs.some((ref) => ref.name === usual));
    return refs.filter((ref) => ref.name === name);
  }

  get defaultTips(): string[] {
    return [...new Set(this.defaults.map(({ commit }) => commit))];
  }

  /** Whether this very commit is in the default branch's history. */
  isInDefault(commit: string): boolean {
    const known = this.#merged.get(commit);
    if (known !== undefined) return known;
    const tips = this.defaultTips;
    if (tips.includes(commit)) return true;
    const merged = tips.map((tip) => `--merged=${tip}`);
    const question = this.all.some((ref) => ref.commit === commit)
      ? ["for-each-ref", "--format=%(objectname)", ...merged, "refs/heads", "refs/remotes"]
      : ["rev-list", `--max-count=${RECENT_COMMITS}`, ...tips, "--"];
    const isIn = this.ask(question).includes(commit);
    this.#merged.set(commit, isIn);
    return isIn;
  }

  /** Latest first. */
  readReflog(ref: string, limit: number): Move[] {
    const format = ["--date=unix", "--format=%H %gd %gs", `--max-count=${limit}`];
    return this.ask(["log", "--walk-reflogs", ...format, ref, "--"]).map((line) => {
      const [, commit = "", seconds, cause = ""] = line.match(/^(\w+) \S+@\{(\d+)\} ?(.*)/) ?? [];
      return { commit, time: (Number(seconds) + 1) * 1000, cause };
    });
  }

  ask(args: string[], timeoutMs?: number): string[] {
    const lines = this.#answers.get(args.join()) ?? runGitSync(this.#top, args, timeoutMs);
    this.#answers.set(args.join(), lines);
    return lines;
  }
}
