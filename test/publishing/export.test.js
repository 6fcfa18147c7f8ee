// Needs Debian's epubcheck, libreoffice-writer and poppler-utils, which .ci/run installs.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withBook } from "../support/book.js";
import { ROOT } from "../support/world.js";

const PROSE =
  "She typed <script>a & b</script> \u0007 and *meant* it.\n\n* * *\n\n> Roses  \n> are **red**.\n\n# Later\n\n雨が降る。";

async function exported(format, about, more) {
  const { app, fill, machine } = await withBook({ chapters: 0, book_title: 'Salt & "Iron" <2>', ...about });
  await fill(PROSE, "The second chapter.");
  return { machine, path: (await app.call("export_manuscript", { format, ...more })).path };
}

test.each([{ author: "A. <Writer>", language: "French" }, { language: "not a language" }])(
  "epubcheck passes the EPUB of %j",
  async (about) => {
    const { path } = await exported("epub", about);
    expect(execFileSync("java", ["-jar", "/usr/share/java/epubcheck.jar", path], { encoding: "utf8" })).toContain(
      "0 errors / 0 warnings",
    );
  },
);

test("epubcheck passes an EPUB with a cover and matter", async () => {
  const more = {
    cover: join(ROOT, "docs", "web-view.png"),
    front_matter: "For the crew.",
    back_matter: "# Thanks\n\nTo *all*.",
  };
  const { path } = await exported("epub", {}, more);
  expect(execFileSync("java", ["-jar", "/usr/share/java/epubcheck.jar", path], { encoding: "utf8" })).toContain(
    "0 errors / 0 warnings",
  );
});

test("LibreOffice sets the DOCX with a title page, a running head and a page for each chapter", async () => {
  const { path, machine } = await exported("docx", { author: "A. Writer" });
  execFileSync("soffice", ["--headless", "--convert-to", "pdf", "--outdir", machine.root, path], { env: machine.env });
  const pages = execFileSync("pdftotext", [join(machine.root, "EXPORT-manuscript.pdf"), "-"], {
    encoding: "utf8",
  }).split("\f");
  expect(pages.slice(0, -1)).toEqual([
    expect.stringMatching(/About \d+ words.*by A. Writer/s),
    expect.stringMatching(/Writer \/ SALT & "IRON" <2> \/ 1.*Chapter 1.*<script>a & b<\/script>.*#/s),
    expect.stringMatching(/\/ 2.*Chapter 2/s),
  ]);
});

test.each(["odt", "rtf", "docx"])("a book that LibreOffice has saved as %s comes back as it was", async (format) => {
  const texts = [
    "She *meant* it, and **knew** it: “déjà vu”.\n\n* * *\n\n> A letter, set off.\n\n雨が降る。",
    "The second chapter is short.\n\nIt has two paragraphs.",
  ];
  const { app, fill, machine } = await withBook({ chapters: 0 });
  await fill(...texts);
  const { path } = await app.call("export_manuscript", { format: "docx" });
  execFileSync("soffice", ["--headless", "--convert-to", format, "--outdir", machine.root, path], { env: machine.env });
  await app.call("import_manuscript", {
    path: join(machine.root, `EXPORT-manuscript.${format}`),
    project_name: "back",
  });
  for (const [index, text] of texts.entries())
    expect((await app.call("get_chapter", { chapter: index + 1 })).text.trim()).toBe(text);
});
