import { join, posix } from "node:path";
import { READABLE, readDocument } from "../formats/index.ts";
import { readHeading } from "../headings.ts";
import { type Binder, type Item, NOT_IN_DRAFT, readItem, type Unread } from "./binder.ts";
import type { ProjectFiles } from "./files.ts";

/** As in "Research notes", "Old drafts" and "notes on scene 2". */
const ASIDE =
  /^(?:(?:(?:old|earlier|previous|unused|cut|deleted) ?(?:drafts?|versions?|scenes?|chapters?)?|(?:\p{L}+ )?notes(?: (?:on|for|about) .*)?|research|trash|bin|archived?|backups?|characters?(?: sheets)?|places|templates|cuts|outlines?|synops[ie]s|ideas|todo|world ?building)(?: \d+)?)$/iu;
const collator = new Intl.Collator("en", { numeric: true });

const toWords = (name: string): string =>
  name
    .replace(READABLE, "")
    .replace(/_/g, " ")
    .replace(/(?<=^\D*|\d)-/g, " ")
    .replace(/^ch(?= ?\d)/i, "Chapter ")
    .replace(/\s+/g, " ")
    .trim();

/** By the number that a name gives, in words too, with a prologue first and an epilogue last. */
function toSortKey(name: string): string {
  const { key = "", number } = readHeading(toWords(name)) ?? {};
  const rank = /^(?:pr[oó]l|prel|序|楔)/.test(key) ? 0 : /^(?:[eé]p[ií]l|coda|尾)/.test(key) ? 2 : 1;
  return `${rank} ${number ?? toWords(name)} ${toWords(name)}`;
}

export function describeName(name: string): Pick<Item, "name" | "isNumbered"> {
  return { name: toWords(name).replace(/^\d+[ .)-]*(?=\D)/, ""), isNumbered: /^0*[1-9]/.test(name) };
}

/** The names in one folder, given the paths of all the files under it, each with the paths under that name. */
export function groupByName(paths: string[]): [string, string[]][] {
  const groups = new Map<string, string[]>();
  for (const path of paths) {
    const [name = "", ...rest] = path.split("/");
    if (!groups.has(name)) groups.set(name, []);
    if (rest.length > 0) groups.get(name)?.push(rest.join("/"));
  }
  const keys = new Map([...groups.keys()].map((name) => [name, toSortKey(name)]));
  return [...groups].sort(([a], [b]) => collator.compare(keys.get(a) ?? "", keys.get(b) ?? ""));
}

/** A folder with a file for each chapter, or a folder for each chapter and a file for each scene. */
export async function readFolder(files: ProjectFiles): Promise<Binder> {
  const unread: Unread[] = [];
  const readItems = async (folder: string, paths: string[]): Promise<Item[]> => {
    const items: Item[] = [];
    const named = groupByName(paths);
    const hasNumbers = named.some(([name]) => /\d/.test(name) || readHeading(toWords(name))?.isLabelled);
    for (const [name, inside] of named) {
      const path = posix.join(folder, name);
      if (ASIDE.test(toWords(name)) && (inside.length > 0 || folder || (hasNumbers && !readHeading(toWords(name)))))
        unread.push({ title: path, note: NOT_IN_DRAFT });
      else if (inside.length > 0)
        items.push({ ...describeName(name), blocks: [], children: await readItems(path, inside) });
      else if (!READABLE.test(name))
        unread.push({ title: path, note: "This kind of file is not read. It stays where it is." });
      else {
        const read = async () => (await readDocument(join(files.root, path), files.reading)).blocks;
        items.push({ ...(await readItem(name, path, unread, read)), ...describeName(name) });
      }
    }
    return items.filter(({ children }) => children?.length !== 0);
  };
  return { items: await readItems("", files.paths), unread };
}
