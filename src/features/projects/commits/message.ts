import { shorten } from "../../../lib/text/tokens.ts";
import type { Draft } from "../../../storage/log/entry.ts";
import type { Masker } from "../../../tool/masking/masker.ts";
import { COMMIT, type Commit, commitKey } from "./entries.ts";
import type { LoggedCommit } from "./history.ts";

const MAX_MESSAGE_TOKENS = 4000;
/** Far more than is kept, so that a credential is never cut in two before it is masked. */
const MAX_MASKED_CHARS = 200_000;
const MAX_FILES = 100;
const MAX_REVERTS = 100;

/** Trailers that name people or serve tools. `Fixes:` and `Closes:` say something of the change, and stay. */
const NOISE =
  /^(?:(?:[a-z]+-){1,4}by|cc|change-id|git-svn-id|reviewed-on|fbshipit-source-id):.*\n?|^(?:🤖 )?Generated with \[.*\n?|^# Conflicts:\n(?:#\t.*\n?)*/gimu;
const REVERTS = /\bThis\s+reverts\s+commit\s+([\da-f]{7,64})\b/gi;

function removeNoise(message: string): string {
  const [subject = "", ...body] = message.replace(/\r\n?/g, "\n").trim().split("\n");
  return `${subject}\n${body.join("\n").replace(NOISE, "")}`.replace(/\n{3,}/g, "\n\n").trim();
}

/** Git calls the revert of `Revert "x"` `Reapply "x"`. A pull request's number may follow either. */
function parseRevertedSubject(message: string): string | undefined {
  const [, verb, quoted] = message.match(/^(Revert|Reapply) "(.+)"(?: \(#\d+\))?(?:\n|$)/) ?? [];
  return verb === "Reapply" ? `Revert "${quoted}"` : quoted;
}

/** A commit from a wrong clock must not stay the newest thing in the project. */
const toDate = (seconds: number): string =>
  new Date(Math.min(Math.max(0, seconds * 1000 || 0), Date.now())).toISOString();

export async function draftCommit(logged: LoggedCommit, isShallow: boolean, masker: Masker): Promise<Draft> {
  const { hash, short, seconds } = logged;
  const message = removeNoise(await masker.text(logged.message.slice(0, MAX_MASKED_CHARS)));
  // Without its parents, a commit seems to have added every file.
  const changed = isShallow ? [] : logged.files;
  const reverts = [...message.matchAll(REVERTS)].map(([, named = ""]) => named.toLowerCase()).slice(0, MAX_REVERTS);
  const body: Commit = {
    hash,
    short,
    message: shorten(message, MAX_MESSAGE_TOKENS),
    ...(await masker.fields({ files: changed.slice(0, MAX_FILES) }, ["files"])),
    moreFiles: changed.length > MAX_FILES ? changed.length - MAX_FILES : undefined,
    shallow: isShallow || undefined,
    reverts: reverts.length > 0 ? reverts : undefined,
    revertsSubject: parseRevertedSubject(message),
  };
  return { kind: COMMIT, key: commitKey(hash), at: toDate(seconds), body };
}
