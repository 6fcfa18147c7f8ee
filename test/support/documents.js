import { readFileSync } from "node:fs";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";

export const zip = (files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));

const W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
export const run = (text, properties = "") =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
export const paragraph = (content, properties = "") =>
  `<w:p><w:pPr>${properties}</w:pPr>${content.includes("<w:") ? content : run(content)}</w:p>`;
export const heading = (text) => paragraph(text, '<w:pStyle w:val="Heading1"/>');

export const word = (body, { styles = "", comments = "" } = {}) =>
  zip({
    "word/document.xml": `<w:document ${W}><w:body>${body.join("")}</w:body></w:document>`,
    "word/styles.xml": `<w:styles ${W}>${styles}</w:styles>`,
    "word/comments.xml": `<w:comments ${W}>${comments}</w:comments>`,
  });

export const epub = (pages, css = "") =>
  zip({
    "META-INF/container.xml": '<container><rootfiles><rootfile full-path="b/p.opf"/></rootfiles></container>',
    "b/p.opf": `<package>${pages.map((_, at) => `<item id="p${at}" href="t/${at}.xhtml"/><itemref idref="p${at}"/>`).join("")}</package>`,
    "b/a.css": css,
    ...Object.fromEntries(
      pages.map((page, at) => [
        `b/t/${at}.xhtml`,
        `<html><head><link rel="stylesheet" href="../a.css"/></head><body>${page}</body></html>`,
      ]),
    ),
  });

const tracked = (tag) => (text, author, properties) =>
  `<w:${tag} w:id="1" w:author="${author}">${tag === "del" ? run(text, properties).replaceAll("w:t ", "w:delText ").replace("/w:t>", "/w:delText>") : run(text, properties)}</w:${tag}>`;
export const [inserted, deleted] = ["ins", "del"].map(tracked);
export const moved = (way, text, author) =>
  `<w:move${way}RangeStart w:id="2" w:name="move1"/>${tracked(`move${way}`)(text, author)}<w:move${way}RangeEnd w:id="2"/>`;
/** Paragraph properties that say who has inserted or deleted the mark that ends it. */
export const endBy = (tag, author) => `<w:rPr><w:${tag} w:id="3" w:author="${author}"/></w:rPr>`;
export const commented = (id, content) =>
  `<w:commentRangeStart w:id="${id}"/>${content}<w:commentRangeEnd w:id="${id}"/>`;
export const comment = (id, author, text) =>
  `<w:comment w:id="${id}" w:author="${author}">${paragraph(text)}</w:comment>`;

export const readPart = (path, part = "document") => strFromU8(unzipSync(readFileSync(path))[`word/${part}.xml`]);

/** A copy of a DOCX, with its body changed as Word would change it. */
export const editInWord = (path, change) =>
  zipSync({ ...unzipSync(readFileSync(path)), "word/document.xml": strToU8(change(readPart(path))) });

/** Changes for `editInWord`: words typed over without tracking, and words replaced by some runs. */
export const retype = (old, now) => (xml) => xml.replace(old, now);
export const track = (words, runs) => retype(words, `</w:t></w:r>${runs}<w:r><w:t xml:space="preserve">`);
