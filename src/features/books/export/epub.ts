import { strToU8, type Zippable, zipSync } from "fflate";
import { derivedId } from "../../../storage/log/entry.ts";
import type { Edition, Section } from "./edition.ts";
import {
  isBookRightToLeft,
  isRightToLeft,
  type Paragraph,
  paragraphsIn,
  type Run,
  readRuns,
  xmlSafe,
} from "./paragraphs.ts";

const DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n';
const STYLE = `h1, h2, h3, .byline { text-align: center; text-indent: 0; }
h1 { margin-top: 25%; }
h2 { margin: 3em 0 2em; font-size: 1.3em; }
p { margin: 0; line-height: 1.4; }
p + p { text-indent: 1.4em; }
img { display: block; max-width: 100%; max-height: 100%; margin: auto; }
hr { width: 20%; margin: 1.5em auto; border: 0; border-top: 1px solid; }
`;

const escaped = (text: string): string =>
  xmlSafe(text).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

function runMarkup({ text, isItalic, isBold, isStruck }: Run): string {
  const words = text === "\n" ? "<br/>" : escaped(text);
  const inner = isStruck ? `<s>${words}</s>` : words;
  const slanted = isItalic ? `<em>${inner}</em>` : inner;
  return isBold ? `<strong>${slanted}</strong>` : slanted;
}

function paragraphMarkup({ kind, runs }: Paragraph, isUsuallyRightToLeft: boolean): string {
  const isOther = (isRightToLeft(readRuns(runs)) ?? isUsuallyRightToLeft) !== isUsuallyRightToLeft;
  const direction = isOther ? ` dir="${isUsuallyRightToLeft ? "ltr" : "rtl"}"` : "";
  const inner = runs.map(runMarkup).join("");
  return {
    break: "<hr/>",
    heading: `<h3${direction}>${inner}</h3>`,
    quotation: `<blockquote><p${direction}>${inner}</p></blockquote>`,
    prose: `<p${direction}>${inner}</p>`,
  }[kind];
}

export function renderEpub({ title, author, language, chapters, cover, front, back }: Edition): Uint8Array {
  const isReversed = isBookRightToLeft(chapters);
  const page = (heading: string, type: string, body: string): string =>
    `${DECLARATION}<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops" lang="${language}" xml:lang="${language}"${isReversed ? ' dir="rtl"' : ""}>
<head><title>${escaped(heading)}</title><link rel="stylesheet" href="style.css"/></head>
<body epub:type="${type}">
${body}
</body>
</html>
`;
  const links = chapters.map(({ heading }, index) => `<li><a href="c${index + 1}.xhtml">${escaped(heading)}</a></li>`);
  const setPages = (sections: Section[], prefix: string, type: string): string[][] =>
    sections.map(({ heading, text }, index) => {
      const body = paragraphsIn(text).map((paragraph) => paragraphMarkup(paragraph, isReversed));
      return [
        `${prefix}${index + 1}`,
        page(heading ?? title, type, [...(heading ? [`<h2>${escaped(heading)}</h2>`] : []), ...body].join("\n")),
      ];
    });
  const coverFile = `cover.${cover?.type}`;
  const pages = [
    ...(cover ? [["cover", page(title, "cover", `<img src="${coverFile}" alt="${escaped(title)}"/>`)]] : []),
    [
      "title",
      page(
        title,
        "frontmatter",
        `<h1>${escaped(title)}</h1>${author ? `<p class="byline">${escaped(author)}</p>` : ""}`,
      ),
    ],
    ...setPages(front, "f", "frontmatter"),
    ["contents", page(title, "frontmatter", `<nav epub:type="toc"><ol>\n${links.join("\n")}\n</ol></nav>`)],
    ...setPages(chapters, "c", "bodymatter"),
    ...setPages(back, "b", "backmatter"),
  ];
  const contents = {
    "META-INF/container.xml": `${DECLARATION}<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="book/package.opf" media-type="application/oebps-package+xml"/></rootfiles>
</container>
`,
    "book/package.opf": `${DECLARATION}<package xmlns="http://www.idpf.org/2007/opf" version="3.0" unique-identifier="id">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:identifier id="id">urn:throughline:${derivedId(title, author)}</dc:identifier>
<dc:title>${escaped(title)}</dc:title>
${author ? `<dc:creator>${escaped(author)}</dc:creator>` : ""}
<dc:language>${language}</dc:language>
<meta property="dcterms:modified">${new Date().toISOString().slice(0, 19)}Z</meta>
${cover ? '<meta name="cover" content="picture"/>' : ""}
</metadata>
<manifest>
${cover ? `<item id="picture" href="${coverFile}" media-type="image/${cover.type === "png" ? "png" : "jpeg"}" properties="cover-image"/>` : ""}
<item id="style" href="style.css" media-type="text/css"/>
${pages.map(([id]) => `<item id="${id}" href="${id}.xhtml" media-type="application/xhtml+xml"${id === "contents" ? ' properties="nav"' : ""}/>`).join("\n")}
</manifest>
<spine${isReversed ? ' page-progression-direction="rtl"' : ""}>
${pages.map(([id]) => `<itemref idref="${id}"/>`).join("\n")}
</spine>
</package>
`,
    "book/style.css": STYLE,
    ...Object.fromEntries(pages.map(([id, text = ""]) => [`book/${id}.xhtml`, text])),
  };
  // Readers know an EPUB by this first entry, which must not be compressed.
  const files: Zippable = { mimetype: [strToU8("application/epub+zip"), { level: 0 }] };
  for (const [name, text] of Object.entries(contents)) files[name] = strToU8(text);
  if (cover) files[`book/${coverFile}`] = [cover.bytes, { level: 0 }];
  return zipSync(files);
}
