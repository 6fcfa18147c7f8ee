import * as z from "zod";
import { Grants } from "../../app/access/grants.ts";
import { createToken, listTokens, revokeToken, rotateToken, USUAL_QUOTAS } from "../../app/access/tokens.ts";
import type { Context } from "../../app/context.ts";
import { readDirectory } from "../../features/projects/identity/directory.ts";
import { InputError } from "../../lib/errors.ts";
import { Count, limitedList, Name, readArguments } from "../../tool/arguments.ts";
import type { Options } from "./commands.ts";
import { print, printJson, table, warn } from "./terminal.ts";

const NewToken = z.object({
  name: Name,
  read_only: z.boolean().default(false),
  projects: limitedList(Name).optional(),
  requests_per_minute: Count.default(USUAL_QUOTAS.requests_per_minute),
  daily_tokens: z.int().min(0).default(USUAL_QUOTAS.daily_tokens),
});

export async function create({ journal }: Context, typed: string, options: Options): Promise<void> {
  const { name, ...rights } = readArguments(NewToken, { ...options, name: typed });
  // An unset shell variable must not give a token for everything.
  if (options.projects !== undefined && !rights.projects?.length)
    throw new InputError("--projects names no project.", { next: "List their ids, with commas between." });
  const directory = await journal.read(readDirectory);
  print(await createToken(journal, name, rights));
  for (const project of rights.projects?.filter((id) => !directory.findByName(id)) ?? [])
    warn(`There is no project "${project}" yet. This token may create it.`);
  if (process.stderr.isTTY) warn("Keep it now: it is not shown again.");
}

export async function list({ journal }: Context, options: Options): Promise<void> {
  const tokens = await listTokens(journal);
  if (options.json) return printJson({ tokens });
  const rows = tokens.map((token) => [
    token.name,
    token.read_only ? "read-only" : "read, write",
    token.projects?.join(", ") ?? "all",
    token.requests_per_minute,
    token.daily_tokens,
    token.last_used?.slice(0, 10) ?? "never",
  ]);
  const head = ["Name", "Access", "Projects", "Requests a minute", "Model tokens a day", "Last used"];
  print(rows.length > 0 ? table([head, ...rows]) : "There are no tokens.");
}

export async function revoke({ journal }: Context, name: string): Promise<void> {
  await revokeToken(journal, name.trim());
  print(`Revoked ${name}.`);
}

export async function rotate({ journal }: Context, name: string): Promise<void> {
  print(await rotateToken(journal, name.trim()));
}

export async function listConnections({ journal }: Context, options: Options): Promise<void> {
  const connections = await new Grants(journal).list();
  if (options.json) return printJson({ connections });
  const rows = connections.map(({ id, token, client, address, read_only, created }) => [
    id,
    token ?? "(sign-in link)",
    client ?? "(browser)",
    address ?? "",
    read_only ? "read-only" : "read, write",
    created.slice(0, 10),
  ]);
  const head = ["Id", "Token", "Client", "Address", "Access", "Since"];
  print(rows.length > 0 ? table([head, ...rows]) : "There are no connections.");
}

export async function disconnect({ journal }: Context, id: string): Promise<void> {
  if (!(await new Grants(journal).end(id.trim())))
    throw new InputError(`There is no connection "${id}".`, { next: "See throughline token connections." });
  print(`Disconnected ${id}.`);
}
