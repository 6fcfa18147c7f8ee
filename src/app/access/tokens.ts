import * as z from "zod";
import { readDirectory } from "../../features/projects/identity/directory.ts";
import { threadsOpenTo } from "../../features/threads/access.ts";
import { InputError } from "../../lib/errors.ts";
import type { Caller, Restriction } from "../../storage/log/caller.ts";
import type { Journal } from "../../storage/log/journal.ts";
import type { Catalogue } from "../../storage/log/transaction.ts";
import type { TokenRow } from "../../storage/state/tokens.ts";
import { MINUTE_MS } from "./request-counter.ts";
import { createBearerSecret, hashSecret } from "./secrets.ts";

export const USUAL_QUOTAS = { requests_per_minute: 6000, daily_tokens: 20_000_000 };

const Rights = z.object({
  read_only: z.boolean(),
  /** Absent for all of them, and for books. */
  projects: z.array(z.string()).optional(),
  requests_per_minute: z.number(),
  daily_tokens: z.number(),
});
export type Rights = z.infer<typeof Rights>;

/** A token's holder, with the rights that they have in this request. */
export interface Holder {
  name: string;
  account: string;
  rights: Rights;
}

export const parseRights = ({ rights }: Pick<TokenRow, "rights">): Rights => Rights.parse(JSON.parse(rights));

export async function createToken(journal: Journal, name: string, rights: Rights): Promise<string> {
  const token = createBearerSecret();
  const row = { name, hash: hashSecret(token), rights: JSON.stringify(rights), created: new Date().toISOString() };
  if (await journal.write(({ tokens }) => tokens.add(row))) return token;
  throw new InputError(`There is a token "${name}" already.`, {
    next: "Choose another name, or revoke that one first.",
  });
}

export async function listTokens(
  journal: Journal,
): Promise<(Rights & { name: string; created: string; last_used: string | null })[]> {
  return (await journal.read(({ tokens }) => tokens.all())).map(({ name, rights, created, minute }) => ({
    name,
    ...parseRights({ rights }),
    created,
    last_used: minute ? new Date(minute * MINUTE_MS).toISOString() : null,
  }));
}

const noToken = (name: string): InputError =>
  new InputError(`There is no token "${name}".`, { next: "See throughline token list." });

export async function revokeToken(journal: Journal, name: string): Promise<void> {
  if (!(await journal.write(({ tokens }) => tokens.remove(name)))) throw noToken(name);
  await journal.updateBackups();
}

/** A new secret for the same holder, who keeps their threads and jobs. */
export async function rotateToken(journal: Journal, name: string): Promise<string> {
  const token = createBearerSecret();
  if (!(await journal.write(({ tokens }) => tokens.rehash(name, hashSecret(token))))) throw noToken(name);
  await journal.updateBackups();
  return token;
}

function restrictTo(projects: string[], owner: string): Restriction {
  const known = new WeakMap<Catalogue, Set<string>>();
  return {
    projects,
    async streams(everything) {
      // Any change to a project's or a thread's catalogue makes this another object.
      const threads = await everything.catalogue("thread");
      let streams = known.get(threads);
      if (!streams) {
        const directory = await readDirectory(everything);
        const own = projects.flatMap((name) => directory.findByName(name)?.streamId ?? []);
        const listHubs = (streamId: string): string[] => {
          const project = directory.findByStream(streamId);
          return project ? directory.listAncestors(project).map((hub) => hub.streamId) : [];
        };
        streams = new Set([...own, ...threadsOpenTo(threads, owner, own, listHubs)]);
        known.set(threads, streams);
      }
      return streams;
    },
  };
}

export function toCaller({ name, account, rights: { read_only, projects, daily_tokens } }: Holder): Caller {
  return {
    name,
    account,
    canWrite: !read_only,
    isLocal: false,
    dailyTokens: daily_tokens,
    restriction: projects && restrictTo(projects, account),
  };
}
