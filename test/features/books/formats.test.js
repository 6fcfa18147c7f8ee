import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { withoutComments } from "../../../src/features/books/chapters/markers.ts";
import { everything, importer, withBook } from "../../support/book.js";
import { epub, heading, paragraph, run, word, zip } from "../../support/documents.js";

const P = "It rained all day, and nobody came to the door.";
const titles = ({ chapters }) => chapters.map(({ title }) => title);

test("where each line is a paragraph, dialogue stays apart", async () => {
  const lines = [
    '"No," she said.',
    '"Why not?"',
    P,
    "— Because",
    "“Then go—”",
    "iPhones rang.",
    "*Never.*",
    P.repeat(4),
  ];
  const text = [1, 2, 3].map((number) => `Chapter ${number}\n\n${lines.join("\n")}`).join("\n\n");
  expect((await (await importer()).run("a.txt", text)).read(2)).toBe(`${lines.join("\n\n")}\n`);
});

test("a wrapped quotation stays one, and ornaments beside a heading are no scene break", async () => {
  const quoted =
    "> My dear sir, I write to you from the far side of the water, where the\n> post comes but once a month and the weather is rather worse than it\n> was.\n>\n> Yours.";
  const book = await (await importer()).run(
    "a.md",
    `* * *\n\nChapter 1\n\n* * *\n\nHe read:\n\n${quoted}\n\nHe wept.\n`,
  );
  expect(book.read(1)).toBe(`He read:\n\n${quoted.replace(/\n> (?=[a-z])/g, " ")}\n\nHe wept.\n`);
});

const PROSE = "She ~~ran~~ walked *far* to 東京.\n\n> A letter.\n\n*She dreamt of the* Argo*.*\n";
const style = (id, type, body) =>
  `<w:style w:type="${type}" w:styleId="${id}"><w:name w:val="${id}"/>${body}</w:style>`;
const odt = (styles, body) =>
  zip({
    "content.xml": `<office:document-content><office:automatic-styles>${styles}</office:automatic-styles><office:body><office:text>${body}</office:text></office:body></office:document-content>`,
  });
const odtStyle = (name, family, properties) =>
  `<style:style style:name="${name}" style:family="${family}"><style:text-properties ${properties}/></style:style>`;

test.each(
  Object.entries({
    "a.docx": word(
      [
        heading("Chapter 1"),
        paragraph(
          `${run("She ")}${run("ran", "<w:strike/>")}${run("walked ")}${run("(fix) ", "<w:vanish/>")}${run("far", '<w:rStyle w:val="Inner"/>')}${run(" to ")}<w:r><w:ruby><w:rt>${run("とうきょう")}</w:rt><w:rubyBase>${run("東京")}</w:rubyBase></w:ruby></w:r>${run(".")}`,
        ),
        paragraph("A letter.", '<w:ind w:left="720" w:right="720"/>'),
        paragraph(
          `${run("She dreamt of the ")}${run("Argo", '<w:rStyle w:val="Thought"/>')}${run(".")}`,
          '<w:pStyle w:val="Dream"/>',
        ),
      ],
      {
        styles:
          style("Thought", "character", "<w:rPr><w:i/></w:rPr>") +
          style("Inner", "character", '<w:basedOn w:val="Thought"/>') +
          style("Dream", "paragraph", "<w:rPr><w:i/></w:rPr>"),
      },
    ),
    "a.epub": epub(
      [
        '<h1>Chapter 1</h1><p>She <del>ran</del>walked <span class="x">(fix) </span><span epub:type="t">far</span><a epub:type="noteref" href="#n">1</a> to <ruby>東京<rp>(</rp><rt>とうきょう</rt></ruby>.<sup><a href="n.xhtml#n">2</a></sup></p><blockquote><p>A letter.</p></blockquote><div id="d"><p>She dreamt of the <em>Argo</em>.</p></div>',
      ],
      '#d em { font-style: normal } p .x { display: none } [epub|type~="t"], #d > p { font: italic 1em serif } p::first-line { font-weight: bold }',
    ),
    "a.odt": odt(
      odtStyle("S", "text", 'style:text-line-through-style="solid"') +
        odtStyle("H", "text", 'text:display="none"') +
        odtStyle("I", "text", 'fo:font-style="italic"') +
        odtStyle("R", "text", 'fo:font-style="normal"') +
        odtStyle("D", "paragraph", 'fo:font-style="italic"') +
        odtStyle("Quotations", "paragraph", ""),
      '<text:h>Chapter 1</text:h><text:p>She<text:s/><text:span text:style-name="S">ran</text:span>walked <text:span text:style-name="H">(fix) </text:span><text:span text:style-name="I">far</text:span><text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Miles.</text:p></text:note-body></text:note> to <text:ruby><text:ruby-base>東京</text:ruby-base><text:ruby-text>とうきょう</text:ruby-text></text:ruby>.</text:p><text:p text:style-name="Quotations">A letter.</text:p><text:p text:style-name="D">She dreamt of the <text:span text:style-name="R">Argo</text:span>.</text:p>',
    ),
    "a.rtf": String.raw`{\rtf1\ansi{\fonttbl{\f0 Times;}{\f1\fcharset128 Mincho;}}{\*\generator x}{\header Page}\f0 Chapter 1\par
She {\strike ran}walked {\v (fix) }\i far\i0{\footnote Miles.}  to \u26481?{\f1\'8b\'9e}.\
\pard\li720 A letter.\par\pard\i She dreamt of the {\i0 Argo}.}`,
  }),
)("%s gives its prose, italics and quotations, and keeps hidden text apart", async (name, content) => {
  const book = await (await importer()).run(name, content);
  expect(book.read(1)).toBe(PROSE.replace("Argo*.*", "Argo."));
  expect(everything(join(book.path, "imported"))).toContain("(fix)");
});

