import { posix } from "node:path";
import { readPlainText } from "../formats/text.ts";
import { type Binder, type Item, readItem, type Unread } from "./binder.ts";
import type { ProjectFiles } from "./files.ts";
import { describeName } from "./folder.ts";

const SECTION = /^\{(front|main|back)matter\}\s*$/m;
const DIRECTIVE = /^(?:\{(?:[#.:][^\n]*|\/?[a-z][\w-]*(?: ?[:=,][^\n]*)?)\}|%%.*)[ \t]*$/gm;

/** A heading of the first level opens a chapter, in whichever file it stands. */
function regroup(documents: Item[]): Item[] {
  if (!documents.some(({ blocks }) => blocks.some(({ level }) => level === 1))) return documents;
  const items: Item[] = [];
  for (const { name, blocks } of documents) {
    if (blocks.length === 0) items.push({ name, blocks });
    for (const block of blocks) {
      if (block.level === 1 || items.length === 0)
        items.push({ name: block.matter ? "Contents" : block.level ? block.plain : name, blocks: [] });
      items.at(-1)?.blocks.push(block);
    }
  }
  return items;
}

/** The files that `Book.txt` lists, in its order. */
export async function readLeanpub(files: ProjectFiles, index: string): Promise<Binder> {
  const folder = posix.dirname(index);
  const [documents, unread, listed]: [Item[], Unread[], Set<string | undefined>] = [[], [], new Set([index])];
  let matter: string | undefined;
  const enter = (section: string): void => {
    matter = { front: "Front matter", back: "Back matter" }[section];
  };
  for (const line of files
    .text(index)
    .split("\n")
    .map((each) => each.trim())
    .filter((each) => /^[^#]/.test(each))) {
    const [, section] = line.match(/^(front|main|back)matter:$/i) ?? [];
    if (section) {
      enter(section.toLowerCase());
      continue;
    }
    const path = posix.join(folder, line);
    let isEmpty = false;
    const item = await readItem(describeName(posix.basename(line)).name, path, unread, () => {
      const blocks = files
        .text(path)
        .split(SECTION)
        .flatMap((part, at) => {
          if (at % 2) enter(part);
          const text = at % 2 ? "" : part.replace(DIRECTIVE, "").replace(/^-# /gm, "# ");
          return readPlainText(text).blocks.map((block) => ({ ...block, matter: matter ?? block.matter }));
        });
      isEmpty = blocks.length === 0;
      return blocks;
    });
    listed.add(files.find(path));
    if (!isEmpty) documents.push(item);
  }
  const others = files.paths.filter((path) => posix.dirname(path) === folder && !listed.has(path));
  return {
    items: regroup(documents),
    unread: [...unread, ...others.map((title) => ({ title, note: "Book.txt does not list it, so it was not read." }))],
  };
}
