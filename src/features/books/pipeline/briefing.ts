import { countTokens, shorten } from "../../../lib/text/tokens.ts";
import { countWords, lastWords } from "../../../lib/text/words.ts";
import { listQueryTerms, tokenize } from "../../../search/terms.ts";
import { knownBy } from "../bible/disclosures.ts";
import { findMentioned, findReveal, isRevealed, listEntries, listNames, mentionFinder } from "../bible/entries.ts";
import { citeChapter, type EstablishedFact, factsAfter, factsInForce } from "../bible/facts.ts";
import { askWhoKnows } from "../bible/knowledge.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, type Prose, wordsIn } from "../folder/chapter.ts";
import type { BibleEntry, Phase } from "../folder/formats.ts";
import type { Library } from "../library.ts";
import { listDismissals } from "../revision/dismissals.ts";
import { readKept } from "../revision/kept.ts";
import { listDrafts, listPassages } from "../search/meaning.ts";
import type { Similarities } from "../search/passages.ts";
import { buildIndex, type Passage, type Source, searchPassages } from "../search/passages.ts";
import { type Part, tagged } from "./dossier.ts";

const RECALLED_TOKENS = 4000;
const RANKED_PASSAGES = 12;
const MAX_RETURNING = 8;
const MAX_DECLINED = 20;

/** In a file of the bible, what follows this is only a readable copy. */
export const COPY_NOTICE = "<!-- What follows is a copy of";

export const splitParagraphs = (text: string): string[] =>
  text.split(/\n\s*\n/).filter((paragraph) => paragraph.trim());

export function formatHeading({ name, plan }: Chapter): string {
  return !plan.numbered || plan.title === name ? plan.title : `${name}: ${plan.title}`;
}