test("an EPUB's hgroups give chapters their titles, under parts that are numbered alike", async () => {
  const group = (type, level, number, title) =>
    `<section epub:type="${type}"><hgroup><h${level}>${number}</h${level}><p>${title}</p></hgroup>${type === "part" ? "" : `<p>${P}</p>`}</section>`;
  const pages = [
    ["part", 2, "I", "Summer"],
    ["chapter", 3, "I", "Ebb"],
    ["chapter", 3, "II", "Who Goes There?"],
    ["part", 2, "II", "Winter"],
    ["chapter", 3, "I", "Frost"],
  ];
  const book = await (await importer()).run("a.epub", epub(pages.map((page) => group(...page))));
  expect([titles(book), book.read(2)]).toEqual([["Ebb", "Who Goes There?", "Frost"], `${P}\n`]);
});

const rtf = (text) => `{\\rtf1\\ansi ${text}}`;
const binderItem = (id, type, title, children = "", included = "<IncludeInCompile>Yes</IncludeInCompile>") =>
  `<BinderItem UUID="${id}" Type="${type}"><Title>${title}</Title><MetaData>${included}</MetaData><Children>${children}</Children></BinderItem>`;
const nwItem = (handle, parent, order, more = 'type="FILE" layout="DOCUMENT"', active = "yes") =>
  `<item handle="${handle}" parent="${parent}" order="${order}" ${more}><name active="${active}">${handle}</name></item>`;
