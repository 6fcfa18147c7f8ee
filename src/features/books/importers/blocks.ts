/** One paragraph of a manuscript, in whatever format it came. */
export interface Block {
  /** As Markdown. */
  text: string;
  /** Without markup. */
  plain: string;
  /** Of a heading, from 1. */
  level?: number | undefined;
  isBold?: boolean | undefined;
  isCentred?: boolean | undefined;
  opensPage?: boolean | undefined;
  /** It is the first of one of an EPUB's files. */
  opensFile?: boolean;
  /** It follows the block before as the next line of one paragraph, as in verse. */
  isNextLine?: boolean | undefined;
  /** The file says that it is no part of the story, and calls it this. */
  matter?: string | undefined;
}

export interface Document {
  blocks: Block[];
  title?: string | undefined;
  author?: string | undefined;
  language?: string | undefined;
}

export const SCENE_BREAK = "* * *";

export const isSceneBreak = (plain: string): boolean =>
  /^(?:[#⁂§*❦❧◆◇※]|[*#~•·◆◇＊※_=–—-](?:\s*[*#~•·◆◇＊※_=–—-]){2,})$/.test(plain);

/** Whether a block reads as part of a sentence, and not as a title. */
export function isProse({ plain, level }: Pick<Block, "plain" | "level">): boolean {
  if (level !== undefined) return false;
  const isAllCapitals = plain !== plain.toLowerCase() && plain === plain.toUpperCase();
  return (
    plain.length > 200 ||
    (!isAllCapitals && (plain.length > 100 || /^["“‘«「—-]|[.!?…,:;"”’»」。！？，：]$/.test(plain)))
  );
}

export function renderMarkdown(blocks: Block[]): string {
  const isBreak = (block: Block | undefined): boolean => block?.text === SCENE_BREAK;
  // A rule before the next heading is no scene break.
  const body = blocks.slice(0, blocks.findLastIndex((block) => !isBreak(block)) + 1);
  const parts = body.map(({ text, level, isNextLine }, index) => {
    const gap = index === 0 ? "" : isNextLine && !isBreak(body[index - 1]) ? "  \n" : "\n\n";
    return `${gap}${level ? `${"#".repeat(Math.max(3, level))} ` : ""}${text}`;
  });
  return parts.length > 0 ? `${parts.join("")}\n` : "";
}
