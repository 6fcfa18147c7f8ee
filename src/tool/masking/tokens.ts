import { type Credential, matchShapes, pattern, type Shape } from "./shapes.ts";
import { isRandom, isSlug } from "./values.ts";

const prefixed = (kind: string, token: RegExp, accepts = (_: string): boolean => true): Shape => ({
  kind,
  pattern: pattern`(?<![a-zA-Z\d-])(${token.source})`,
  accepts,
});

const hasDigit = (token: string): boolean => /\d/.test(token);

/** Tokens that secretlint lacks or reads too narrowly. */
const TOKENS: Shape[] = [
  prefixed("API key", /sk-(?:(?:ant|proj|svcacct|admin|or|api|cp|lf)-[\w-]{20,}|[A-Za-z\d]{20,})/, hasDigit),
  prefixed("API key", /(?:xai-|pplx-|gsk_|csk-|nvapi-|tvly-(?:dev-)?|pcsk_|lsv2_(?:pt|sk)_)[\w-]{30,}/, hasDigit),
  // Prefixes so short that a name could begin with them.
  prefixed("API key", /(?:r8|hf|re|fw|npm|sbp|rnd|nfp|phx)_\w{30,}|(?:key|fc)-[\da-f]{32}\b/, isRandom),
  { kind: "github token", pattern: /(?<![a-zA-Z\d])(gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{40,})/dg },
  prefixed("gitlab token", /gl(?:pat|dt|rt|ptt|cbt|oas|agent)-[\w-]{20,}(?:\.[a-z\d]{2}\.[a-z\d]{9}\b)?/),
  prefixed("stripe token", /[sr]k_(?:live|test)_[A-Za-z\d]{16,}/),
  prefixed("webhook secret", /whsec_[A-Za-z\d+/]{20,}={0,2}/),
  prefixed("Google key", /AIza[\w-]{35}|GOCSPX-[\w-]{24,}|ya29\.[\w-]{20,}(?:\.[\w-]{20,})?|1\/\/0[\w-]{40,}/),
  { kind: "AWS key", pattern: /\b((?:AKIA|ASIA)[A-Z\d]{16})\b/dg },
  prefixed("Azure secret", /[\w~.]{3}\dQ~[\w~.-]{30,33}[\w~-]/),
  prefixed("sendgrid token", /SG\.[\w-]{20,}\.[\w-]{20,}/),
  prefixed("Telegram token", /(?<=^|\D)(?:bot)?\d{8,10}:AA[\w-]{32,}/),
  prefixed("Discord token", /[MNO][A-Za-z\d]{23,27}\.[\w-]{6}\.[\w-]{27,}/, isRandom),
  prefixed("private key", /AGE-SECRET-KEY-1[A-Z\d]{50,}/),
  prefixed("token", /(?:pypi-AgE|ATATT3|sntry[su]_|do[opr]_v1_|sq0(?:atp|csp)-|xkeysib-|PMAK-|NRAK-)[\w=+/-]{22,}/),
  prefixed("token", /(?:dp\.(?:pt|st|ct|sa)\.|sb_secret_|pscale_(?:tkn|pw)_|rubygems_|pul-|hv[sbr]\.)[\w-]{24,}/),
  prefixed("token", /SK[\da-f]{32}\b|[\da-f]{32}-us\d{1,2}\b|\w{14}\.atlasv1\.[\w-]{60,}|xox[cde]-[\w%-]{24,}/),
  { kind: "JWT", pattern: /(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{3,}\.[\w-]*(?:(?:\.[\w-]{8,}){2,3})?)/dg },
  { kind: "Throughline token", pattern: /\b(thl_[\w-]{43})/dg },
];

/** Every token holds such a run, and little prose does. */
const MAY_HOLD_TOKEN = /[\w+/=~-]{20}/;

/** How the tokens of secretlint's rules begin. It takes longer to load than all the rest takes to run. */
const MAY_MATCH_SECRETLINT =
  /(?:npm_|xox[a-z]-|xapp-|sk-|gsk_|hf_|lin_api_|ntn_|SG\.|shp[a-z]{2}_|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|glc_|glsa_|ops_ey|hv[sbr]\.|vc[piark]_|dapi|dckr_pat_|figd_|cf(?:k|ut|at)_|tskey-)(?<![a-zA-Z](?:sk-|dapi))[\w+/.-]{20}/;

/** Finds the tokens that their issuers have made recognisable wherever they stand. */
export async function findTokens(text: string): Promise<Credential[]> {
  if (!MAY_HOLD_TOKEN.test(text)) return [];
  // A token may directly follow an escaped line break, or a word of a script that has no spaces.
  const spaced = text.replace(/\\[nrt]|\P{ASCII}/gu, (match) => " ".repeat(match.length));
  const linted = MAY_MATCH_SECRETLINT.test(spaced) ? await (await import("./secretlint.ts")).lint(spaced) : [];
  return [...matchShapes(TOKENS, spaced), ...linted].filter(({ start, end }) => !isSlug(text.slice(start, end)));
}