const MANUSKRIPT = {
  MANUSKRIPT: "1",
  "outline/2-Ebb/folder.txt": "title:          Ebb\ntype:           folder\n",
  "outline/2-Ebb/0-A.md":
    "title:          A\nnotes:          Aside\n                and more\ncompile:        2\n\n\nOne *more*.",
  "outline/2-Ebb/1-B.md": "title:          B\n\n\nTwo.",
  "outline/2-Ebb/2-C.md": "title:          C\ncompile:        0\n\n\nAside.",
  "outline/10-Flood.md": "title:          Flood\n\n\nThree.",
  "characters/0-Odile.txt": "Name: Aside",
};
const PROJECTS = {
  "p/Tide.scrivx": {
    "Tide.scrivx": `<ScrivenerProject><Binder>${binderItem("D", "DraftFolder", "Draft", binderItem("P", "Folder", "Summer", binderItem("E", "Folder", "Ebb", binderItem("9", "Text", "A") + binderItem("1", "Text", "B") + binderItem("X", "Text", "Cut", "", ""))) + binderItem("5", "Text", "Flood"))}${binderItem("T", "TrashFolder", "Trash", binderItem("X", "Text", "Old"))}</Binder></ScrivenerProject>`,
    "Files/Data/9/content.rtf": rtf(
      String.raw`<$Scr_Ps::0>One \{\\Scrv_annot \\color=\{\\R=1\} \\text=fix it\\end_Scrv_annot\}{\i more}.<!$Scr_Ps::0>`,
    ),
    "Files/Data/9/notes.rtf": rtf("Aside."),
    "Files/Data/1/content.rtf": rtf("Two."),
    "Files/Data/5/content.rtf": rtf("Three."),
    "Files/Data/X/content.rtf": rtf("Aside."),
  },
  "p/nwProject.nwx": {
    "nwProject.nwx": `<novelWriterXML><content>${nwItem("n", "None", 0, 'type="ROOT" class="NOVEL"')}${nwItem("f", "n", 3)}${nwItem("t", "n", 0)}${nwItem("e", "n", 1)}${nwItem("s", "e", 0)}${nwItem("x", "e", 1, undefined, "no")}${nwItem("x", "n", 2, 'type="FILE" layout="NOTE"')}${nwItem("b", "None", 1, 'type="ROOT" class="TRASH"')}${nwItem("x", "b", 0)}</content></novelWriterXML>`,
    "content/t.nwd": "#! Tide\n\n>> A novel <<",
    "content/e.nwd": "%%~name: e\n## Ebb\n\n@pov: Odile\n% Aside\n\n### A\n\nOne [i]more[/i].[footnote:a]",
    "content/s.md": '+++\nname = "s"\n+++\n### B\n\nTwo.',
    "content/f.nwd": "## Flood\n\nThree.",
    "content/x.nwd": "## Aside\n\nAside.",
  },
  "p/MANUSKRIPT": MANUSKRIPT,
  "p/manuscript/Book.txt": {
    "manuscript/Book.txt": "\ufeffthanks.md\r\n\r\n# old.md\r\nz.md\r\nA.md\r\n",
    "manuscript/thanks.md": "{frontmatter}\n\n# With Thanks\n\nAside.\n\n{mainmatter}\n",
    "manuscript/z.md": "{sample: true}\n# Ebb {#ebb}\n\n%% Aside\nOne *more*.\n\n* * *\n\nTwo.",
    "manuscript/a.md": "# Flood\n\nThree.",
    "manuscript/old.md": "# Aside\n\nAside.",
  },
  p: {
    "Part 1/2 Ebb/scene 10.md": "Two.",
    "Part 1/2 Ebb/scene 2.md": "# Scene 2\n\nOne *more*.",
    "Part 1/2 Ebb/notes.md": "Aside.",
    "Part 1/Chapter 10 - Flood/a.rtf": rtf("Three."),
    "Trash/Chapter 1.md": "Aside.",
  },
};

test.each(Object.keys(PROJECTS))("%s gives its chapters in order, without its notes and trash", async (index) => {
  const { machine, run } = await importer();
  for (const [name, content] of Object.entries(PROJECTS[index])) machine.file(`p/${name}`, content);
  for (const [project_name, path] of Object.entries({ a: "p", b: index })) {
    const book = await run(path, undefined, { project_name });
    expect([titles(book), book.read(1), book.read(2)]).toEqual([
      ["Ebb", "Flood"],
      "One *more*.\n\n* * *\n\nTwo.\n",
      "Three.\n",
    ]);
  }
});

test("a Manuskript project in one file is read, and Book.txt cannot name a file outside its folder", async () => {
  const { machine, run } = await importer();
  expect(titles(await run("tide.msk", zip(MANUSKRIPT)))).toEqual(["Ebb", "Flood"]);
  machine.file("secret.md", "Quokka.");
  machine.file("p/a.md", P);
  expect(everything((await run("p/Book.txt", "a.md\n../secret.md")).path)).not.toContain("Quokka");
});

