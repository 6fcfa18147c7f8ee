import { takeTokens } from "../../../lib/text/tokens.ts";
import { createTermQuery } from "../../../search/query.ts";
import { search } from "../../../search/search.ts";
import { listQueryTerms } from "../../../search/terms.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Reader } from "../../../storage/log/transaction.ts";
import { isLive, type Note, parseNotes, selectNotePartitions } from "./notes.ts";

const CANDIDATES = 20;
const MAX_SIMILAR = 3;
/** A decision names its subject early. The rest is reasons, which touch on everything. */
const SUBJECT_TOKENS = 60;
const MIN_SHARED_PART = 0.4;
const ENOUGH_SHARED_TERMS = 4;

/** Words that any decision might use. */
const FILLER = `use using used decide decision choose chose chosen adopt switch move keep prefer go going instead now always
  never must shall everywhere every rather new longer stop start project`;
let fillerTerms: Set<string> | undefined;

function extractSubject(text: string): string[] {
  fillerTerms ??= new Set(listQueryTerms(FILLER));
  return listQueryTerms(takeTokens(text, SUBJECT_TOKENS).replace(/(?<=\S )(?:because|since|so)\b.*/is, "")).filter(
    (term) => !fillerTerms?.has(term),
  );
}

/** Current decisions on what seems to be the same subject. Only the agent can tell whether they still hold. */
export async function findSimilarDecisions(
  reader: Reader,
  stream: Stream,
  text: string,
  ownId: string,
): Promise<Note[]> {
  const partitions = selectNotePartitions(
    stream.partitions(),
    ({ kind, state }) => kind === "decision" && isLive(state),
  );
  const subject = extractSubject(text);
  const { hits } = await search(reader, [{ stream, partitions }], createTermQuery(subject), CANDIDATES);
  return parseNotes(hits.map(({ entry }) => entry))
    .filter(({ entry, note, gist, topic = "" }) => {
      const other = extractSubject(`${topic} ${gist ?? note}`);
      const shared = other.filter((term) => subject.includes(term)).length;
      const isClose =
        shared >= ENOUGH_SHARED_TERMS || shared / Math.min(subject.length, other.length) >= MIN_SHARED_PART;
      return entry.id !== ownId && isClose;
    })
    .slice(0, MAX_SIMILAR);
}
