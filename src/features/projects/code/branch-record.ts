import { join } from "node:path";
import * as v from "valibot";
import { readCacheFile, writeCacheFile } from "../../../lib/cache-file.ts";
import { derivedId } from "../../../storage/log/entry.ts";

const MAX_KEPT = 2000;

/** Lists of pairs, the last changed last. A branch's name may be `__proto__`. */
const Stored = v.object({
  tips: v.array(v.tuple([v.string(), v.string()])),
  verdicts: v.array(v.tuple([v.string(), v.object({ verdict: v.string(), given: v.string() })])),
});

/**
 * What this machine has seen of a repository's branches. Git forgets a branch when it is deleted, and a hook is a new
 * process each time, so it is kept on disk.
 */
export class BranchRecord {
  readonly #file: string | undefined;
  readonly #tips: Map<string, string>;
  readonly #verdicts: Map<string, { verdict: string; given: string }>;

  constructor(cacheFolder: string | undefined, gitFolder: string) {
    this.#file = cacheFolder && join(cacheFolder, `branches-${derivedId(gitFolder)}.json`);
    const stored = this.#file ? readCacheFile(this.#file, Stored) : undefined;
    this.#tips = new Map(stored?.tips);
    this.#verdicts = new Map(stored?.verdicts);
  }

  findTip(branch: string): string | undefined {
    return this.#tips.get(branch);
  }

  /** With PostgreSQL, a note that `isSaving` may be the first thing to need a data folder. */
  noteTip(branch: string, commit: string, isSaving = false): void {
    if (this.#tips.get(branch) !== commit) this.#set(this.#tips, branch, commit, isSaving);
  }

  findVerdict(question: string): string | undefined {
    return this.#verdicts.get(question)?.verdict;
  }

  /** `merged` is final. Any other verdict is reached again once the default branch is no longer at `defaultTips`. */
  decide(question: string, defaultTips: string[], judge: () => string): string {
    const [known, given] = [this.#verdicts.get(question), defaultTips.join()];
    if (known && (known.verdict === "merged" || known.given === given)) return known.verdict;
    const verdict = judge();
    this.#set(this.#verdicts, question, { verdict, given });
    return verdict;
  }

  #set<Value>(map: Map<string, Value>, key: string, value: Value, isSaving = false): void {
    map.delete(key);
    map.set(key, value);
    const [tips, verdicts] = [[...this.#tips].slice(-MAX_KEPT), [...this.#verdicts].slice(-MAX_KEPT)];
    if (this.#file) writeCacheFile(this.#file, { tips, verdicts }, isSaving);
  }
}
