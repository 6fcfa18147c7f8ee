import { html } from "hono/html";
import type { Connection, Grants } from "../../../app/access/grants.ts";
import type { Visitor } from "../../http/exchange.ts";
import type { Page } from "../ui/document.ts";
import { hidden } from "../ui/forms.ts";
import { card, cards, day, type Html, link, meta, quiet, tag } from "../ui/parts.ts";

/** The owner has no token, and sees those of every token. */
const listVisible = (grants: Grants, { admission }: Visitor): Promise<Connection[]> =>
  grants.list(admission?.tokenHash);

function renderConnection(connection: Connection, { grantId }: Visitor): Html {
  const { id, token, client, address, read_only, created } = connection;
  const name = client ?? (id === grantId ? "This browser" : "Another browser");
  return card(
    html`<strong><bdi>${name}</bdi></strong> ${address}`,
    meta(
      token === null ? "By the sign-in link" : `Token ${token}`,
      html`<span>Since ${day(created)}</span>`,
      tag(read_only && "read-only"),
      html`<form method="post" action="/connections">${hidden({ id })}<button>${client ? "Disconnect" : "End session"}</button></form>`,
    ),
  );
}

export async function connectionsPage(grants: Grants, visitor: Visitor): Promise<Page> {
  const connections = await listVisible(grants, visitor);
  const render = (areApps: boolean): Html[] =>
    connections.filter(({ client }) => (client !== null) === areApps).map((one) => renderConnection(one, visitor));
  const whose = visitor.admission ? `with the token ${visitor.admission.name}` : "with any token";
  return {
    title: "Connections",
    body: html`${quiet(`Apps that were approved, and browsers that signed in, ${whose}. A program that holds a token itself is not listed: to end its access, rotate or revoke the token.`)}
    <h2>Apps</h2>${cards(render(true), "No app is connected.")}
    <h2>Browsers</h2>${cards(render(false), "No browser is signed in.")}
    <p>${link("/", "Back to the start")}</p>`,
  };
}

/** Another token's connection is passed over, like one that has ended already. */
export async function disconnect(grants: Grants, visitor: Visitor, id: string | undefined): Promise<void> {
  const connection = (await listVisible(grants, visitor)).find((visible) => visible.id === id);
  if (connection) await grants.end(connection.id);
}
