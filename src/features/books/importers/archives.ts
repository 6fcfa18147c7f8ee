import { posix } from "node:path";
import { unescape as unescapePath } from "node:querystring";
import { strFromU8, strToU8, type Unzipped, unzipSync, zipSync } from "fflate";
import { DomUtils, parseDocument } from "htmlparser2";
import mammoth from "mammoth";
import * as z from "zod";
import { errorMessage, InputError } from "../../../lib/errors.ts";
import { decodeText } from "../../../lib/files.ts";
import type { Block, Document } from "./blocks.ts";
import { blocksOfHtml } from "./html.ts";

const MAX_UNPACKED_BYTES = 200 * 1024 * 1024;
const PICTURE = /\.(?:png|jpe?g|gif|webp|tiff?|bmp|emf|wmf|ttf|otf|odttf|woff2?|mp[34])$/i;
const PAGE_BREAK = '<w:p><w:r><w:br w:type="page"/></w:r></w:p>';

/** An entry is never unpacked past the size that it declares, so the sum of those is a true bound. */
function unpack(path: string, bytes: Uint8Array): Unzipped {
  let total = 0;
  try {
    const measure = ({ originalSize }: { originalSize: number }): boolean => {
      total += originalSize;
      return false;
    };
    unzipSync(bytes, { filter: measure });
    if (total <= MAX_UNPACKED_BYTES) return unzipSync(bytes, { filter: ({ name }) => !PICTURE.test(name) });
  } catch (error) {
    throw new InputError(`${path} is damaged, or is not what its name says: ${errorMessage(error)}.`);
  }
  throw new InputError(`${path} would unpack to more than the limit of 200 MB.`);
}

function xmlIn(files: Unzipped, name: string) {
  const root = parseDocument(decodeText(name, files[name] ?? new Uint8Array()), { xmlMode: true });
  const all = (tag: string) => DomUtils.getElementsByTagName((known) => known.replace(/^.*:/, "") === tag, root);
  return {
    all,
    text: (tag: string): string | undefined => DomUtils.textContent(all(tag).slice(0, 1)).trim() || undefined,
  };
}

