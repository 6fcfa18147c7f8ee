import { isLive, selectNotePartitions } from "../../features/projects/notes/notes.ts";
import type { Reading } from "../../features/projects/projects.ts";
import { threadStreamId } from "../../features/threads/entries.ts";
import { rarity } from "../../search/bm25.ts";
import { readQuery } from "../../search/query.ts";
import type { Hit } from "../../search/search.ts";
import type { StreamPartitions } from "../../storage/log/transaction.ts";
import { TURNS } from "../../storage/projections/projection.ts";
import { measureCoverage, openFamily, searchNotesFirst } from "../corpus.ts";

const MAX_CANDIDATES = 3;
const RECENT_CONVERSATIONS = 200;
const MAX_PROMPT_CHARS = 2000;
const NEEDED_SHARE = 0.4;

export interface Candidate {
  hit: Hit;
  /** The summed rarity of the prompt's terms that it holds. */
  coverage: number;
}

export interface Selection {
  /** Best first. If `isGiven`, all are to be given. Otherwise they are the nearest misses. */
  candidates: Candidate[];
  isGiven: boolean;
  /** The rarity of each of the prompt's terms that any entry holds. */
  weights: Map<string, number>;
  promptRarity: number;
  /** What a candidate must hold: a share of `promptRarity`, and so much outright. */
  needed: { share: number; outright: number };
  /** How many entries. */
  searched: number;
}

export interface Circumstances {
  /** Those that the conversation has touched, from the top of the repository, the latest last. */
  files: string[];
  /** Whether the conversation has been given this already. */
  isExcluded(hit: Hit): boolean;
}

async function openRecallable(reading: Reading): Promise<StreamPartitions[]> {
  const inHand = reading.conversation && threadStreamId(reading.conversation);
  return (await openFamily(reading, RECENT_CONVERSATIONS))
    .filter(({ stream }) => stream.id !== inHand)
    .map(({ stream, partitions }) => ({
      stream,
      partitions: [
        ...selectNotePartitions(partitions, ({ state }) => isLive(state)),
        ...partitions.filter(({ name }) => name === TURNS || name === "commit"),
      ],
    }));
}

/** What bears on a prompt enough to be handed over unasked. */
export async function selectForPrompt(
  reading: Reading,
  prompt: string,
  { files, isExcluded }: Circumstances,
): Promise<Selection> {
  const corpus = await openRecallable(reading);
  const query = readQuery(prompt.slice(0, MAX_PROMPT_CHARS), { files });
  const { hits, weights } = await searchNotesFirst(reading.reader, corpus, query, MAX_CANDIDATES);
  const searched = corpus.flatMap(({ partitions }) => partitions).reduce((sum, { documents }) => sum + documents, 0);
  const promptRarity = query.terms.reduce((sum, term) => sum + (weights.get(term) ?? rarity(searched, 1)), 0);
  const needed = { share: NEEDED_SHARE, outright: Math.log(searched + 1) };
  const fresh = hits.filter((hit) => !isExcluded(hit)).map((hit) => ({ hit, coverage: measureCoverage(hit, weights) }));
  const passing = fresh.filter(({ coverage }) => coverage >= Math.max(needed.share * promptRarity, needed.outright));
  const isGiven = passing.length > 0;
  return { candidates: isGiven ? passing : fresh, isGiven, weights, promptRarity, needed, searched };
}
