import { hash } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { HttpError } from "../http/authenticator.ts";
import { type Environment, readBearerToken } from "../http/exchange.ts";
import { SCRIPT } from "./ui/script.ts";
import { STYLE } from "./ui/style.ts";

/** `formTargets` are the other sites to which a page's forms may lead. */
export function contentSecurityPolicy(...formTargets: string[]): string {
  return [
    "default-src 'none'",
    `style-src 'sha256-${hash("sha256", STYLE, "base64")}'`,
    `script-src 'sha256-${hash("sha256", SCRIPT, "base64")}'`,
    "img-src data:",
    ["form-action 'self'", ...formTargets].join(" "),
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}

const HEADERS = {
  "content-security-policy": contentSecurityPolicy(),
  "x-content-type-options": "nosniff",
  // With no referrer at all, a browser would also hide the Origin of our own forms.
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

export const protectPages: MiddlewareHandler<Environment> = async (exchange, next) => {
  for (const [name, value] of Object.entries(HEADERS)) exchange.header(name, value);
  // A foreign Origin has been refused already. A browser that sends none cannot show that a form is ours.
  if (exchange.req.method === "POST" && !exchange.req.header("origin") && !readBearerToken(exchange))
    throw new HttpError(403, "That form did not come from this site.");
  await next();
};
