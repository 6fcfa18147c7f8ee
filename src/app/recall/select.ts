import { COMMIT } from "../../features/projects/commits/entries.ts";
import { dropOverriddenHits } from "../../features/projects/context/gather.ts";
import {
  isLive,
  isLoadedBy,
  type NotePartition,
  parseNotes,
  selectNotePartitions,
  toState,
} from "../../features/projects/notes/notes.ts";
import { formerPartitions } from "../../features/projects/notes/searchable.ts";
import { followReplaced } from "../../features/projects/notes/successors.ts";
import type { Reading } from "../../features/projects/projects.ts";
import { threadStreamId } from "../../features/threads/entries.ts";
import { rarity } from "../../search/bm25.ts";
import { measurePassageCoverage } from "../../search/coverage.ts";
import type { CorpusPart } from "../../search/matches.ts";
import type { Hit } from "../../search/search.ts";
import { TURNS } from "../../storage/projections/projection.ts";
import { openFamily, searchNotesFirst, toMatched } from "../corpus.ts";
import { readSubject } from "./subject.ts";

const MAX_CANDIDATES = 3;
/** With room for those that the conversation has been given. */
const SEARCHED_HITS = 6;
const RECENT_CONVERSATIONS = 200;

/** When a match is good enough to be handed over unasked. It is in rarities, and so holds for a store of any size. */
const SILENCE = {
  /** It holds this share of the prompt's rarity, */
  share: 0.38,
  /** or as much as so many terms that no other entry has, however much more the prompt says. */
  uniqueTerms: 2.9,
  /** In any case it holds as much as a term that only so many entries have. */
  entriesWithTerm: 2,
  /** Beside one that passes, another needs only this share of that. */
  runnerUp: 0.7,
};

export interface Candidate {
  hit: Hit;
  /** The summed rarity of the prompt's terms that it holds in one passage. */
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
  /** Those that the conversation has touched, from the top of the repository, the latest first. */
  files: string[];
  /** Whether the conversation has been given this already. */
  isExcluded(hit: Hit): boolean;
}

async function openRecallable(reading: Reading): Promise<CorpusPart[]> {
  const inHand = reading.conversation && threadStreamId(reading.conversation);
  const family = (await openFamily(reading, RECENT_CONVERSATIONS)).filter(({ stream }) => stream.id !== inHand);
  return family.map(({ stream, partitions }) => {
    if (stream.type === "thread") return { stream, partitions: partitions.filter(({ name }) => name === TURNS) };
    const isNews = (partition: NotePartition): boolean =>
      isLive(partition.state) && !isLoadedBy(reading.host, stream, partition);
    const commits = partitions.filter(({ name }) => name === COMMIT);
    return {
      stream,
      partitions: [...selectNotePartitions(partitions, isNews), ...commits],
      former: formerPartitions(partitions),
    };
  });
}

async function followToLive(reading: Reading, former: Hit): Promise<Hit | undefined> {
  const hit = await followReplaced(reading, former);
  const [note] = parseNotes(hit ? [hit.entry] : []);
  const isLoaded = note?.source?.hosts?.some((host) => host === reading.host);
  return note && isLive(toState(note.status)) && !isLoaded ? hit : undefined;
}

function chooseGiven(candidates: Candidate[], enough: number): Candidate[] {
  if (!candidates.some(({ coverage }) => coverage >= enough)) return [];
  return candidates.filter(({ coverage }) => coverage >= SILENCE.runnerUp * enough);
}

/** What bears on a prompt enough to be handed over unasked. */
export async function selectForPrompt(
  reading: Reading,
  prompt: string,
  { files, isExcluded }: Circumstances,
): Promise<Selection> {
  const query = readSubject(prompt, files);
  const corpus = await openRecallable(reading);
  const searched = corpus.flatMap(({ partitions }) => partitions).reduce((sum, { documents }) => sum + documents, 0);
  const follow = (former: Hit): Promise<Hit | undefined> => followToLive(reading, former);
  const { hits, rarities: weights } =
    query.terms.length > 0
      ? await searchNotesFirst(reading.reader, { corpus, query, limit: SEARCHED_HITS, follow })
      : { hits: [], rarities: new Map<string, number>() };

  const entries = Math.max(1, searched);
  // A term that nothing holds counts against every match: it is what the prompt says and the store does not.
  const unique = rarity(entries, 1);
  const promptRarity = query.terms.reduce((sum, term) => sum + (weights.get(term) ?? unique), 0);
  const needed = {
    share: Math.min(SILENCE.share, (SILENCE.uniqueTerms * unique) / promptRarity),
    outright: rarity(entries, Math.min(entries, SILENCE.entriesWithTerm)),
  };
  const fresh: Candidate[] = [];
  let best = 0;
  for (const hit of await dropOverriddenHits(reading, hits)) {
    if (fresh.length === MAX_CANDIDATES) break;
    const coverage = measurePassageCoverage(toMatched(hit), weights);
    best = Math.max(best, coverage);
    if (!isExcluded(hit)) fresh.push({ hit, coverage });
  }
  // One shared word is no answer where another entry shares more, even one that has been given.
  const telling = fresh.filter(({ coverage }) => coverage > unique || coverage === best);
  const given = chooseGiven(telling, Math.max(needed.share * promptRarity, needed.outright));
  const isGiven = given.length > 0;
  return { candidates: isGiven ? given : fresh, isGiven, weights, promptRarity, needed, searched };
}
