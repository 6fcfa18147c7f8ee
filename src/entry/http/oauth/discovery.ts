import { HttpError } from "../authenticator.ts";
import { type Exchange, readBearerToken } from "../exchange.ts";
import type { Exposure } from "../origins.ts";

export const SCOPES = ["read", "write"];
export const GRANT_TYPES = ["authorization_code", "refresh_token"];

export const PATHS = {
  resourceMetadata: "/.well-known/oauth-protected-resource",
  serverMetadata: "/.well-known/oauth-authorization-server",
  authorize: "/oauth/authorize",
  register: "/oauth/register",
  token: "/oauth/token",
  revoke: "/oauth/revoke",
};

/** The server's address as its clients know it. Forwarded headers are not believed: anyone can send them. */
export const findIssuer = ({ req }: Exchange, { publicUrl }: Exposure): string =>
  (publicUrl ?? new URL(req.url)).origin;

/** Clients name the resource with or without its path. One that names none means this one. */
export const isOwnResource = (resource: string | undefined, issuer: string): boolean =>
  !resource || [issuer, `${issuer}/mcp`].includes(URL.parse(resource)?.href.replace(/\/$/, "") ?? "");

/** RFC 9728. */
export const describeResource = (issuer: string): object => ({
  resource: `${issuer}/mcp`,
  resource_name: "Throughline",
  authorization_servers: [issuer],
  scopes_supported: SCOPES,
  bearer_methods_supported: ["header"],
});

/** RFC 8414. */
export const describeServer = (issuer: string): object => ({
  issuer,
  authorization_endpoint: issuer + PATHS.authorize,
  token_endpoint: issuer + PATHS.token,
  registration_endpoint: issuer + PATHS.register,
  revocation_endpoint: issuer + PATHS.revoke,
  scopes_supported: SCOPES,
  response_types_supported: ["code"],
  response_modes_supported: ["query"],
  grant_types_supported: GRANT_TYPES,
  code_challenge_methods_supported: ["S256"],
  token_endpoint_auth_methods_supported: ["none"],
  revocation_endpoint_auth_methods_supported: ["none"],
  authorization_response_iss_parameter_supported: true,
});

/** Makes a 401 tell the client where OAuth begins. Any other error stays as it is. */
export function addChallenge(error: unknown, exchange: Exchange, exposure: Exposure): unknown {
  if (!(error instanceof HttpError) || error.status !== 401) return error;
  const challenge = [
    'Bearer realm="throughline"',
    ...(readBearerToken(exchange) ? ['error="invalid_token"'] : []),
    `resource_metadata="${findIssuer(exchange, exposure)}${PATHS.resourceMetadata}/mcp"`,
    `scope="${SCOPES.join(" ")}"`,
  ];
  return new HttpError(401, error.message, { "www-authenticate": challenge.join(", ") });
}
