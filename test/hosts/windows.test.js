import { execFileSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { formatForWindows } from "../../src/hosts/command-line.ts";
import { world } from "../support/world.js";

test("a Windows command opens with no quote, which PowerShell would take for a string", () => {
  const command = String.raw`C:\Program Files\nodejs\node.exe`;
  const args = [String.raw`C:\Users\Zoë\main.js`, "--home", String.raw`C:\$work\x`, "hook"];
  expect(formatForWindows({ command, args })).toBe(
    `C:/"Program Files"/nodejs/node.exe "C:/Users/Zoë/main.js" --home C:/'$'work/x hook`,
  );
});

test("bash reads the same line word for word", () => {
  const args = ["C:/Program Files (x86)/a", "C:/O'Brien $HOME/`id`", "C:/a&b;c/“d”", "//home/zoë"];
  const line = formatForWindows({ command: "printf", args: ["%s|", ...args] });
  expect(execFileSync("bash", ["-c", line], { encoding: "utf8" })).toBe(`${args.join("|")}|`);
});

test("a repository's own file called git is never run", async () => {
  const machine = world();
  const cwd = machine.repository("api");
  const ran = join(machine.root, "ran");
  for (const name of ["api/git", "api/node_modules/.bin/git"])
    chmodSync(machine.file(name, `#!/bin/sh\n: > '${ran}'`), 0o755);
  const PATH = [".", "", cwd, join(cwd, "node_modules/.bin"), process.env.PATH].join(delimiter);
  const { code } = await machine.runProcess(["call", "append_project_note", '{"kind":"memo","note":"Quokkas."}'], {
    cwd,
    env: { PATH },
  });
  expect([code, existsSync(ran)]).toEqual([0, false]);
});
