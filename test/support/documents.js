import { strToU8, zipSync } from "fflate";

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
