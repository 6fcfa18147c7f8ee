import type { Refs } from "./refs.ts";

/** A review, or a conflict that was resolved on the way, may have changed the rest. */
const MERGED_SHARE = 0.8;
const MAX_COMMITS = 500;
/** Enough to tell, and few enough for a command line. */
const MAX_FILES = 100;
const PLAIN_PATCH = ["--unified=0", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--full-index"];

/** Each line that a patch adds or removes, with its file. A binary file counts as one line. */
function listChanges(patch: string[]): string[] {
  let [file, blob] = ["", ""];
  return patch.flatMap((line) => {
    if (line.startsWith("diff --git ")) file = line;
    else if (line.startsWith("index ")) blob = line.split("..")[1] ?? "";
    else if (line.startsWith("Binary files ")) return `${file}\n${blob}`;
    else if (/^[+-].*\S/.test(line) && !/^(?:\+\+\+|---) /.test(line)) return `${file}\n${line.trimEnd()}`;
    return [];
  });
}

/** Whether a branch's work is in the default one under other commits, as after a squash or a rebase merge. */
export function isRewrittenIntoDefault(refs: Refs, tip: string): boolean {
  const tips = refs.defaultTips;
  const [base] = refs.ask(["merge-base", tip, ...tips]);
  if (!base || tips.every((each) => each === base)) return false;
  const since = [`--max-count=${MAX_COMMITS}`, `^${base}`];
  const names = refs.ask(["diff", "--name-only", "--no-renames", "-z", base, tip, "--"]).join("\n");
  const files = names.split("\0").slice(0, -1).slice(0, MAX_FILES);
  const readPatch = (...command: string[]): string[] =>
    files.length > 0 ? listChanges(refs.ask(["--literal-pathspecs", ...command, ...PLAIN_PATCH, "--", ...files])) : [];
  const own = readPatch("diff", base, tip);
  if (own.length > 0) {
    const landed = new Set(readPatch("log", "--patch", "--format=", ...since, ...tips));
    return own.filter((change) => landed.has(change)).length >= MERGED_SHARE * own.length;
  }
  // With no lines to go by, the messages tell: a squash quotes them, and a rebase keeps them.
  const subjects = refs.ask(["log", "--format=%s", ...since, tip, "--"]);
  const said = new Set(
    refs.ask(["log", "--format=%B", ...since, ...tips, "--"]).map((line) => line.replace(/^[\s*]+/, "")),
  );
  return subjects.length > 0 && subjects.every((subject) => said.has(subject));
}
