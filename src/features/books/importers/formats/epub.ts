import { posix } from "node:path";
import { unescape as unescapePath } from "node:querystring";
import { strFromU8 } from "fflate";
import { InputError } from "../../../../lib/errors.ts";
import { decodeText } from "../../../../lib/files.ts";
import type { Document } from "../blocks.ts";
import { readStyleSheet, type StyleRule } from "./css.ts";
import { readHtml } from "./html.ts";
import { findAll, readContent } from "./xml.ts";
import { readXml, unpack } from "./zip.ts";

const locate = (from: string, href = ""): string => posix.join(posix.dirname(from), unescapePath(href));

export function readEpub(path: string, bytes: Uint8Array): Document {
  const files = unpack(path, bytes);
  const packagePath = findAll(readXml(files, "META-INF/container.xml"), "rootfile")[0]?.attribs["full-path"];
  if (!packagePath) throw new InputError(`${path} is not an EPUB: it names no package.`);
  const locked = findAll(readXml(files, "META-INF/encryption.xml"), "CipherReference");
  if (locked.some(({ attribs }) => /html?$/i.test(attribs.URI ?? "")))
    throw new InputError(`${path} is encrypted.`, { next: "Import a copy without DRM." });

  const sheets = new Map<string, StyleRule[]>();
  const loadSheet = (name: string): StyleRule[] => {
    const content = /\.css$/i.test(name) ? files[name] : undefined;
    if (content && !sheets.has(name)) {
      const css = strFromU8(content);
      // Set first, since sheets may import each other.
      sheets.set(name, []);
      const imported = [...css.matchAll(/@import\s+(?:url\()?["']?([^"')\s;]+)/g)].flatMap(([, href]) =>
        loadSheet(locate(name, href)),
      );
      sheets.set(name, [...imported, ...readStyleSheet(css)]);
    }
    return sheets.get(name) ?? [];
  };
  const opf = readXml(files, packagePath);
  const hrefs = new Map(findAll(opf, "item").map(({ attribs }) => [attribs.id, attribs.href]));
  const blocks = findAll(opf, "itemref").flatMap(({ attribs }) => {
    const name = locate(packagePath, hrefs.get(attribs.idref));
    const content = files[name];
    if (!content) throw new InputError(`${path} is damaged: it lacks ${name}.`);
    const page = readHtml(decodeText(`${path}/${name}`, content), (href) => loadSheet(locate(name, href)));
    return page.map((block, index) => ({ ...block, opensFile: index === 0 }));
  });
  const [title, author, language] = ["title", "creator", "language"].map((name) => readContent(findAll(opf, name)[0]));
  return { blocks, title, author, language };
}
