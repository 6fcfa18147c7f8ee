import * as z from "zod";
import { isLoopback } from "../origins.ts";
import { GRANT_TYPES } from "./discovery.ts";

/*
 * Anyone may register, so a registration stores nothing: the client's id holds its name and addresses (RFC 7591, A.5.2).
 * The id needs no signature, since whoever could forge one could as well ask for it. It is checked at each use.
 */

const MAX_ID_LENGTH = 2000;
const MAX_NAME_LENGTH = 80;

/** The host goes into a content security policy, where other characters have meanings. */
function isUsableRedirect(address: string): boolean {
  const url = URL.parse(address);
  if (!url || url.username || url.password || !/^https?:\/\/[!"$-~]+$/.test(address)) return false;
  return isLoopback(url.hostname) || (url.protocol === "https:" && /^[\w.-]+$/.test(url.hostname));
}

/** Without the characters that could hide or reorder the text around it. */
const tidyName = (name: string | null | undefined): string =>
  [...(name ?? "").replace(/[\p{C}\s]+/gu, " ").trim()].slice(0, MAX_NAME_LENGTH).join("") || "Unnamed client";

const Registration = z.object({
  client_name: z.string().nullish().transform(tidyName),
  redirect_uris: z.array(z.string().refine(isUsableRedirect)).min(1),
});
export type Registration = z.infer<typeof Registration>;

type Registered = { status: 201 | 400; body: object };

const refuse = (error: string, error_description: string): Registered => ({
  status: 400,
  body: { error, error_description },
});

/** Every client is a public one, whatever it asks for: PKCE and rotation do what its secret would. */
export function registerClient(metadata: unknown): Registered {
  const { data, error } = Registration.safeParse(metadata);
  if (error?.issues.some(({ path }) => path[0] === "redirect_uris"))
    return refuse("invalid_redirect_uri", "redirect_uris must list https or loopback addresses, with no fragment.");
  if (!data) return refuse("invalid_client_metadata", "Send a JSON object with redirect_uris and a client_name.");
  const client_id = Buffer.from(JSON.stringify([data.client_name, ...data.redirect_uris])).toString("base64url");
  if (client_id.length > MAX_ID_LENGTH) return refuse("invalid_redirect_uri", "redirect_uris is too long.");
  const fixed = { token_endpoint_auth_method: "none", grant_types: GRANT_TYPES, response_types: ["code"] };
  return { status: 201, body: { client_id, ...data, ...fixed } };
}

export function findClient(id: string): Registration | undefined {
  if (id.length > MAX_ID_LENGTH) return undefined;
  try {
    const [client_name, ...redirect_uris] = JSON.parse(Buffer.from(id, "base64url").toString());
    return Registration.parse({ client_name, redirect_uris });
  } catch {
    return undefined;
  }
}

/** A program on the person's own machine listens on whichever port is free (RFC 8252, 7.3). */
export function isRegisteredRedirect({ redirect_uris }: Registration, address: string): boolean {
  const dropPort = (uri: string): string =>
    isLoopback(new URL(uri).hostname) ? uri.replace(/^(http:\/\/[^/?]+?):\d+(?=[/?]|$)/, "$1") : uri;
  return isUsableRedirect(address) && redirect_uris.map(dropPort).includes(dropPort(address));
}
