import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { world } from "../support/world.js";

async function withSettings(content) {
  const machine = world();
  const path = machine.file(".throughline/.env", content);
  const { code, stdout, stderr } = await machine.run(["call", "check_environment"]);
  return { machine, path, code, stderr, report: code === 0 && JSON.parse(stdout) };
}

test.for(["$HOME/x", "$" + "{HOME}/x", '"$HOME/x"', "~/x", "%USERPROFILE%/x"])(
  "%s is in the home folder",
  async (folder) => {
    const { machine, report } = await withSettings(`STORYWRIGHT_PROJECTS_ROOT=${folder}\n`);
    expect(report.books_folder).toBe(join(machine.root, "x", "book_projects"));
    expect(report.warnings).toBeUndefined();
  },
);

test("$HOME and ~ stay as they are in a setting that is no folder", async () => {
  const { report } = await withSettings("OPENAI_API_KEY=key-0123456789\nTHROUGHLINE_MODELS=openai:$HOME/x,openai:~\n");
  expect(report.models.map(({ model }) => model)).toEqual(["openai:$HOME/x", "openai:~"]);
});

test("a folder that is really called $HOME keeps being used", async () => {
  const machine = world();
  const folder = machine.folder("$HOME/x");
  machine.file(".throughline/.env", "THROUGHLINE_HOME=$HOME/x\n");
  expect(JSON.parse((await machine.run(["call", "check_environment"])).stdout).home).toBe(folder);
  expect(existsSync(join(machine.root, "x"))).toBe(false);
});

test("a Windows path in double quotes keeps its backslashes", async () => {
  const { report } = await withSettings('STORYWRIGHT_PROJECTS_ROOT="C:\\Users\\nora\\repos\\" # books\r\n');
  expect(report.books_folder.replaceAll("\\", "/")).toMatch(/\/Users\/nora\/repos\/book_projects$/);
});

test.for(["500,000", "500_000", "500 000", "500'000"])("%s is half a million", async (number) => {
  expect((await withSettings(`THROUGHLINE_DAILY_TOKEN_LIMIT=${number}`)).report.usage.limit).toBe(500_000);
});

test("a comment may be in any encoding", async () => {
  const { report } = await withSettings(Buffer.from("# caf\xe9\nTHROUGHLINE_TOOLSETS=books # th\xe9\n", "latin1"));
  expect(report.toolsets).toEqual(["books"]);
});

test.for([
  ["THROUGHLINE_DAILY_TOKEN_LIMIT=500.000", "500000, or 500"],
  ["STORYWRIGHT_PROJECTS_ROOT=$DOCUMENTS/books", "$DOCUMENTS"],
  ["THROUGHLINE_CAPTURE_EXCLUDE=~/a,$WORK/b", "$WORK"],
  ["STORYWRIGHT_PROJECTS_ROOT=~/caf\xe9", "UTF-8"],
])("%s is refused, with its line", async ([line, cause]) => {
  const { code, stderr, path } = await withSettings(Buffer.from(`# Settings\n\n${line}\n`, "latin1"));
  expect(code).toBe(1);
  expect(stderr).toContain(`line 3 of ${path}`);
  expect(stderr).toContain(cause);
});

test("a line that does not do what was meant is named, without its value", async () => {
  const { report, stderr } = await withSettings(
    [
      "ANTROPIC_API_KEY=hunter2hunter2",
      "THROUGHLINE_DAILY_LIMIT=5",
      "SOMETHING_ELSE=1",
      "GEMINI_API_KEY hunter2hunter2",
      "HF_TOKEN=hunter2#hunter2",
      "THROUGHLINE_TOOLSETS=books",
      "THROUGHLINE_TOOLSETS=threads",
      "GH_TOKEN=$GITHUB_TOKEN",
    ].join("\n"),
  );
  expect(report.warnings).toEqual(
    [
      /^Line 1 .* ANTHROPIC_API_KEY\?/,
      /^Line 2 .* THROUGHLINE_DAILY_TOKEN_LIMIT\?/,
      /^Line 4 .* GEMINI_API_KEY=value/,
      /^Line 5 .* quotes/,
      /^Line 6 .* line 7/,
      /^Line 8 .* not expanded/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(stderr).toBe(`${report.warnings.join("\n")}\n`);
  expect(stderr).not.toContain("hunter2");
});
