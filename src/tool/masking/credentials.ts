/** Where a credential stands in a text, and what it is called. */
export interface Credential {
  start: number;
  end: number;
  kind: string;
}

/** What stands in for a password in documentation. */
const PLACEHOLDER = /^(?:pass(?:word|wd)?|pwd|x+|\*+|\.+|[<{[%$].*[>}\]%]|\$[A-Z_]+)$/i;

type Shape = [kind: string, pattern: RegExp];

const shape = (text: TemplateStringsArray, ...parts: string[]): RegExp => new RegExp(String.raw(text, ...parts), "dg");

const KEY_START = "-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----";
const KEY_END = "-----END [A-Z ]{1,40}-----";
const BASE64 = "[A-Za-z0-9+/=]";
const LINE_BREAK = String.raw`[\s>#]|\\[nr]`;

/** Shapes that secretlint lacks or reads too narrowly. The group is what is masked. */
const SECRETS: Shape[] = [
  // Whole, with whatever a diff, a listing or a string puts between its lines; or cut off.
  ["private key", shape`(${KEY_START}(?=[^]{0,200}?${BASE64}{40})(?:(?!-----BEGIN)[^]){0,16000}?${KEY_END})`],
  ["private key", shape`(${KEY_START}(?:(?:${LINE_BREAK})+(?:[\w-]+: [^\n\\]*|${BASE64}{16,})){1,400})`],
  ["password", /\b[a-z][a-z\d+.-]{1,20}:\/\/[^\s:/]{0,100}:(?!\d+[/?#,])([^\s/"<>]{1,200})@(?!sha\d+:)(?=[\w[])/dgi],
  // Only here can a slash before the @ be told from a path.
  [
    "password",
    /\b(?:postgres|mysql|mariadb|mongodb|redis|amqp)[\w+]{0,12}:\/\/[^\s:/]{0,100}:(?!\d+[/?#,])([^\s@"<>]{1,200})@(?=[\w[])/dgi,
  ],
  ["password", /[?&;](?:password|pwd)=([^\s&;"'`]{1,200})/dgi],
  [
    "AWS secret",
    /(?:secret[_ -]?(?:access[_ -]?)?key|aws_session_token|A[KS]IA\w{16})["']?[\s:=,]{1,19}["']?(?![\da-f]{40}\b)([A-Za-z0-9/+]{40,}=*)/dgi,
  ],
];

const TOKENS: Shape[] = [
  [
    "API key",
    /(?<![a-zA-Z\d-])(sk-(?=[\w-]{0,200}\d)(?:(?:ant|proj|svcacct|admin|or|api|cp)-[\w-]{24,}|[A-Za-z0-9]{32,}))/dg,
  ],
  ["API key", /(?<![a-zA-Z\d-])((?:xai-|pplx-|gsk_)[A-Za-z0-9]{40,})/dg],
  ["github token", /(?<![a-zA-Z\d])(gh[pousr]_[A-Za-z0-9]{36,})/dg],
  ["Google key", /(?<![a-zA-Z\d-])(AIza[\w-]{35})/dg],
  ["AWS key", /\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/dg],
  ["Throughline token", /\b(thl_[\w-]{43})/dg],
];

/** Every token holds such a run, and little prose does. */
const MAY_HOLD_TOKEN = /[\w+/=-]{20}/;

function matchShapes(shapes: Shape[], text: string): Credential[] {
  return shapes.flatMap(([kind, pattern]) =>
    [...text.matchAll(pattern)].flatMap(({ 1: secret = "", indices }) => {
      const [start = 0, end = 0] = indices?.[1] ?? [];
      return PLACEHOLDER.test(secret) ? [] : { start, end, kind };
    }),
  );
}

/** In order, and none overlaps another. */
export async function findCredentials(text: string): Promise<Credential[]> {
  let reported = matchShapes(SECRETS, text);
  if (MAY_HOLD_TOKEN.test(text)) {
    // A token may directly follow an escaped line break, or a word of a script that has no spaces.
    const spaced = text.replace(/\\[nrt]|\P{ASCII}/gu, (match) => " ".repeat(match.length));
    const { lint } = await import("./secretlint.ts");
    reported = reported.concat(matchShapes(TOKENS, spaced), await lint(spaced));
  }
  const found: Credential[] = [];
  for (const credential of reported.sort((a, b) => a.start - b.start)) {
    const last = found.at(-1);
    if (last && credential.start < last.end) last.end = Math.max(last.end, credential.end);
    else found.push(credential);
  }
  return found;
}
