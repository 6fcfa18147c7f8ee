import { explain, InputError, isSystemError } from "../../../../lib/errors.ts";
import { type Block, type Document, isProse, renderMarkdown, SCENE_BREAK } from "../blocks.ts";
import { type Heading, readHeading } from "../headings.ts";
import { type Split, splitIntoChapters } from "../split.ts";

/** A document or a folder in a writing program's binder, or on disk. */
export interface Item {
  name: string;
  blocks: Block[];
  children?: Item[] | undefined;
  /** Its name began with a number, which makes a chapter even of one that is called "Notes". */
  isNumbered?: boolean;
  /** The program says that this chapter has no number. */
  isUnnumbered?: boolean;
}

/** What is no part of the book, and stays where it is. */
export interface Unread {
  title: string;
  note: string;
  /** It was meant to be read. */
  isFailure?: boolean;
}

export interface Binder extends Omit<Document, "blocks"> {
  items: Item[];
  unread: Unread[];
}

export const NOT_IN_DRAFT = "It is no part of the draft, so it was not read. It stays where it is.";
const WRAPPER = /^(?:chapters|manuscript|draft|text|src|content|story|novel|book|act \w+(?:\W.*)?)$/i;

/** One file that cannot be read must not hold up the others. It keeps its place, empty. */
export async function readItem(
  name: string,
  file: string,
  unread: Unread[],
  read: () => Promise<Block[]> | Block[],
): Promise<Item> {
  try {
    return { name, blocks: await read() };
  } catch (error) {
    if (!(error instanceof InputError || isSystemError(error))) throw error;
    unread.push({ title: file, note: explain(error), isFailure: true });
    return { name, blocks: [] };
  }
}

const isStory = ({ matter }: Block): boolean => !matter;

/** Its first block, if that is its heading. */
function findHeading({ blocks }: Item): { block: Block; heading: Heading | undefined } | undefined {
  const [block, next] = blocks.filter(isStory);
  const heading = block && readHeading(block.plain);
  return block && (block.level !== undefined || heading?.isLabelled || (heading && !heading.title && next))
    ? { block, heading }
    : undefined;
}

/** One document is one chapter, unless it names several itself. Its heading says what it is, else its name does. */
function splitDocument(item: Item): Omit<Split, "hasHeadings"> {
  const { name, blocks } = item;
  const story = blocks.filter(isStory);
  const labelled = story
    .map(({ plain }) => readHeading(plain))
    .filter((heading) => heading?.isLabelled && !heading.isDoubtful);
  const count = labelled.filter((heading) => heading?.kind === "chapter").length;
  if (count > 1 || (count === 1 && labelled[0]?.kind === "part")) return splitIntoChapters(blocks);
  const [own, named] = [findHeading(item), readHeading(name)];
  const heading = own?.heading ?? named;
  const skipped = [...new Set(blocks.flatMap(({ matter }) => matter ?? []))].map((title) => ({
    title,
    text: renderMarkdown(blocks.filter(({ matter }) => matter === title)),
  }));
  const isMatter =
    heading?.kind === "contents" ||
    (heading?.kind === "matter" && !item.isNumbered) ||
    /^(?:readme|licen[cs]e)$/i.test(name);
  if (isMatter || (heading?.kind === "part" && !story.some(isProse)))
    return {
      chapters: [],
      skipped: story.length > 0 ? [{ title: name, text: renderMarkdown(story) }, ...skipped] : skipped,
    };
  const fromName = named?.kind === "chapter" ? named.title : name;
  const title = own && !own.heading ? own.block.plain : (own?.heading?.title ?? fromName);
  return {
    chapters: [
      {
        title,
        numbered: heading?.kind !== "unnumbered" && !item.isUnnumbered,
        text: renderMarkdown(story.slice(own ? 1 : 0)),
        blocks: story.slice(own ? 1 : 0),
      },
    ],
    skipped,
  };
}

const isNamedChapter = (item: Item): boolean =>
  [readHeading(item.name), findHeading(item)?.heading].some(
    (heading) => heading?.isLabelled && heading.kind !== "matter",
  );

function holdsScenes({ name, children = [] }: Item, isAlone: boolean): boolean {
  const heading = readHeading(name);
  if (heading?.isLabelled) return heading.kind !== "part";
  if (WRAPPER.test(name) || children.some((child) => child.children?.length)) return false;
  if (
    children.filter(isNamedChapter).length > Math.max(1, children.length / 2) ||
    (children.length === 1 && children.every(isNamedChapter))
  )
    return false;
  return !isAlone || children.some((child) => /^scene\b/i.test(child.name));
}

const flatten = (item: Item): Item[] => [item, ...(item.children ?? []).flatMap(flatten)];

/** A scene's heading is the author's label for it. The first may be the chapter's. */
function joinScenes(folder: Item): Item {
  const scenes = flatten(folder).filter(({ blocks }) => blocks.length > 0);
  const blocks = scenes.flatMap((scene, index) => {
    const own = findHeading(scene);
    const isChapters =
      index === 0 && (scene === folder || own?.heading?.isLabelled || own?.block.plain === folder.name);
    const labelled = scene.blocks.map((block) =>
      block === own?.block && block.level && !isChapters ? { ...block, matter: "Scene titles" } : block,
    );
    const isBare = index === 1 && scenes[0]?.blocks.length === 1 && findHeading(scenes[0]);
    return index === 0 || isBare ? labelled : [{ text: SCENE_BREAK, plain: "" }, ...labelled];
  });
  return { ...folder, blocks };
}

/** Folders are parts, or chapters whose documents are scenes. */
export function splitBinder(items: Item[], isTop = true): Split {
  const parts = items.flatMap((item) => {
    if (!item.children?.length)
      return item.children && item.blocks.length === 0 && !isNamedChapter(item) ? [] : splitDocument(item);
    if (holdsScenes(item, isTop && items.length === 1)) return splitDocument(joinScenes(item));
    const opening = renderMarkdown(item.blocks);
    return [
      { chapters: [], skipped: opening ? [{ title: item.name, text: opening }] : [] },
      splitBinder(item.children, false),
    ];
  });
  return {
    chapters: parts.flatMap(({ chapters }) => chapters),
    skipped: parts.flatMap(({ skipped }) => skipped),
    hasHeadings: true,
  };
}
