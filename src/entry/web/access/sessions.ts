import type { MiddlewareHandler } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { LIFETIME_SECONDS } from "../../../app/access/grants.ts";
import { type Authenticator, HttpError, refuseUnchecked } from "../../http/authenticator.ts";
import { type Environment, type Exchange, readBearerToken, type Visitor } from "../../http/exchange.ts";
import { type Exposure, isPrivate } from "../../http/origins.ts";

const DESTINATION_SECONDS = 15 * 60;

/** Where a request was going, as a path that no browser takes for another site. */
export function findDestination({ req }: Exchange): string {
  const { pathname, search } = new URL(req.url);
  return toOwnPath(pathname + search);
}

export const toOwnPath = (path = ""): string => (/^\/(?![/\\]|sign-(?:in|out)\b)[!-~]*$/.test(path) ? path : "/");

/** Keeps browsers signed in. The cookie holds a secret of the session's own, and never the token. */
export class Sessions {
  readonly #authenticator: Authenticator;
  readonly #exposure: Exposure;

  constructor(authenticator: Authenticator, exposure: Exposure) {
    this.#authenticator = authenticator;
    this.#exposure = exposure;
  }

  /** Lets only those who are signed in pass to the routes after it. */
  readonly guard: MiddlewareHandler<Environment> = async (exchange, next) => {
    const visitor = await this.find(exchange);
    if (visitor instanceof HttpError) {
      this.#rememberDestination(exchange);
      throw visitor;
    }
    exchange.set("visitor", visitor);
    exchange.set("context", visitor.context);
    exchange.set("isSignedIn", visitor.grantId !== undefined);
    exchange.var.logged.caller = visitor.context.journal.caller.name;
    await next();
  };

  /** The visitor, or why they are not signed in. */
  find(exchange: Exchange): Promise<Visitor | HttpError> {
    const token = readBearerToken(exchange);
    const secret = token ?? getCookie(exchange, this.#nameCookie(exchange));
    return this.#authenticator.admit(secret, [token ? "token" : "session"]).catch((error: unknown) => {
      if (error instanceof HttpError && error.status === 401) return error;
      throw error;
    });
  }

  /** With no token, the session is the owner's. */
  async start(exchange: Exchange, tokenHash: string | undefined): Promise<void> {
    await this.#endStored(exchange);
    const secret = await this.#authenticator.grants.startSession(tokenHash);
    setCookie(exchange, this.#nameCookie(exchange), secret, {
      httpOnly: true,
      sameSite: "Lax",
      secure: exchange.req.header("origin")?.startsWith("https:"),
      maxAge: LIFETIME_SECONDS.session,
    });
  }

  async end(exchange: Exchange): Promise<void> {
    await this.#endStored(exchange);
    deleteCookie(exchange, this.#nameCookie(exchange));
  }

  /** The page that this browser was last turned away from. */
  takeDestination(exchange: Exchange): string {
    const name = this.#nameDestinationCookie(exchange);
    return toOwnPath(getCookie(exchange, name) && deleteCookie(exchange, name));
  }

  /** The owner's link is opened from a terminal, so only a cookie can tell it where they were going. */
  #rememberDestination(exchange: Exchange): void {
    const isPage =
      exchange.req.method === "GET" && (exchange.req.header("sec-fetch-dest") ?? "document") === "document";
    if (!isPage || !isPrivate(this.#exposure)) return;
    const options = { httpOnly: true, sameSite: "Lax", maxAge: DESTINATION_SECONDS } as const;
    setCookie(exchange, this.#nameDestinationCookie(exchange), findDestination(exchange), options);
  }

  async #endStored(exchange: Exchange): Promise<void> {
    const secret = getCookie(exchange, this.#nameCookie(exchange));
    if (secret) await this.#authenticator.grants.endBySecret(secret).catch(refuseUnchecked);
  }

  /** Browsers send one host's cookies to all its ports, but replicas behind one address listen on any ports. */
  #nameCookie({ env }: Exchange): string {
    return this.#exposure.publicUrl ? "throughline" : `throughline-${env.incoming.socket.localPort}`;
  }

  #nameDestinationCookie(exchange: Exchange): string {
    return `${this.#nameCookie(exchange)}-destination`;
  }
}