export function plannedBrief(chapter: Chapter): string {
  const { synopsis, pov, target_words, time, plant = [] } = chapter.plan;
  return [
    `# ${formatHeading(chapter)}`,
    synopsis,
    pov && `Point of view: ${pov}`,
    time && `Time: ${time}`,
    plant.length > 0 &&
      `Plant these in passing, without explaining them:\n${plant.map((setUp) => `- ${setUp}`).join("\n")}`,
    target_words && `Length: about ${target_words} words`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Once the author has edited the brief's file, that is the brief. */
export function readBrief({ folder }: Book, chapter: Chapter): string {
  return (
    (folder.isGenerated(chapter.briefPath) ? undefined : folder.read(chapter.briefPath)?.trim()) ||
    plannedBrief(chapter)
  );
}

export function bookLine({ manifest: { title, author, language } }: Book): string {
  return `Book: ${title}${author ? `, by ${author}` : ""}. Language: ${language ?? "that of the book's own material"}.`;
}

export function entryLine({ name, aliases, description, voice, kind }: BibleEntry): string {
  const labels = [kind !== "character" && kind, aliases.length > 0 && `also ${aliases.join(", ")}`].filter(Boolean);
  return `${name}${labels.length > 0 ? ` (${labels.join("; ")})` : ""}${description ? `: ${description}` : ""}${voice ? `\nVoice: ${voice}` : ""}`;
}

/** With its secret only from the chapter in which that comes out. */
export function entryLineIn(book: Book, chapter: Chapter, entry: BibleEntry): string {
  const isOut = entry.secret && isRevealed(book, entry, chapter);
  const label = findReveal(book, entry) === chapter ? "Comes out in this chapter" : "Has come out";
  return `${entryLine(entry)}${isOut ? `\n${label}: ${entry.secret}` : ""}`;
}

/** The id is for a model that may replace the fact. */
export function factLine(established: EstablishedFact, hasId = false): string {
  const { id, fact, secret, status } = established.fact;
  const labels = [
    secret && "SECRET: do not reveal",
    status === "open" && "set-up, not yet paid off",
    hasId && `id ${id}`,
  ];
  return `${fact} (${[citeChapter(established), ...labels.filter(Boolean)].join("; ")})`;
}

/** A sequel's world adds to that of the books before it. Its style sheet takes the place of theirs. */
export function readPhase(book: Book, phase: Phase): string {
  const texts = [...(phase === "world" || phase === "style" ? book.earlier : []), book]
    .map((each) => each.bible(phase))
    .filter(Boolean);
  return (phase === "style" ? texts.slice(-1) : texts).join("\n\n");
}

export function biblePart(book: Book, phase: Phase): Part {
  return { tag: phase, items: splitParagraphs(readPhase(book, phase).split(COPY_NOTICE)[0] ?? ""), group: "reference" };
}

/** The synopses of the earlier books and of the chapters before one, latest first. */
export function storySoFar(book: Book, count: number): Part {
  const items = listDrafts(book, count).flatMap((source) =>
    source.chapter.plan.synopsis ? `${citeHeading(source)}. ${source.chapter.plan.synopsis}` : [],
  );
  return { tag: "story_so_far", items: items.reverse(), group: "reference", isTail: true };
}

const citeHeading = ({ from, chapter }: Source): string =>
  `${from ? `${from.manifest.title}, ` : ""}${formatHeading(chapter)}`;

/** What is so, but must not show in the thoughts or words of the one who tells the chapter. */
function listUnknownToPov(book: Book, chapter: Chapter): string[] {
  const { pov } = chapter.plan;
  if (!pov) return [];
  const { index } = chapter.numbering;
  const [atStart, atEnd] = [askWhoKnows(book, pov, index), askWhoKnows(book, pov, index + 1)];
  return factsInForce(book, chapter)
    .filter(({ fact }) => atStart(fact) === false)
    .map(({ fact }) => `${pov} ${atEnd(fact) ? "learns only in this chapter" : "does not know yet"}: ${fact.fact}`)
    .reverse();
}

/** The end of the story so far, within both limits, latest first. */
function recentProse(earlier: Source[], { priorWords, priorCount }: Library): (Source & Passage)[] {
  const recent: (Source & Passage)[] = [];
  let words = priorWords;
  for (const source of earlier.toReversed().slice(0, priorCount)) {
    if (words <= 0) break;
    const text = wordsIn(source.prose) <= words ? source.prose.text : lastWords(source.prose.text, words);
    recent.push({ ...source, text, start: source.prose.text.length - text.length });
    words -= text === source.prose.text ? wordsIn(source.prose) : countWords(text);
  }
  return recent;
}

/** The first and the last passage that mention a character. */
function appearances(earlier: Source[], names: string[]): (Source & Passage)[] {
  const find = mentionFinder(names);
  const isIn = ({ text }: { text: string }): boolean => find(text) >= 0;
  return (["findLast", "find"] as const).flatMap((direction) => {
    const source = earlier[direction](({ prose }) => isIn(prose));
    const passage = source && buildIndex(source.prose).passages[direction](isIn);
    return source && passage ? { ...source, ...passage } : [];
  });
}

/** Facts that bear on a subject come first, then secrets and set-ups, then the latest. */
export function rankFacts(
  facts: EstablishedFact[],
  subject: string,
  hasIds = false,
): { line: string; score: number }[] {
  const wanted = new Set(listQueryTerms(subject));
  const bearing = ({ fact }: EstablishedFact): number =>
    tokenize(`${fact.fact} ${fact.about.join(" ")}`).filter((term) => wanted.has(term)).length +
    Number(fact.secret === true || fact.status === "open") / 2;
  const scored = facts
    .toReversed()
    .map((established) => ({ line: factLine(established, hasIds), score: bearing(established) }));
  return scored.sort((a, b) => b.score - a.score);
}

/** Of those that hold by the end of a chapter, only the ones that share a word with a subject. */
export function factsBearingOn(book: Book, chapter: Chapter, subject: string): string[] {
  const facts = factsAfter(book, chapter);
  return rankFacts(facts, subject).flatMap(({ line, score }) => (score >= 1 ? line : []));
}

/** What the author has laid down about a chapter's text, for its writer and its reviewers. */
export function describeRulings(book: Book, chapter: Chapter, whole?: Prose): string {
  const rejected = book.suggestions.filter(
    ({ status, chapter_id, before, after }) =>
      status === "rejected" &&
      after !== undefined &&
      chapter_id === chapter.plan.id &&
      chapter.draft.text.includes(before),
  );
  const declined = [
    ...listDismissals(chapter).flatMap(({ quote, problem, reviewer }) =>
      reviewer ? `${quote ? `"${quote}": ` : ""}${problem}` : [],
    ),
    ...rejected.map(({ before, after }) => `Changing "${shorten(before, 40)}" to "${shorten(after ?? "", 40)}"`),
  ];
  const kept = readKept(book, chapter, whole);
  const lines = declined.slice(-MAX_DECLINED).map((line) => `- ${line}`);
  return (
    tagged("keep_word_for_word", kept.join("\n\n")) +
    tagged("declined_by_author", lines.length > 0 ? `Do not raise or make these again.\n${lines.join("\n")}` : "")
  );
}

function listEarlier(book: Book, chapter: Chapter): Source[] {
  return listDrafts(book, chapter.numbering.index).flatMap((source) => {
    const { approved } = source.chapter;
    return approved ? { ...source, prose: approved } : [];
  });
}

/** What a chapter is to be about, and the earlier passages that may be close to that in meaning. */
export function describeRecall(book: Book, chapter: Chapter): { query: string; passages: string[] } {
  const query = chapter.plan.synopsis || readBrief(book, chapter);
  return { query, passages: listPassages(listEarlier(book, chapter)) };
}

/** What a chapter's writer or reviewer should know. Nothing here comes from a later chapter, not even its synopsis. */
export function gatherBackground(
  book: Book,
  chapter: Chapter,
  library: Library,
  draft: string,
  { similarities, hasIds }: { similarities?: Similarities | undefined; hasIds?: boolean },
): (sureTokens: number) => Part[] {
  const earlier = listEarlier(book, chapter);
  const brief = [readBrief(book, chapter), ...book.openNotes(chapter).map(({ notes }) => notes)].join("\n");
  const byName = (entries: BibleEntry[]): BibleEntry[] => [
    ...new Map(entries.map((entry) => [entry.name, entry])).values(),
  ];
  const cast = knownBy(book, chapter, byName([...findMentioned(book, brief), ...findMentioned(book, draft)]));
  const castNames = cast.slice(0, MAX_RETURNING).map((character) => listNames(book, character));
  const recent = recentProse(earlier, library);

  const query = [
    chapter.plan.synopsis || !draft
      ? brief.replace(/^# Chapter \d+|^(?:Point of view|(?:Length: about|Time: |Plant these).*)/gm, "")
      : namesIn(draft),
    ...castNames.flat(),
  ].join(" ");
  const ranked = searchPassages(earlier, query, 4 * RANKED_PASSAGES, similarities).found;
  const returning = castNames.flatMap((names) => appearances(earlier, names));
  const fixed: Part[] = [
    ...(["premise", "world", "style"] as const).map((phase) => biblePart(book, phase)),
    {
      tag: "characters",
      items: [
        ...byName([...cast, ...knownBy(book, chapter, listEntries(book))]).map((entry) =>
          entryLineIn(book, chapter, entry),
        ),
        ...biblePart(book, "characters").items,
      ],
      group: "reference",
    },
    storySoFar(book, chapter.numbering.index),
    { tag: "unknown_to_point_of_view", items: listUnknownToPov(book, chapter), group: "reference" },
    {
      tag: "established_facts",
      items: rankFacts(factsInForce(book, chapter), `${query} ${draft}`, hasIds).map(({ line }) => line),
      group: "reference",
    },
  ];
  const tail = recent.flatMap((source) =>
    [`## ${citeHeading(source)}${source.start > 0 ? " (its end)" : ""}`, ...splitParagraphs(source.text)].reverse(),
  );

  // Which passages the recent prose makes needless depends on how much of it there is room for.
  return (sureTokens) => {
    let tokens = sureTokens;
    const shownFrom = new Map(
      recent.map(({ chapter: from, prose, text }) => {
        const share = Math.max(0, Math.min(1, tokens / countTokens(text)));
        tokens -= countTokens(text);
        return [from, prose.text.length - text.length * share];
      }),
    );
    const isNew = (passage: Source & Passage): boolean =>
      passage.start < (shownFrom.get(passage.chapter) ?? Number.POSITIVE_INFINITY);
    const cite = (passage: Source & Passage): string => `[${citeChapter(passage)}] ${passage.text}`;
    const [best, ...rest] = ranked.filter(isNew).slice(0, RANKED_PASSAGES);
    const recalled = [...returning.slice(0, 2), ...(best ? [best] : []), ...returning.slice(2), ...rest].filter(isNew);
    return [
      ...fixed,
      {
        tag: "earlier_passages",
        items: [...new Set(recalled.map(cite))],
        group: "recalled",
        maxTokens: RECALLED_TOKENS,
      },
      { tag: "recent_prose", items: tail, group: "recent", isTail: true },
    ];
  };
}

/** With no synopsis to go by, a draft's own people and places say what it is about. */
function namesIn(draft: string): string {
  return draft.match(/(?<=[\p{Ll},] )\p{Lu}\p{Ll}+/gu)?.join(" ") ?? draft.slice(0, 2000);
}
