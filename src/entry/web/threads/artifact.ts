import { html } from "hono/html";
import { getArtifact } from "../../../features/threads/artifacts/tools.ts";
import { MAX_ANSWER_TOKENS } from "../../../tool/limits.ts";
import type { Page } from "../ui/document.ts";
import { markdown } from "../ui/markdown.ts";
import { card, cards, choices, meta, tag } from "../ui/parts.ts";
import { readPages, type Visit } from "../visit.ts";
import { artifactUrl, threadUrl } from "./addresses.ts";

const NEAR_VERSIONS = 10;

export async function artifactPage(visit: Visit): Promise<Page> {
  const { thread_id = "", ...named } = visit.query;
  const pages = await readPages(visit, getArtifact, {
    thread_id,
    filename: named.filename,
    version: named.version,
    max_tokens: MAX_ANSWER_TOKENS,
  });
  const [{ title, filename, kind, model, version, versions }] = pages;
  const content = pages.map((page) => page.content).join("");
  const links = Array.from({ length: versions }, (_, index) => index + 1)
    .filter((number) => number === 1 || number === versions || Math.abs(number - version) <= NEAR_VERSIONS)
    .map((number) => ({
      label: `Version ${number}`,
      address: artifactUrl(thread_id, filename, number),
      isCurrent: number === version,
    }));
  const isProse = filename.endsWith(".md") && kind !== "code";
  const body = [
    meta(tag(kind), filename, model && `by ${model}`),
    choices("Versions", "chips", links),
    cards([card(isProse ? markdown(content) : html`<pre>${content}</pre>`)]),
  ];
  return {
    title,
    trail: [
      ["Threads", "/threads"],
      [thread_id, threadUrl(thread_id)],
    ],
    body,
  };
}
