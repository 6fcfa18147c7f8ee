import type { Shape } from "./shapes.ts";
import { isLiteral, isRandom, looksSecret, mayBeSecret } from "./values.ts";

const COOKIES = /(?:\bcookie\\?["']?[:=] ?\\?["']?|(?:--cookie|\s-b) ["']?)[\w.-]{1,100}=[^\n"'`]*/gi;

const isToken = (value: string): boolean =>
  looksSecret(value) || (/^[A-Za-z\d+/=]{16,}$/.test(value) && !/token|header/i.test(value) && mayBeSecret(value));

/** Short pairs in Base64 can pass for words. */
const isEncodedLogin = (value: string): boolean =>
  /^[ -~]+:[ -~]*$/.test(Buffer.from(value, "base64").toString("latin1"));

/** Credentials in addresses, headers and cookies. */
export const HTTP: Shape[] = [
  {
    kind: "password",
    pattern: /(?<=[a-z\d]):\/\/[^\s:/]{0,100}:(?!\d+[/?#,])([^\s/"<>]{1,200})@(?!sha\d+:)(?=[\w[])/dgi,
    accepts: (value) => value !== "x-oauth-basic" && isLiteral(value),
  },
  // Only here can a slash before the @ be told from a path.
  {
    kind: "password",
    pattern:
      /\b(?:postgres|mysql|mariadb|mongodb|redis|amqp)[\w+]{0,12}:\/\/[^\s:/]{0,100}:(?!\d+[/?#,])([^\s@"<>]{1,200})@(?=[\w[])/dgi,
    accepts: isLiteral,
  },
  // Go's and Oracle's drivers write no scheme before the user.
  { kind: "password", pattern: /(?<=\w):([^\s:/@"']{1,100})@(?:tcp|unix)\(/dg, accepts: isLiteral },
  { kind: "password", pattern: /\b(?:oracle:thin:|sqlplus )\w{1,60}\/([^\s@]{1,100})@/dg, accepts: isLiteral },
  { kind: "token", pattern: /\bhttps?:\/\/([\w-]{20,200})(?::(?:x-oauth-basic)?)?@/dg, accepts: isRandom },
  // A user and a password, as people hand them over and as HTTP clients take them.
  {
    kind: "password",
    pattern:
      /\b(?:(?:cred(?:ential)?s|log ?in)(?::| are| is| with| as) [\w.@-]{1,60}(?::| ?\/ ?)([^\s"'`]*[^\s"'`.,;)])|auth ?= ?\w{0,20}\(["'][^"'\n]{1,60}["'], ?["']([^"'\n]{1,200})["'])/dgi,
    accepts: looksSecret,
  },
  {
    kind: "signature",
    pattern: /[?&;](?:sig|(?:x-amz-|x-goog-|oauth_)?signature)=([\w%+/=~-]{16,})/dgi,
    accepts: mayBeSecret,
  },
  {
    kind: "webhook secret",
    pattern:
      /(?:hooks\.slack\.com\/(?:services|workflows|triggers)(?:\/[A-Z\d]{1,40}){2,3}|discord(?:app)?\.com\/api\/webhooks\/\d{1,30}|hooks\.zapier\.com\/hooks\/catch\/\d{1,30}|\/IncomingWebhook)\/([\w-]{6,})/dg,
    accepts: isToken,
  },
  {
    kind: "token",
    pattern:
      /authorization\\?["']?\]?[ \t]{0,9}[:=,][ \t]{0,9}\\?["'`]?(?:[a-z][\w-]{1,15} )?([\w.~+/:|-]*[\w+/-]=*)/dgi,
    accepts: isToken,
  },
  {
    kind: "token",
    pattern: /\bbearer ([\w.~+/|-]*[\w+/-]=*)/dgi,
    accepts: (value) => value.length >= 12 && looksSecret(value),
  },
  {
    kind: "password",
    pattern: /\bBasic ((?:[A-Za-z\d+/]{4}){2,200}[A-Za-z\d+/]{0,3}={0,2})/dg,
    accepts: isEncodedLogin,
  },
  {
    kind: "cookie",
    within: COOKIES,
    pattern: /(?:sess(?:ion)?(?:[_-]?id)?|sid|auth|token|jwt)=([^\s;,\\]{6,})/dgi,
    accepts: mayBeSecret,
  },
  { kind: "cookie", within: COOKIES, pattern: /=([^\s;,\\]{16,})/dg, accepts: isRandom },
];
