import { html } from "hono/html";
import type { Admission } from "../../../app/access/admissions.ts";
import { type Authenticator, HttpError, toHttpError } from "../../http/authenticator.ts";
import { type Exchange, readTextFields, type Visitor } from "../../http/exchange.ts";
import { type AuthorizationRequest, readAuthorizationRequest } from "../../http/oauth/protocol.ts";
import { isLoopback } from "../../http/origins.ts";
import { contentSecurityPolicy } from "../policy.ts";
import { type Page, renderDocument } from "../ui/document.ts";
import { type Html, link, quiet } from "../ui/parts.ts";
import type { Sessions } from "./sessions.ts";

const NO_AUTH =
  "This server runs with --no-auth, so there is nothing to approve: any program on this machine can use it. Set the app to connect without authentication.";

function describeToken({ name, rights }: Admission): Html {
  const reach = rights.projects ? `the projects ${rights.projects.join(", ")}` : "all projects, threads and books";
  return html`<p>You are signed in as <strong>${name}</strong>, who can ${rights.read_only ? "read" : "read and change"} ${reach}.</p>`;
}

function askForToken(visitor: Visitor | undefined): Html {
  const field = (isRequired: boolean): Html =>
    html`<p><label for="token">Token</label> <input id="token" name="token" type="password" autocomplete="current-password" ${isRequired && "required"}></p>`;
  if (visitor?.admission)
    return html`${describeToken(visitor.admission)}<details><summary>Approve as someone else</summary>${field(false)}</details>`;
  const reason = visitor
    ? "You are signed in by the server's own link, which cannot approve an app: an app always acts for a token."
    : "Sign in with a token to approve it.";
  return html`<p>${reason} To make one, run <code>throughline token create NAME</code>.</p>${field(true)}`;
}

function askForAccess(mayWrite: boolean, choice: string | undefined): Html {
  if (!mayWrite)
    return html`<input type="hidden" name="access" value="read"><p>It will be able to read, and to change nothing.</p>`;
  const option = (value: string, label: string): Html =>
    html`<p><label><input type="radio" name="access" value="${value}" ${value === (choice ?? "write") && "checked"}> ${label}</label></p>`;
  return html`<div role="radiogroup" aria-label="What it may do">
    ${option("write", "Read, write and ask models, as far as the token can")}${option("read", "Read only")}</div>`;
}

function consentPage(
  { client, asksToWrite }: AuthorizationRequest,
  visitor: Visitor | undefined,
  retry?: { problem: string; access: string | undefined },
): Page {
  const { host, hostname } = new URL(client.redirectUri);
  const place = isLoopback(hostname)
    ? html`a program on this computer, at <strong>${host}</strong>`
    : html`<strong>${host}</strong>`;
  return {
    title: "Connect an app",
    body: html`${retry && html`<p role="alert"><strong>${retry.problem}</strong></p>`}
    <p>An app that calls itself “<bdi>${client.name}</bdi>” asks to use this memory. Access will go to ${place}.</p>
    ${quiet(html`Its full address is <code>${client.redirectUri}</code>. An app can give itself any name, so allow it only if you know that address and have just asked it to connect.`)}
    <form method="post">
      ${askForToken(visitor)}
      ${askForAccess(asksToWrite && !visitor?.admission?.rights.read_only, retry?.access)}
      <p><button name="decision" value="allow">Allow</button> <button name="decision" value="deny" formnovalidate>Deny</button></p>
    </form>
    ${quiet(html`The app is never given the token. It counts against the token's quotas, and its access ends when the token is revoked or rotated. You can end it sooner under ${link("/connections", "Connections")}.`)}`,
  };
}

/** Shows an OAuth client's request to a person, and sends their answer back to it. */
export async function askForConsent(
  exchange: Exchange,
  authenticator: Authenticator,
  sessions: Sessions,
  issuer: string,
): Promise<Response> {
  if (!authenticator.needsToken) throw new HttpError(404, NO_AUTH);
  const request = await readAuthorizationRequest(exchange.req.query(), issuer);
  const target = new URL(request.client.redirectUri);
  // A policy cannot name an IPv6 address.
  const formTarget = target.hostname.startsWith("[") ? `${target.protocol}//*:${target.port || "*"}` : target.origin;
  exchange.header("content-security-policy", contentSecurityPolicy(formTarget));
  const found = await sessions.find(exchange);
  const visitor = found instanceof HttpError ? undefined : found;
  if (exchange.req.method !== "POST") return exchange.html(renderDocument(consentPage(request, visitor)));

  const answerClient = (outcome: Record<string, string>): Response => {
    for (const [name, value] of Object.entries({ ...outcome, state: request.state, iss: issuer }))
      if (value) target.searchParams.set(name, value);
    return exchange.redirect(target.href, 303);
  };
  const { decision, access, token = "" } = await readTextFields(exchange);
  if (decision !== "allow") return answerClient({ error: "access_denied" });
  try {
    const admission = (token.trim() ? await authenticator.admit(token.trim(), ["token"]) : visitor)?.admission;
    if (!admission) throw new HttpError(401, "A token is needed to approve an app.");
    exchange.var.logged.caller = admission.name;
    const isReadOnly = access !== "write" || !request.asksToWrite || admission.rights.read_only;
    return answerClient({ code: await authenticator.grants.approve(admission.tokenHash, request.client, isReadOnly) });
  } catch (error) {
    const { message, status, headers } = toHttpError(error);
    return exchange.html(renderDocument(consentPage(request, visitor, { problem: message, access })), status, headers);
  }
}
