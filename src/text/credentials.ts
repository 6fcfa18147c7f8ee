import { rules } from "@secretlint/secretlint-rule-preset-recommend";

/** Where a credential stands in a text, and what it is called. */
export interface Credential {
  start: number;
  end: number;
  kind: string;
}

/** What stands in for a password in documentation. */
const PLACEHOLDER = /^(?:pass(?:word|wd)?|pwd|x+|\*+|\.+|[<{[%$].*[>}\]%]|\$[A-Z_]+)$/i;

/** Shapes that secretlint lacks or reads too narrowly. The group is what is masked. */
const SHAPES = Object.entries({
  "private key":
    /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:[\s>#]|\\[nr])+(?:[\w-]+: [^\n]*|[A-Za-z0-9+/=]{16,})){1,400}(?:(?:[\s>#]|\\[nr]|[A-Za-z0-9+/=]){0,64}-----END [A-Z ]{1,40}-----)?)/dg,
  password: /\b[a-z][a-z\d+.-]{1,20}:\/\/[^\s:/@]{0,100}:(?!\d+[/?#,])([^\s/"<>]{1,200})@(?=[\w[])/dgi,
  "API key": /(?<![\w-])(sk-(?=[\w-]{0,200}\d)(?:(?:ant|proj|svcacct|admin|or|api|cp)-[\w-]{24,}|[A-Za-z0-9]{32,}))/dg,
  "Google key": /(?<![\w-])(AIza[\w-]{35})/dg,
  "AWS key": /\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/dg,
  "AWS secret":
    /(?:secret[_ -]?(?:access[_ -]?)?key|aws_session_token)["']?\s{0,9}[:=]\s{0,9}["']?(?![\da-f]{40}\b)([A-Za-z0-9/+]{40,}=*)/dgi,
  "Throughline token": /\b(thl_[\w-]{43})/dg,
});

/** These cover a whole URL or the wrong stretch, or read files; and a comment must not switch masking off. */
const LEFT_OUT = /-(?:aws|gcp|basicauth|database-connection-string|privatekey|filter-comments)$/;
/** Every token of secretlint's holds such a run, and little prose does. */
const MAY_HOLD_TOKEN = /[\w+/=-]{20}/;

let reported: Credential[] = [];

// Its rules are synchronous. They are run without its engine, which is not, and costs more than a whole write.
const scanners = rules
  .filter(({ meta }) => !LEFT_OUT.test(meta.id))
  .map((rule) => {
    const kind = `${rule.meta.id.replace(/.*-rule-/, "")} token`;
    const report = ({ range: [start, end] }: { range: [number, number] }): number =>
      reported.push({ start, end, kind });
    const context = { report, createTranslator: () => () => ({}), sharedOptions: {} };
    return rule.create(context as never, {});
  });

/** In order, and none overlaps another. */
export function credentialsIn(text: string): Credential[] {
  reported = [];
  for (const [kind, shape] of SHAPES) {
    for (const { 1: secret = "", indices } of text.matchAll(shape)) {
      const [start = 0, end = 0] = indices?.[1] ?? [];
      if (!PLACEHOLDER.test(secret)) reported.push({ start, end, kind });
    }
  }
  if (MAY_HOLD_TOKEN.test(text)) for (const scanner of scanners) scanner.file?.({ content: text } as never);
  const found: Credential[] = [];
  for (const credential of reported.sort((a, b) => a.start - b.start)) {
    const last = found.at(-1);
    if (last && credential.start < last.end) last.end = Math.max(last.end, credential.end);
    else found.push(credential);
  }
  return found;
}
