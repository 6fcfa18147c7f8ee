import * as v from "valibot";
import { readBody } from "../../../storage/log/body.ts";
import { derivedId } from "../../../storage/log/entry.ts";
import type { Reader } from "../../../storage/log/transaction.ts";
import type { Location, Project } from "../identity/profile.ts";

/** A clone has one once its user has run `share`. It is in the store, where no repository can set it. */
const Sharing = v.object({
  /** Every note up to this position of the project's stream has had its turn to be written. */
  position: v.number(),
  isOff: v.optional(v.boolean()),
  /** Why the notes after that position could not be. */
  failure: v.optional(v.string()),
});
export type Sharing = v.InferOutput<typeof Sharing>;

const nameCursor = ({ streamId }: Project, { checkout }: Location): string => derivedId("sharing", streamId, checkout);

export async function readSharing(
  { cursors }: Reader,
  project: Project,
  clone: Location,
): Promise<Sharing | undefined> {
  const stored = await cursors.find(nameCursor(project, clone));
  return stored ? readBody(Sharing, JSON.parse(stored)) : undefined;
}

export function saveSharing({ cursors }: Reader, project: Project, clone: Location, sharing: Sharing): void {
  cursors.save(nameCursor(project, clone), JSON.stringify(sharing));
}