export function readEpub(path: string, bytes: Uint8Array): Document {
  const files = unpack(path, bytes);
  const packagePath = xmlIn(files, "META-INF/container.xml").all("rootfile")[0]?.attribs["full-path"];
  if (!packagePath) throw new InputError(`${path} is not an EPUB: it names no package.`);
  const opf = xmlIn(files, packagePath);
  const hrefs = new Map(opf.all("item").map(({ attribs }) => [attribs.id, attribs.href ?? ""]));
  const locked = xmlIn(files, "META-INF/encryption.xml").all("CipherReference");
  if (locked.some(({ attribs }) => /html?$/i.test(attribs.URI ?? "")))
    throw new InputError(`${path} is encrypted.`, { next: "Import a copy without DRM." });
  const sheets = Object.entries(files).flatMap(([name, content]) =>
    name.endsWith(".css")
      ? strFromU8(content)
          .replace(/\/\*.*?\*\//gs, "")
          .split("}")
      : [],
  );
  const italic = sheets
    .filter((rule) => /font-style:\s*italic/.test(rule))
    .flatMap((rule) => rule.split("{")[0]?.match(/(?<=(?:^|,)\s*\w*\.)[\w-]+(?=\s*(?:,|$))/g) ?? []);
  const blocks = opf.all("itemref").flatMap(({ attribs }) => {
    const name = posix.join(posix.dirname(packagePath), unescapePath(hrefs.get(attribs.idref) ?? ""));
    const content = files[name];
    if (!content) throw new InputError(`${path} is damaged: it lacks ${name}.`);
    return blocksOfHtml(decodeText(`${path}/${name}`, content), new Set(italic)).map((block, index) => ({
      ...block,
      opensFile: index === 0,
    }));
  });
  return { blocks, title: opf.text("title"), author: opf.text("creator"), language: opf.text("language") };
}

const Element = z.looseObject({
  type: z.string(),
  alignment: z.string().nullish(),
  styleName: z.string().nullish(),
  children: z.array(z.unknown()).optional(),
});

/** Mammoth maps styles and not alignment, so centring is given a style. */
function withCentringStyled(node: unknown): unknown {
  const element = Element.parse(node);
  const isCentred =
    element.type === "paragraph" &&
    element.alignment === "center" &&
    !/^(?:heading|title|chapter)/i.test(element.styleName ?? "");
  if (isCentred) return { ...element, styleName: "Centred", styleId: "Centred" };
  return element.type === "document" ? { ...element, children: element.children?.map(withCentringStyled) } : node;
}

/** Mammoth sees only the page breaks that are typed, not those set on a paragraph or made by a section. */
function withPageBreaksTyped(xml: string): string {
  return xml
    .split(/(?=<w:p[ >])/)
    .map(
      (paragraph) =>
        (/<w:pageBreakBefore(?! w:val="(?:0|false)")/.test(paragraph) ? PAGE_BREAK : "") +
        paragraph.replace(/(<\/w:sectPr>.*?<\/w:p>)/s, `$1${PAGE_BREAK}`),
    )
    .join("");
}

function commentsIn(files: Unzipped): Block[] {
  const body = strFromU8(files["word/document.xml"] ?? new Uint8Array());
  return xmlIn(files, "word/comments.xml")
    .all("comment")
    .map((comment) => {
      const id = Number(comment.attribs["w:id"]);
      const range = body.match(
        new RegExp(`<w:commentRangeStart w:id="${id}"/>(.*?)<w:commentRangeEnd w:id="${id}"`, "s"),
      )?.[1];
      const about = DomUtils.textContent(parseDocument(range ?? "", { xmlMode: true })).slice(0, 200);
      const said = DomUtils.getElementsByTagName("w:p", comment)
        .map((paragraph) => DomUtils.textContent(paragraph))
        .join(" ");
      const text = `${comment.attribs["w:author"] || "Comment"}${about ? `, on "${about}"` : ""}: ${said}`;
      return { text, plain: text, matter: "Comments" };
    });
}

const STYLE_MAP = [
  "br[type='page'] => hr.page",
  "p[style-name='Centred'] => p.centre:fresh",
  "p[style-name='Title'] => p.centre:fresh",

  "p[style-name^='toc '] => nav > p:fresh",
  "r[style-name='Emphasis'] => em",
];

/** A document's own styles say which of them are headings, and which are italic. */
function ownStyleMap(files: Unzipped): string[] {
  return xmlIn(files, "word/styles.xml")
    .all("style")
    .flatMap((style) => {
      const setting = (tag: string) => DomUtils.getElementsByTagName(`w:${tag}`, style)[0]?.attribs;
      const name = setting("name")?.["w:val"] ?? "";
      const isItalic = setting("i") !== undefined && !/^(?:0|false)$/.test(setting("i")?.["w:val"] ?? "");
      const level = /^chapter(?: (?:title|heading|head|number))?$/i.test(name)
        ? "1"
        : setting("basedOn")?.["w:val"]?.match(/^Heading([1-6])$/)?.[1];
      if (!/^[\p{L}\p{N} -]+$/u.test(name) || /^(?:heading \d|toc|title|subtitle)|(?:foot|end)note/i.test(name))
        return [];
      if (style.attribs["w:type"] === "character") return isItalic ? `r[style-name='${name}'] => em` : [];
      return level || isItalic ? `p[style-name='${name}'] => ${level ? `h${level}` : "p.italic"}:fresh` : [];
    });
}

/** Mammoth drops the text of fields and ruby, and a last paragraph whose end was deleted. */
function withAllTextPlain(xml: string): string {
  return xml
    .replace(/<\/?w:fldSimple\b[^>]*>/g, "")
    .replaceAll("<w:cr/>", "<w:br/>")
    .replace(/<w:ruby>.*?<w:rubyBase>(.*?)<\/w:rubyBase><\/w:ruby>/gs, "</w:r>$1<w:r>")
    .replace("</w:body>", "<w:p/></w:body>");
}

/** Tracked changes read as accepted. */
export async function readDocx(path: string, bytes: Uint8Array): Promise<Document> {
  const files = unpack(path, bytes);
  const main = Object.keys(files).find((name) => /^word\/document\d*\.xml$/.test(name));
  if (!main || !files[main]) throw new InputError(`${path} is not a Word document.`, { next: "Save it as .docx." });
  const buffer = Buffer.from(
    zipSync({ ...files, [main]: strToU8(withPageBreaksTyped(withAllTextPlain(strFromU8(files[main])))) }, { level: 0 }),
  );
  const options = {
    styleMap: [...STYLE_MAP, ...ownStyleMap(files)],
    includeEmbeddedStyleMap: false,
    transformDocument: withCentringStyled,
    convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
  };
  const { value } = await mammoth.convertToHtml({ buffer }, options).catch((error: unknown) => {
    throw new InputError(`${path} is damaged: ${errorMessage(error)}.`);
  });
  let count = 0;
  const numbered = value.replace(/<li id="(?:foot|end)note-\d+"><p>/g, (opening) => `${opening}[${++count}] `);
  const properties = xmlIn(files, "docProps/core.xml");
  return {
    blocks: [...blocksOfHtml(numbered), ...commentsIn(files)],
    title: properties.text("title"),
    author: properties.text("creator"),
    language: properties.text("language"),
  };
}
