import { html } from "hono/html";
import * as z from "zod";
import { forget, type Target } from "../../app/transfer/forget.ts";
import { InputError } from "../../lib/errors.ts";
import { Count, Name, readArguments } from "../../tool/arguments.ts";
import { toOwnPath } from "./access/sessions.ts";
import type { Page } from "./ui/document.ts";
import { form, row } from "./ui/forms.ts";
import { type Content, link, notice, quiet, url } from "./ui/parts.ts";
import type { Part, Visit } from "./visit.ts";

const isOwner = ({ context }: Visit): boolean => context.journal.caller.isOwner === true;

/** `next` is where to go once it is gone. */
export const eraseLink = (visit: Visit, target: Target, next: string, label: string): Content =>
  isOwner(visit) && link(url("/erase", { ...target, next }), label);

function readTarget(visit: Visit): Target {
  if (!isOwner(visit)) throw new InputError("Only the owner can erase, through the server's own sign-in link.");
  const { id, turn } = visit.query;
  return readArguments(z.object({ id: Name, turn: Count.optional() }), { id, turn });
}

async function confirmationPage(visit: Visit): Promise<Page> {
  const target = readTarget(visit);
  const next = toOwnPath(visit.query.next);
  let described = "";
  await forget(visit.context, target, async (description) => {
    described = description;
    return false;
  });
  const buttons = row(html`<button class="danger">Erase for good</button>`, link(next, "Keep it"));
  const body = html`${notice(html`This erases <bdi>${described}</bdi>, here and in the store's backups. It cannot be undone.`)}
    ${quiet("Exports, git's history and remotes may still hold the text.")}
    ${form(visit, "/erase", { ...target, next, described }, buttons)}`;
  return { title: "Erase for good?", body };
}

/** A turn's number, or an id, may have come to mean something else since the question was asked. */
async function erase(visit: Visit): Promise<string | Page> {
  const { described, next } = visit.query;
  const erased = await forget(visit.context, readTarget(visit), async (description) => description === described);
  if (!erased) throw new InputError("That has changed since you were asked, so nothing was erased.");
  const left = [...erased.missedBackups, ...erased.files.left];
  if (left.length === 0) return toOwnPath(next);
  const body = html`${notice(`These could not be changed, and may still hold the text: ${left.join(", ")}.`)}${link(toOwnPath(next), "Go on")}`;
  return { title: "Erased", body };
}

export const erasePart: Part = { pages: { "/erase": confirmationPage }, forms: { "/erase": erase } };
