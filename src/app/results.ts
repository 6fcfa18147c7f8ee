import * as z from "zod";
import { TOOLSETS } from "../config/config.ts";
import { ProjectMatch } from "../features/projects/results.ts";
import { ThreadMatch } from "../features/threads/results.ts";
import { DailyUsage, ModelStatus } from "../models/results.ts";
import type { RemoteStatus } from "../sync/sync.ts";
import {
  boolean,
  either,
  type Fields,
  fields,
  flag,
  list,
  number,
  Paged,
  result,
  text,
  texts,
} from "../tool/results.ts";

const Passage = result(() => ({
  id: text("The id of the note or message."),
  at: text("When it was written, in ISO 8601."),
  shortened: flag("`text` is only a part."),
  by_meaning: flag("It holds no word of the query, and was found by its meaning alone. It may be beside the point."),
}));

const SearchHit = either(
  result(() => ({ ...fields(Passage), ...fields(ProjectMatch) })),
  result(() => ({ ...fields(Passage), ...fields(ThreadMatch) })),
);
export type SearchHit = z.output<typeof SearchHit>;

export const SearchPage = result(() => ({
  hits: list(SearchHit, "The matches, best first. Each is from a project or from a thread."),
  omitted: number("How many matches come after this page."),
  next_cursor: fields(Paged).next_cursor,
}));
export type SearchPage = z.output<typeof SearchPage>;

const StoreStatus = result(() => ({
  kind: text("`sqlite` or `postgresql`.").optional(),
  path: text("The SQLite file. Local callers only.").optional(),
  sqlite: text("SQLite's version. Local callers only.").optional(),
  database: text("The PostgreSQL database's name. Local callers only.").optional(),
  postgresql: text("PostgreSQL's version. Local callers only.").optional(),
  bytes: number("Its size on disk. Local callers only.").optional(),
  format: number("The version of its stored format.").optional(),
  projects: number("How many projects the caller can see.").optional(),
  threads: number("How many threads the caller can see.").optional(),
  error: text("Why the store cannot be read. The other fields are then left out.").optional(),
}));
export type StoreStatus = z.output<typeof StoreStatus>;

const Remote = result(
  () =>
    ({
      name: text("The kind of remote, such as `github`."),
      destination: text("Where it keeps its copy.").optional(),
      pending: number("How many entries are still to be sent, or null if it is not set up properly.").nullable(),
      last_error: text("Why the last exchange failed, or null.").nullable(),
      problems: texts("What the remote holds that could not be read.").optional(),
    }) satisfies Fields<RemoteStatus>,
);

const TokenHolder = result(() => ({
  name: text("The access token's name."),
  read_only: boolean("Whether the token is barred from writing and from calling models."),
  projects: texts("The projects that the token is limited to, if it is limited.").optional(),
}));

export const Environment = result(() => ({
  ok: boolean("Whether the store can be read, its disk has room, and no remote is failing."),
  problems: texts("What is wrong, and what to do about it.").optional(),
  warnings: texts("Lines of the settings file that probably do not do what was meant. Local callers only.").optional(),
  version: text("Throughline's version."),
  node: text("Node's version."),
  home: text("The data folder. Local callers only.").optional(),
  dotenv: text("The settings file that was read, or null. Local callers only.").nullish(),
  working_folder: text("The folder whose project is meant when a call names none. Local callers only.").optional(),
  caller: TokenHolder.optional().describe("Who is asking, for a caller with an access token."),
  store: StoreStatus.describe("The database."),
  toolsets: list(z.enum(TOOLSETS), "The toolsets that this caller is served."),
  books_folder: text("Where new books are made. Left out for a token that is limited to some projects.").optional(),
  models: list(ModelStatus, "The configured models, in the order in which they are tried."),
  remotes: list(Remote, "The remotes that the store is synced with."),
  usage: DailyUsage.nullable().describe("Today's use of models, or null if the store cannot be read."),
}));
export type Environment = z.output<typeof Environment>;
