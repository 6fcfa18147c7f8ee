import type { HttpBindings } from "@hono/node-server";
import type { Context as HonoContext } from "hono";
import type { Admission } from "../../app/access/admissions.ts";
import type { Context } from "../../app/context.ts";

/** What the log says of a request. Every value is ours or the owner's, never the sender's text. */
export interface Logged {
  caller?: string;
  rpc?: string | undefined;
  tool?: string | undefined;
}

/** Someone who has been let in. */
export interface Visitor {
  context: Context;
  /** Undefined for the owner, who comes by the sign-in link or under `--no-auth`. */
  admission?: Admission | undefined;
  /** The session or the client's grant by which they came. */
  grantId?: string | undefined;
}

export type Environment = {
  Bindings: HttpBindings;
  Variables: { logged: Logged; context: Context; visitor: Visitor; isSignedIn: boolean };
};

/** One request and its response. */
export type Exchange = HonoContext<Environment>;

export const readBearerToken = (exchange: Exchange): string | undefined =>
  exchange.req.header("authorization")?.match(/^Bearer +(\S+) *$/i)?.[1];

/** A form's fields, less any files. */
export async function readTextFields({ req }: Exchange): Promise<Record<string, string>> {
  const fields = Object.entries(await req.parseBody());
  return Object.fromEntries(fields.flatMap(([name, value]) => (typeof value === "string" ? [[name, value]] : [])));
}
