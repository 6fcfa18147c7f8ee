import OAuth2Server from "@node-oauth/oauth2-server";
import { type ApprovedClient, type Grants, LIFETIME_SECONDS, type Redeemable } from "../../../app/access/grants.ts";
import { HttpError } from "../authenticator.ts";
import { findClient, isRegisteredRedirect } from "./clients.ts";
import { GRANT_TYPES, isOwnResource, SCOPES } from "./discovery.ts";

type Fields = Record<string, string>;

/** A request for approval that the library has found to be in order. */
export interface AuthorizationRequest {
  client: ApprovedClient;
  state: string | undefined;
  asksToWrite: boolean;
}

export interface TokenAnswer {
  status: 200 | 400 | 401;
  body: object;
  headers?: Fields | undefined;
}

async function getClient(id: string): Promise<OAuth2Server.Client | undefined> {
  const registration = findClient(id);
  return registration && { id, grants: GRANT_TYPES, redirectUris: registration.redirect_uris };
}

/** The library wraps whatever its model throws. That is this server's failure, and not the client's. */
function toClientError(error: unknown): OAuth2Server.OAuthError {
  if (error instanceof OAuth2Server.OAuthError && error.code < 500) return error;
  throw (error instanceof OAuth2Server.OAuthError && error.inner) || error;
}

/** The library's types ask for every method of a model, although each request calls only some. */
function createServer(
  model: Partial<OAuth2Server.AuthorizationCodeModel & OAuth2Server.RefreshTokenModel>,
): OAuth2Server {
  const none = async (): Promise<undefined> => undefined;
  return new OAuth2Server({
    model: { getClient, saveToken: none, getAccessToken: none, ...model },
    requirePKCE: true,
    allowEmptyState: true,
    requireClientAuthentication: { authorization_code: false, refresh_token: false },
  });
}

/** A fault is told to the person. Redirecting with it would let anyone use this site to send people elsewhere. */
function refuseRequest(reason: string): never {
  throw new HttpError(400, `The app's request cannot be approved. Try connecting again from the app. (${reason})`);
}

/** Stores nothing: a code is made only when a person approves. */
export async function readAuthorizationRequest(query: Fields, issuer: string): Promise<AuthorizationRequest> {
  const { client_id: id = "", code_challenge: challenge = "", state, scope = "" } = query;
  const registration = findClient(id) ?? refuseRequest("Its client_id is not known here.");
  const server = createServer({
    validateRedirectUri: async (address) => isRegisteredRedirect(registration, address),
    saveAuthorizationCode: async (code, client, user) => ({ ...code, client, user }),
  });
  const { redirectUri } = await server
    .authorize(new OAuth2Server.Request({ method: "GET", headers: {}, query }), new OAuth2Server.Response(), {
      authenticateHandler: { handle: () => ({}) },
    })
    .catch((error: unknown) => refuseRequest(toClientError(error).message));
  if (query.code_challenge_method !== "S256" || !/^[\w-]{43}$/.test(challenge))
    refuseRequest("Its code_challenge must be made with S256.");
  if (!isOwnResource(query.resource, issuer)) refuseRequest(`It is for another resource than ${issuer}/mcp.`);
  const scopes = scope.split(" ");
  return {
    client: { id, name: registration.client_name, redirectUri, challenge },
    state,
    asksToWrite: scopes.includes("write") || !scopes.includes("read"),
  };
}

/** Serves one request to the token endpoint. */
function createTokenServer(grants: Grants): OAuth2Server {
  let redeemed: Redeemable | undefined;
  return createServer({
    async getAuthorizationCode(authorizationCode) {
      redeemed = await grants.findRedeemable("code", authorizationCode);
      if (!redeemed) return undefined;
      const { id, redirectUri, challenge } = redeemed.client;
      const pkce = { codeChallenge: challenge, codeChallengeMethod: "S256" };
      const expiresAt = new Date(redeemed.grant.expires);
      return { authorizationCode, expiresAt, redirectUri, ...pkce, client: { id, grants: GRANT_TYPES }, user: {} };
    },
    revokeAuthorizationCode: async () => redeemed !== undefined && grants.spendCode(redeemed),
    async getRefreshToken(refreshToken) {
      redeemed = await grants.findRedeemable("refresh", refreshToken);
      return redeemed && { refreshToken, client: { id: redeemed.client.id, grants: GRANT_TYPES }, user: {} };
    },
    // It is spent in the write that stores its successor.
    revokeToken: async () => true,
    async saveToken(_proposed, client, user) {
      const issued = redeemed && (await grants.issueTokens(redeemed));
      if (!issued) throw new OAuth2Server.InvalidGrantError("Invalid grant: it has ended, or has just been used");
      return {
        accessToken: issued.access,
        accessTokenExpiresAt: new Date(Date.now() + LIFETIME_SECONDS.access * 1000),
        refreshToken: issued.refresh,
        scope: redeemed?.grant.read_only ? ["read"] : SCOPES,
        client,
        user,
      };
    },
  });
}

/** A grant keeps the scope that the person gave it, so one that the client asks for here is passed over. */
export async function answerTokenRequest(
  grants: Grants,
  { headers, fields: { scope: _, ...body } }: { headers: Fields; fields: Fields },
  issuer: string,
): Promise<TokenAnswer> {
  if (!isOwnResource(body.resource, issuer))
    return { status: 400, body: { error: "invalid_target", error_description: `The resource is ${issuer}/mcp.` } };
  const response = new OAuth2Server.Response();
  try {
    await createTokenServer(grants).token(
      new OAuth2Server.Request({ method: "POST", headers, query: {}, body }),
      response,
    );
    return { status: 200, body: response.body };
  } catch (error) {
    const { code, name, message } = toClientError(error);
    return {
      status: code === 401 ? 401 : 400,
      body: { error: name, error_description: message },
      headers: response.headers,
    };
  }
}
