import { commonFolderAt, stampRefs } from "../identity/repository.ts";
import type { Branch } from "../notes/notes.ts";
import { BranchRecord } from "./branch-record.ts";
import { judgeDeleted } from "./deleted-branches.ts";
import { type Move, type Ref, Refs, shortenRef } from "./refs.ts";
import { isRewrittenIntoDefault } from "./rewritten.ts";

const RECENT_MOVES = 200;
/** Of the commits at which a branch has stood, so many of the last are compared line by line. */
const COMPARED_TIPS = 3;
/** A note may come from another machine, and what it calls a commit is handed to git. */
const HASH = /^[\da-f]{40,64}$/;

/** A branch whose work is not in the default one. `unused` was deleted with no commit of its own. */
export interface Unmerged {
  name: string;
  state: "live" | "abandoned" | "unused";
}

/** Whether a branch only moved to commits that were there already. */
const isCatchingUp = ({ commit, cause }: Move): boolean =>
  /^(?:reset|Branch: renamed)|^(?:merge|pull).*: fast-forward/i.test(cause) || cause.endsWith(` onto ${commit}`);

/** By working tree: the last stamp at which it was seen on its default branch. */
const onDefaultAt = new Map<string, string>();

/** Which of a repository's branches are merged, at one moment. */
export class Branches {
  readonly #top: string;
  readonly #refs: Refs;
  readonly #cacheFolder: string | undefined;
  #opened: BranchRecord | undefined;

  constructor(top: string, cacheFolder: string | undefined) {
    this.#top = top;
    this.#refs = new Refs(top);
    this.#cacheFolder = cacheFolder;
  }

  get current(): string | undefined {
    return this.#refs.all.find(({ isCheckedOut }) => isCheckedOut)?.name;
  }

  /** What a note written now records. Undefined on the default branch, or on none. */
  toRecord(): Branch | undefined {
    const stamp = stampRefs(this.#top);
    if (onDefaultAt.get(this.#top) === stamp) return undefined;
    const head = this.#refs.all.find(({ isCheckedOut }) => isCheckedOut);
    const [usual] = this.#refs.defaults;
    if (head && usual && usual.name !== head.name) {
      this.#record.noteTip(head.name, head.commit, true);
      return { name: head.name, commit: head.commit, fresh: this.#isMerged(head.commit) || undefined };
    }
    onDefaultAt.set(this.#top, stamp);
    return undefined;
  }

  /** How a note's branch stands now. Undefined once its work has reached the default branch. */
  findUnmerged(branch: Branch, writtenAt: string): Unmerged | undefined {
    const { name, commit } = branch;
    const question = `${name} ${commit}`;
    if (!HASH.test(commit) || this.#record.findVerdict(question) === "merged") return undefined;
    const refs = this.#refs;
    const now = refs.all.some((ref) => ref.name === name) ? name : (this.#findNewName(name) ?? name);
    const tips = refs.all.filter((ref) => ref.name === now);
    if ((refs.defaults[0]?.name ?? now) === now) return undefined;
    const since = Date.parse(writtenAt);
    if (tips.length > 0) return this.#hasLanded(branch, since, tips) ? undefined : { name: now, state: "live" };

    const before = this.#record.findVerdict(question);
    const evidence = { refs, lastSeen: this.#record.findTip(name), isMerged: (tip: string) => this.#isMerged(tip) };
    const fate = this.#record.decide(question, refs.defaultTips, () => {
      const found = judgeDeleted(branch, since, evidence);
      // Git prunes the evidence in time.
      return found === "unknown" ? (before ?? found) : found;
    });
    return fate === "abandoned" || fate === "unused" ? { name, state: fate } : undefined;
  }

  get #record(): BranchRecord {
    this.#opened ??= new BranchRecord(this.#cacheFolder, commonFolderAt(this.#top) ?? this.#top);
    return this.#opened;
  }

  #hasLanded({ name, commit, fresh }: Branch, since: number, tips: Ref[]): boolean {
    const local = tips.find(({ isLocal }) => isLocal);
    const tip = (local ?? tips[0])?.commit ?? commit;
    this.#record.noteTip(name, tip);
    // Its past counts too: work may go on after a merge.
    const moves = local ? this.#listMoves(local.name, commit, since) : [];
    // A branch with no commit of its own is in the default one, but nobody has merged it.
    const own = moves.findIndex((move) => !fresh || !isCatchingUp(move));
    const later = moves.length > 0 ? moves.slice(own < 0 ? moves.length : own).map((move) => move.commit) : [tip];
    const held = [...new Set([commit, ...later])].filter((each) => !(fresh && each === commit));
    return (
      held.some((each) => this.#refs.isInDefault(each)) ||
      held.slice(-COMPARED_TIPS).some((each) => this.#isMerged(each))
    );
  }

  /** Oldest first: since it was last at a commit or, where this clone never was, since a time. */
  #listMoves(name: string, commit: string, since: number): Move[] {
    const moves = this.#refs.readReflog(`refs/heads/${name}`, RECENT_MOVES);
    const last = moves.findIndex((move) => move.commit === commit);
    return (last < 0 ? moves.filter((move) => move.time > since) : moves.slice(0, last)).reverse();
  }

  #findNewName(name: string): string | undefined {
    const question = ["log", "--walk-reflogs", "--branches", "--grep-reflog=^Branch: ", "--format=%gD %gs"];
    const line = this.#refs.ask(question).find((rename) => rename.includes(` renamed refs/heads/${name} to `));
    return line && shortenRef(line.slice(0, line.indexOf("@{")));
  }

  #isMerged(commit: string): boolean {
    const refs = this.#refs;
    const judge = (): string => (isRewrittenIntoDefault(refs, commit) ? "merged" : "unmerged");
    return refs.isInDefault(commit) || this.#record.decide(commit, refs.defaultTips, judge) === "merged";
  }
}
