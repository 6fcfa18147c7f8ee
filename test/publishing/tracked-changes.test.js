// LibreOffice itself accepts and rejects the changes, through a macro.
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { withBook } from "../support/book.js";
import { comment, commented, heading, paragraph, readPart, run, word } from "../support/documents.js";

const MACRO = `<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" script:language="StarBasic">
Sub Settle(source, command, target)
  Dim hidden(0) As New com.sun.star.beans.PropertyValue
  hidden(0).Name = "Hidden" : hidden(0).Value = True
  document = StarDesktop.loadComponentFromURL(source, "_blank", 0, hidden())
  createUnoService("com.sun.star.frame.DispatchHelper").executeDispatch(document.CurrentController.Frame, ".uno:" + command, "", 0, Array())
  Dim format(0) As New com.sun.star.beans.PropertyValue
  format(0).Name = "FilterName" : format(0).Value = "MS Word 2007 XML"
  document.storeToURL(target, format())
  document.close(True)
End Sub
</script:module>`;

test("LibreOffice accepts the tracked changes to the new text, and rejects them to the old", async () => {
  const { app, fill, byHand, edit, machine } = await withBook({ chapters: 0 });
  const office = (...args) =>
    execFileSync("soffice", ["--headless", ...args], { env: machine.env, timeout: 120_000, stdio: "pipe" });
  await fill(
    "The sea was *very* grey that day.\n\nThis paragraph goes.\n\n* * *\n\nShe left at noon, alone.",
    "The whole of this chapter goes.",
    "A last chapter stays.\n\nBut not its end.",
  );
  let count = 0;
  const readBack = async (path) => {
    const { book, chapters } = await app.call("import_manuscript", { path, project_name: `back-${++count}` });
    const texts = await Promise.all(
      chapters.map(async ({ chapter, title }) => [title, (await app.call("get_chapter", { book, chapter })).text]),
    );
    await app.call("load_book_project", { path: "my-novel" });
    return texts;
  };
  const exportDocx = async (more) =>
    (await app.call("export_manuscript", { format: "docx", include_drafts: true, ...more })).path;
  const before = await readBack(await exportDocx());
  await app.call("snapshot_book", { name: "sent" });
  const noted = paragraph(`${run("She left ")}${commented(0, run("at noon"))}${run(", alone.")}`);
  const returned = word(
    [
      heading("Chapter 1"),
      paragraph(`${run("The sea was ")}${run("very", "<w:i/>")}${run(" grey that day.")}`),
      paragraph("This paragraph goes."),
      paragraph("#"),
      noted,
    ],
    { comments: comment(0, "The editor", "So early?") },
  );
  await app.call("import_manuscript", { path: machine.file("returned.docx", returned), update: true });
  byHand(1, "The sea was very *pale* that day.\n\n* * *\n\nShe left at noon.\n\n> A quotation is new.\n\nSo is this.");
  byHand(3, "A last chapter stays.");
  await edit(2, { remove: true });
  await app.call("add_chapter", { title: "New", position: 2 });
  byHand(2, "Something else entirely.");
  const after = await readBack(await exportDocx());
  const source = join(machine.root, "tracked.docx");
  copyFileSync(await exportDocx({ changes_since: "sent" }), source);

  office("--terminate_after_init");
  machine.file(".config/libreoffice/4/user/basic/Standard/Module1.xba", MACRO);
  const settle = (command) => {
    const target = join(machine.root, `${command}.docx`);
    office(`macro:///Standard.Module1.Settle("${pathToFileURL(source)}","${command}","${pathToFileURL(target)}")`);
    return target;
  };
  const [accepted, rejected] = [settle("AcceptAllTrackedChanges"), settle("RejectAllTrackedChanges")];
  for (const path of [accepted, rejected]) expect(readPart(path)).not.toMatch(/<w:(?:ins|del) /);
  expect([await readBack(accepted), await readBack(rejected)]).toEqual([after, before]);
  expect(readPart(accepted, "comments")).toMatch(/The editor.*So early\?/s);

  const { chapters, suggestions } = await app.call("import_manuscript", { path: settle("SelectAll"), update: true });
  expect([chapters.map(({ change }) => change), suggestions]).toEqual([["unchanged", "unchanged", "unchanged"], 0]);
});