test("one file in Latin-1 keeps its place, and comes in with the next update", async () => {
  const { machine, run } = await importer();
  for (const [number, text] of ["Café.", Buffer.from("Déjà vu.", "latin1"), P].entries())
    machine.file(`d/Chapter ${number + 1}.txt`, text);
  const book = await run("d");
  expect([book.read(3), book.skipped[0].note]).toEqual([`${P}\n`, expect.stringContaining("line 1")]);
  const { chapters } = await run("d", undefined, { update: true, encoding: "latin1" });
  expect([chapters.map(({ change }) => change), book.read(2)]).toEqual([
    ["unchanged", "updated", "unchanged"],
    "Déjà vu.\n",
  ]);
});

test("one draft saved as Latin-1 holds up nothing but itself", async () => {
  const { app, fill, byHand, draftPath, prompt } = await withBook({ chapters: 0 });
  await fill("The quay.", "The gate.");
  await app.call("add_chapter", { title: "Next" });
  byHand(1, Buffer.from("The café.", "latin1"));
  for (const [tool, input] of [["search_manuscript", { query: "gate" }], ["check_continuity"], ["export_manuscript"]])
    expect((await app.call(tool, input)).warning).toContain("chapter-01-draft.md is not UTF-8");
  expect(await prompt(3)).toContain("The gate.");
  expect(await app.error("edit_chapter", { chapter: "all", find: "The", replace: "A" })).toContain("UTF-8");
  expect(readFileSync(draftPath(1), "latin1")).toBe("The café.");
});

test("an export that cannot replace the one that is open gets another name", async () => {
  const { app, fill, machine } = await withBook({ chapters: 0 });
  await fill("One.");
  await app.call("export_manuscript");
  await fill("Two.");
  // As Windows refuses while Word has the file open.
  const holder = machine.file(
    "hold.cjs",
    `const fs = require("node:fs"), { renameSync } = fs;
     fs.renameSync = (...paths) => {
       if (paths.some((path) => path.endsWith("manuscript.md"))) throw Object.assign(new Error("EBUSY"), { syscall: "rename" });
       renameSync(...paths);
     };`,
  );
  const { stdout } = await machine.runProcess(["call", "export_manuscript"], {
    env: { NODE_OPTIONS: `--require=${holder}` },
  });
  const { path, note } = JSON.parse(stdout);
  expect([readFileSync(path, "utf8"), note]).toEqual([
    expect.stringContaining("Two."),
    expect.stringContaining("open in another"),
  ]);
});

test("an import that is killed leaves no book, and can be run again", async () => {
  const { app, machine, run } = await importer();
  const path = machine.file("a.txt", `Chapter 1\n\n${P}\n\nChapter 2\n\nLater.`);
  const env = {
    NODE_OPTIONS: `--import=${new URL("../../support/kill-at-rename.mjs", import.meta.url)}`,
    KILL_AT_RENAME: "7",
  };
  const dry = await run(path, undefined, { dry_run: true });
  expect((await machine.runProcess(["call", "import_manuscript", JSON.stringify({ path })], { env })).code).toBe(
    "SIGKILL",
  );
  expect([existsSync(dry.path), (await app.call("list_books")).books]).toEqual([false, []]);
  expect((await run(path)).read(2)).toBe("Later.\n");
});

test.each([
  ["A <!-- x --> b<!-- y -->. <!-- z -->C", "A b. C"],
  ["A.\n\n<!-- x\n\ny -->\n\nB.", "A.\n\nB."],
  ["A.\n<!-- x -->\n\nB.", "A.\n\n\nB."],
  ["A <!-- open", "A <!-- open"],
])("%j is printed as %j", (text, printed) => expect(withoutComments(text)).toBe(printed));

