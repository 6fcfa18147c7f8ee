import { html, raw } from "hono/html";
import { type Choice, type Content, choices, type Html, link } from "./parts.ts";
import { SCRIPT } from "./script.ts";
import { STYLE } from "./style.ts";

export interface Page {
  title: string;
  body: Content;
  /** The pages that it lies under, from the top. */
  trail?: [label: string, address: string][];
  tabs?: Choice[];
  /** It is set like a book, with its title over the text. */
  isReading?: boolean;
}

export interface Chrome {
  parts: Choice[];
  query: string | undefined;
  isSignedIn: boolean;
}

function renderHeader({ parts, query, isSignedIn }: Chrome): Html {
  return html`${choices("Parts", "parts", parts)}
    <form role="search" action="/search"><input type="search" name="query" value="${query}" placeholder="Search everything" aria-label="Search everything" required></form>
    ${isSignedIn && html`<form method="post" action="/sign-out"><button>Sign out</button></form>`}`;
}

export function renderDocument({ title, body, trail, tabs, isReading }: Page, chrome?: Chrome): Html {
  const tab = tabs?.slice(1).find(({ isCurrent }) => isCurrent)?.label;
  const steps = trail?.map(([label, address]) => link(address, html`<bdi>${label}</bdi>`));
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${tab && html`${tab} · `}${title} · Throughline</title>
  <link rel="icon" href="data:,">
  <style>${raw(STYLE)}</style>
</head>
<body>
  <header><a class="skip" href="#main">Skip to the content</a><strong>Throughline</strong>${chrome && renderHeader(chrome)}</header>
  <main id="main" tabindex="-1" ${isReading && raw('class="reading"')}>
    ${steps && html`<nav class="trail" aria-label="Breadcrumbs">${steps}</nav>`}
    <h1 dir="auto">${title}</h1>${tabs && choices("Pages", "tabs", tabs)}${body}
  </main>
  <script>${raw(SCRIPT)}</script>
</body>
</html>`;
}
