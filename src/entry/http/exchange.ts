import type { HttpBindings } from "@hono/node-server";
import type { Context as HonoContext } from "hono";
import type { Context } from "../../app/context.ts";

/** What the log says of a request. Every value is ours or the owner's, never the sender's text. */
export interface Logged {
  caller?: string;
  rpc?: string | undefined;
  tool?: string | undefined;
}

export type Environment = {
  Bindings: HttpBindings;
  Variables: { logged: Logged; context: Context; isSignedIn: boolean };
};

/** One request and its response. */
export type Exchange = HonoContext<Environment>;

export const readBearerToken = (exchange: Exchange): string | undefined =>
  exchange.req.header("authorization")?.match(/^Bearer +(\S+) *$/i)?.[1];
