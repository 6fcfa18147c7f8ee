import { posix } from "node:path";
import { readHtml } from "../formats/html.ts";
import { readPlainText } from "../formats/text.ts";
import { type Binder, type Item, readItem, type Unread } from "./binder.ts";
import type { ProjectFiles } from "./files.ts";
import { groupByName } from "./folder.ts";

/** Each file opens with its fields. A value goes on in indented lines, and an empty line ends them all. */
function splitFields(source: string): { fields: Map<string, string>; text: string } {
  const [head = ""] = source.match(/^\w+:.*(?:\n(?:\w+:| ).*)*/) ?? [];
  const fields = Array.from(head.matchAll(/^(\w+): *(.*)/gm), ([, name = "", value = ""]): [string, string] => [
    name.toLowerCase(),
    value.trim(),
  ]);
  return { fields: new Map(fields), text: source.slice(head.length) };
}

/** The outline's items that are set to be compiled. */
export async function readManuskript(files: ProjectFiles): Promise<Binder> {
  const unread: Unread[] = [];
  const readFields = (path: string): ReturnType<typeof splitFields> =>
    splitFields(files.find(path) ? files.text(path) : "");
  const readItems = async (folder: string, paths: string[]): Promise<Item[]> => {
    const items: Item[] = [];
    const names = groupByName(paths).sort(([a], [b]) => Number.parseInt(a, 10) - Number.parseInt(b, 10) || 0);
    for (const [name, inside] of names.filter(([name, inside]) => inside.length > 0 || /\.md$/i.test(name))) {
      const path = posix.join(folder, name);
      let fields = new Map<string, string>();
      const { blocks } = await readItem(name, path, unread, () => {
        const read = readFields(inside.length > 0 ? `${path}/folder.txt` : path);
        fields = read.fields;
        return fields.get("type") === "html" ? readHtml(read.text, () => []) : readPlainText(read.text).blocks;
      });
      const title = fields.get("title") ?? name.replace(/^\d+-|\.md$/g, "").replaceAll("_", " ");
      if (fields.get("compile") === "0")
        unread.push({ title, note: "It is set not to be compiled, so it was not read." });
      else items.push({ name: title, blocks, children: inside.length > 0 ? await readItems(path, inside) : undefined });
    }
    return items;
  };
  const outline = files.paths
    .filter((path) => path.startsWith("outline/"))
    .map((path) => path.slice("outline/".length));
  const { fields } = readFields("infos.txt");
  return {
    items: await readItems("outline", outline),
    unread,
    title: fields.get("title"),
    author: fields.get("author"),
  };
}
