import { spawn } from "node:child_process";
import { expect, test } from "vitest";
import { inRepository, MAIN } from "../../support/world.js";

/** Runs the product at a terminal made by util-linux's `script`, and types `answer` at its question. */
function atTerminal(machine, args, answer) {
  const command = [process.execPath, MAIN, ...args].map((word) => `'${word}'`).join(" ");
  const child = spawn("script", ["-qec", command, "/dev/null"], { cwd: machine.root, env: machine.env });
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
    if (String(chunk).includes("[y/N]")) child.stdin.write(`${answer}\n`);
  });
  return new Promise((resolve) => child.on("close", (code) => resolve({ code, output })));
}

test.runIf(process.platform === "linux")(
  "at a terminal, forget asks first and saved escapes are not obeyed",
  async () => {
    const { app, machine } = await inRepository();
    const { id } = await app.save("memo", "Title \u001b]0;changed\u0007 trick.");
    expect((await atTerminal(machine, ["resume", "api"])).output).toContain("Title \ufffd]0;changed\ufffd trick.");
    expect((await atTerminal(machine, ["forget", id], "")).code).toBe(1);
    expect(await app.notes()).toHaveLength(1);
    expect((await atTerminal(machine, ["forget", id], "y")).code).toBe(0);
    expect(await app.notes()).toEqual([]);
  },
);
