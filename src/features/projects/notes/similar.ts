import { isTypo } from "../../../lib/text/nearest.ts";
import { takeTokens } from "../../../lib/text/tokens.ts";
import { rarity } from "../../../search/bm25.ts";
import { createTermQuery } from "../../../search/query.ts";
import { search } from "../../../search/search.ts";
import { listQueryTerms } from "../../../search/terms.ts";
import type { Stream } from "../../../storage/log/stream.ts";
import type { Reader } from "../../../storage/log/transaction.ts";
import { isLive, type Note, type NoteBody, parseNotes, selectNotePartitions } from "./notes.ts";

const CANDIDATES = 20;
/** A decision names its subject early. The rest is reasons, which touch on everything. */
const SUBJECT_TOKENS = 60;
/** Two subjects in the same words share this part of the shorter one, or so many terms. */
const SAME_WORDS = { part: 0.4, terms: 4 };
/** Two subjects in other words share this part of the new one's summed rarity, and more than one term. */
const SAME_MATTER = { share: 0.23, terms: 2 };
/** Beside a likely rival, one that shares this much is named too. */
const RUNNER_UP_SHARE = 0.15;
/** Among two or three decisions every shared word would look common, so rarity is reckoned as if among more. */
const IMAGINED_DECISIONS = 10;

/** Words that any decision might use. */
const FILLER = `use using used decide decision choose chose chosen adopt switch move keep prefer go going instead now always
  never must shall everywhere every rather new longer stop start project`;
let fillerTerms: Set<string> | undefined;

type Subject = Pick<NoteBody, "note" | "gist" | "topic" | "keywords">;

export interface Rival {
  note: Note;
  stream: Stream;
  /** The new decision probably reverses it. Otherwise the two only have something in common. */
  isLikely: boolean;
}

function listTerms(text: string): string[] {
  fillerTerms ??= new Set(listQueryTerms(FILLER));
  return listQueryTerms(text).filter((term) => !fillerTerms?.has(term));
}

const listOwnTerms = ({ note, gist = note, topic = "" }: Subject): string[] =>
  listTerms(takeTokens(`${topic} ${gist}`.trim(), SUBJECT_TOKENS).replace(/(?<=\S )(?:because|since|so)\b.*/is, ""));

const listAllTerms = (subject: Subject): string[] => [
  ...new Set([...listOwnTerms(subject), ...listTerms(subject.keywords?.join("\n") ?? "")]),
];

/** As "storage" is to "storage engine", or to a slip of the keys. */
function areNearTopics(one = "", other = ""): boolean {
  const [shorter = [], longer = []] = [one, other].map(listQueryTerms).sort((a, b) => a.length - b.length);
  return shorter.length > 0 && (shorter.every((term) => longer.includes(term)) || isTypo(one, other));
}

function compare(subject: Subject, other: Note, rarities: Map<string, number>) {
  const shared = listAllTerms(other).filter((term) => rarities.has(term));
  const sum = (terms: Iterable<string>): number => [...terms].reduce((all, term) => all + (rarities.get(term) ?? 0), 0);
  const share = sum(shared) / sum(rarities.keys());
  const [own, theirs] = [listOwnTerms(subject), listOwnTerms(other)];
  const sameWords = theirs.filter((term) => own.includes(term)).length;
  const isLikely =
    (share >= SAME_MATTER.share && shared.length >= SAME_MATTER.terms) ||
    sameWords / Math.min(own.length, theirs.length) >= SAME_WORDS.part ||
    areNearTopics(subject.topic, other.topic);
  return { share, isLikely, isClose: isLikely || sameWords >= SAME_WORDS.terms };
}

/** Current decisions on what seems to be the same subject, nearest first. Only the agent can tell which still hold. */
export async function findSimilarDecisions(
  reader: Reader,
  streams: Stream[],
  subject: Subject,
  isWanted: (note: Note) => boolean = () => true,
): Promise<Rival[]> {
  const corpus = streams.map((stream) => ({
    stream,
    partitions: selectNotePartitions(stream.partitions(), ({ kind, state }) => kind === "decision" && isLive(state)),
  }));
  const terms = listAllTerms(subject);
  const partitions = corpus.flatMap((part) => part.partitions);
  if (partitions.length === 0 || terms.length === 0) return [];
  const { hits } = await search(reader, corpus, createTermQuery(terms), CANDIDATES);
  const counts = await reader.index.countDocuments(partitions, terms);
  const decisions = partitions.reduce((sum, { documents }) => sum + documents, IMAGINED_DECISIONS + 1);
  const rarities = new Map(terms.map((term) => [term, rarity(decisions, (counts.get(term) ?? 0) + 1)]));
  const compared = hits
    .flatMap(({ stream, entry }) =>
      parseNotes([entry])
        .filter(isWanted)
        .map((note) => ({ stream, note, ...compare(subject, note, rarities) })),
    )
    .sort((a, b) => Number(b.isLikely) - Number(a.isLikely) || b.share - a.share);
  const hasLikely = compared[0]?.isLikely && subject.keywords !== undefined;
  return compared.filter(({ isClose, share }) => isClose || (hasLikely && share >= RUNNER_UP_SHARE));
}
