/**
 * How surely a name announces a secret. After `password`, a plain word is one. After `token` it may be a lexer's or a
 * model's, and after `key` almost anything.
 */
export type Certainty = "sure" | "likely" | "possible";

/** How the name of a secret ends. */
export const SECRET_WORD =
  "pass(?:word|wd|phrase|code|wort)?|pwd?|psk|secret|token|key|credentials?|auth|salt|pat|密码|密钥";

const NOT_SECRET =
  /(?:^| )(?:public|publishable|pub|site|cache|primary|foreign|sort|partition|idempotency|host|gpg|page|next|continuation|sync|cancel(?:lation)?|has|is|use|show|hide|no|ask|forgot|reset|existing) (?:key|token|password|secret)$/;

const NAMES: [words: RegExp, kind: string, certainty: Certainty][] = [
  [/(?:pass(?:word|wd|phrase|code|wort)|(?:^| )psk|密码)$/, "password", "sure"],
  [
    /(?:db|sql|pg|ssh|smtp|mail|ftp|redis|admin|root|user|auth|store|key|require) ?(?:pass|pwd?)$|^pwd$/,
    "password",
    "sure",
  ],
  [/(?:^| )(?:pass|pwd?)$/, "password", "likely"],
  [/(?:aws secret|secret access) key$|aws session token$/, "AWS secret", "sure"],
  [/api ?key$/, "API key", "sure"],
  [/(?:client|app|api|jwt|session|webhook|signing|auth|shared|consumer) ?secret$|secret ?key$/, "secret", "sure"],
  [/^account ?key$|shared access key$/, "key", "sure"],
  [/(?:secret|密钥)$/, "secret", "likely"],
  [/token$/, "token", "likely"],
  [
    /(?:access|account|private|signing|encryption|master|auth|licen[cs]e|client|shared|subscription|app|application|admin|service|role|functions) ?key$/,
    "key",
    "likely",
  ],
  [/(?:^| )(?:credentials?|auth|salt|pat)$/, "secret", "possible"],
];

/** What a name such as `dbPassword` or `X-Api-Key` says of its value. */
export function classifyName(name: string): { kind: string; certainty: Certainty } | undefined {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[_. -]+/g, " ")
    .trim()
    .toLowerCase();
  if (NOT_SECRET.test(words)) return undefined;
  const [, kind, certainty] = NAMES.find(([pattern]) => pattern.test(words)) ?? [];
  if (kind && certainty) return { kind, certainty };
  // In code and data, a key is nearly always an identifier. In the environment it is a vendor's.
  return /[A-Z\d]_KEY$/.test(name) ? { kind: "key", certainty: "possible" } : undefined;
}