test("exports leave out comments, keep emphasis beside CJK punctuation, and run right to left", async () => {
  const { app, fill } = await withBook({ chapters: 0 });
  await fill("הגשם ירד כל היום, ואיש לא בא אל הדלת.<!-- a note -->\n\n他說*「走吧。」*就走了。");
  const read = async (format, part) => {
    const bytes = readFileSync((await app.call("export_manuscript", { format })).path);
    return part ? strFromU8(unzipSync(bytes)[part]) : bytes.toString();
  };
  const [md, page, body] = [
    await read("md"),
    await read("epub", "book/c1.xhtml"),
    await read("docx", "word/document.xml"),
  ];
  expect(md + page + body).not.toContain("a note");
  expect(page).toMatch(/lang="he" dir="rtl".*<p dir="ltr">他說<em>「走吧。」<\/em>/s);
  expect(await read("epub", "book/package.opf")).toContain('page-progression-direction="rtl"');
  expect(body).toMatch(/<w:bidi\/>(?:(?!<\/w:p>).)*<w:rtl\/>(?:(?!<\/w:p>).)*הגשם/);
});

test("notes and old drafts beside the chapters are named, and not read", async () => {
  const { machine, run } = await importer();
  const asides = [
    "Outline.md",
    "characters.md",
    "Research notes/a.md",
    "Old drafts/Chapter 1.md",
    "Chapter 2/synopsis.md",
    "Chapter 2/notes on scene.md",
  ];
  for (const name of ["Chapter 1/1.md", "Chapter 2/1.md", ...asides]) machine.file(`d/${name}`, P);
  const book = await run("d");
  expect([book.chapters.length, book.read(2), book.skipped.length]).toEqual([2, `${P}\n`, asides.length]);
});

test("a chapter that is commented out stays a note", async () => {
  const { app, run } = await importer();
  const book = await run("a.md", `#\u00a0Chapter 1\n\n${P}\n\n<!--\n# Chapter 2\n\ncut\n-->\n\n# Chapter 2\n\n${P}\n`);
  expect([book.chapters.length, book.read(1)]).toEqual([2, `${P}\n\n<!--\n# Chapter 2\n\ncut\n-->\n`]);
  expect(readFileSync((await app.call("export_manuscript")).path, "utf8")).not.toContain("cut");
});

test("underlined titles may be sentences", async () => {
  const names = ["Who goes there?", "The end of it all.", "Run!"];
  expect(
    titles(await (await importer()).run("a.md", names.map((name) => `${name}\n---\n\n${P}\n`).join("\n"))),
  ).toEqual(names);
});

test("RTF's index entries are no prose, and its text boxes are kept", async () => {
  const rtf = String.raw`{\rtf1 ${P} {\xe{entry}}And{\shp{\*\shpinst{\shptxt boxed}}} then.\par}`;
  const book = await (await importer()).run("a.rtf", rtf);
  expect([book.read(1), book.skipped[0].title]).toEqual([`${P} And then.\n`, "Text boxes"]);
});

test.each([
  ["spaces at the ends of lines", '--- \ntitle: "Salt" \nauthor: Anon \n--- \n'],
  ["a comment", "---\n# For pandoc\ntitle: Salt\n---\n"],
  ["a blank line and a list", "---\ntitle: Salt\n\ntags:\n- sea\n---\n"],
])("front matter with %s is read as a clean one is", async (_, head) => {
  const book = await (await importer()).run("a.md", `${head}\n# Chapter 1\n\n${P}\n`);
  expect(book).toMatchObject({ title: "Salt", skipped: [{ title: "Metadata" }] });
  expect(book.read(1)).toBe(`${P}\n`);
});

test("front matter ends at its first rule, and prose between two rules is none", async () => {
  const { run } = await importer();
  expect((await run("a.md", `---\ntitle: Salt\n---\n\n  ${P}\n\n---\n\nShe left.\n`)).read(1)).toContain(P);
  for (const [index, lead] of ["", "\t", "- ", "INES: "].entries()) {
    const book = await run(`b${index}.md`, `---\nMonday: rain.\n\n${lead}${P}\n\n---\n\nShe left.\n`);
    expect(book.read(1), lead).toContain(P);
  }
  for (const [index, empty] of [" ", ' ""'].entries())
    expect((await run(`c${index}.md`, `---\ntitle:${empty}\n---\n\n${P}\n`)).title).toBe(`c${index}`);
});
