const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** A variable, a substitution or a template's field, in the syntax of any shell or language. */
const REFERENCE = anyOf(
  /\$[({]|\{\{|#\{|<%|^`|^\{[a-z_][\w.[\]!:]*\}?$|^\+[\w.()]{1,30}\+$/,
  /^\\?\$(?:env:)?(?:[a-z_][\w.]*|\d)?(?:$|[/:[]|->)/,
  /^%(?:\w+%|[-.*\d]{0,4}[a-z]$|[({])|^![a-z]+!?$|^[:@][a-z_]+$/,
  /^(?:[a-z][a-z\d+]{1,15}:\/\/|arn:|(?:env|file|vault|secretref):|os\.environ)/,
);

/** What documentation, a log or an earlier masking has put where a secret would be. */
const PLACEHOLDER = anyOf(
  /^(?:<[^>]*>?|\[[\w .-]*\]?|\{[\w .-]*\}?|\([a-z ]*\)?)$/,
  /^[ -/:-@[-`{-~]{0,5}$/,
  /^(?:[a-z]{1,8}[-_]){0,3}[x*•._#-]+$|\*{3}|\.{3}|…/,
  /^(?:[a-z]{1,8}[-_]){0,2}(?:your|insert|replace|enter|paste)(?:[-_ ][a-z_ -]*|[a-z]*(?:key|token|password|secret))$|(?:[-_ ]|goes)here$/,
  /^(?:(?:my|the|new|old|some)[-_]?)?(?:pass(?:word|wd|phrase)?|pwd?|token|(?:api[-_]?)?key|value\d?)$/,
  /^(?:redacted|masked|hidden|omitted|placeholder|todo|tbd|n\/a)$/,
);

/** Types, constants and settings, which follow a secret's name in code and in schemas. */
const KEYWORD = anyOf(
  /^(?:str(?:ing)?|text|bytes|char|varchar|bool(?:ean)?|number|int(?:eger)?|(?:[uif]|u?int)(?:8|16|32|64)(?:array|_t)?)$/,
  /^(?:any|unknown|object|null|nil|none|undefined|empty|unset|true|false|yes|no|on|off|[01])$/,
  /^(?:required|optional|enabled|disabled|default|auto|always|never|ask|prompt|stdin|input|inherit|include|read|write)$/,
  /^(?:missing|invalid|incorrect|wrong|expired|changed|unchanged|hashed|encrypted|set|ok|same-origin|omit)$/,
  /^(?:(?:sha|md|utf|base|argon|pbkdf|oauth|ntlmv|aes|rsa|[hre]s|ed|x|pkcs)[-#]?\d+(?:id)?|bcrypt|scrypt|bearer|basic)$/,
);

/** A member, call, index, pointer or generic type. */
const EXPRESSION = /^[&*!(@]{0,2}[a-z_$][\w$]*(?:(?:[?!]?\.|->|::)[a-z_$][\w$]*)*(?:[([<{]|[?!]?\.[a-z_]|->|::)/i;
const PATH_START = /^(?:~|\.{1,2}|[a-z]:)[/\\]|^\/(?:home|Users|etc|var|run|tmp|opt|usr|mnt|root|dev)\//i;
const FILE_NAME =
  /^[\w./\\-]+\.(?:pem|key|crt|p12|pfx|jks|pub|gpg|json|ya?ml|toml|txt|md|env|conf|[jt]s|py|sh|[ch])(?::\d+)?$/;

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** Generated text changes between digits and cases at almost every other character, and names seldom do. */
export function isRandom(value: string): boolean {
  const sample = value.slice(0, 200);
  if (/^(?=.*\d)(?=.*[a-f])[\da-f]{20,}$/i.test(sample)) return true;
  return sample.length >= 12 && count(sample, /[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g) >= sample.length / 4;
}

/** Words and numbers joined by dashes or underscores, as in a branch's name. */
export function isSlug(value: string): boolean {
  const parts = value.split(/[-_]+/);
  return (
    parts.every((part) => /^(?:[A-Z]?[a-z]{0,15}\d{0,8}|[A-Z]{1,15}\d{0,2}|[a-z]?\d{1,2}[a-z]{1,3})$/.test(part)) &&
    parts.filter((part) => /^[a-z]{2,}$/i.test(part)).length >= 3
  );
}

function isPath(value: string): boolean {
  if (PATH_START.test(value) || FILE_NAME.test(value)) return true;
  if (!/^[\w.@/\\-]+$/.test(value) || !/[/\\]/.test(value) || isRandom(value)) return false;
  return count(value, /[a-z/]/g) > value.length * 0.6;
}

/** Whether this is a value itself, and not something that stands for one. */
export const isLiteral = (value: string): boolean => !REFERENCE.test(value) && !PLACEHOLDER.test(value);

/** Whether this could be a secret, in a place where only a secret is expected. */
export const mayBeSecret = (value: string): boolean =>
  value.length >= 3 && isLiteral(value) && !KEYWORD.test(value) && !isPath(value);

export const isExpression = (value: string): boolean =>
  EXPRESSION.test(value) && !/^[A-Z][a-z]*\d[a-z]|\)\w/.test(value) && !value.split(/[.([<{]/, 4).some(isRandom);

/** Whether this is unlike a word, a name or a number, in a place where any of those may stand. */
export function looksSecret(value: string): boolean {
  if (value.length < 6 || /\s/.test(value) || !mayBeSecret(value) || isExpression(value)) return false;
  if (isRandom(value)) return true;
  if (/^-|^[\w-]+=[^=]/.test(value)) return false;
  const isName = /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|^[a-zA-Z_]*(?:[Pp]assword|[Tt]oken|[Kk]ey|[Ss]ecret)\d?$/.test(value);
  const isTerm =
    /^#[\da-f]{3,8}$|^[A-Z]{2,10}-\d+[A-Z]{0,2}$/.test(value) || KEYWORD.test(value.replace(/-[a-z]+$/, ""));
  const isMeasure = /^v?\d+(?:\.\d+)+|^\d+-?[a-z]{1,10}$|^\d{4}-\d\d-\d\d|^[\w.+-]+@[a-z-]+\.[a-z.]+$/.test(value);
  return !isName && !isTerm && !isMeasure && /[a-z]/i.test(value) && /\d|\w[!@#$%^&*+]+\w/.test(value);
}
