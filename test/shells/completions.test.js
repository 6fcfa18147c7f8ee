import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { world } from "../support/world.js";

async function saveScript(shell) {
  const machine = world();
  return { machine, script: machine.file("completions", (await machine.run(["completions", shell])).stdout) };
}

test("fish completes commands and their options", async () => {
  const { machine, script } = await saveScript("fish");
  const complete = (line) =>
    execFileSync("fish", ["-c", "function throughline; end; source $argv[1]; complete -C $argv[2]", script, line], {
      encoding: "utf8",
      env: machine.env,
    }).match(/^\S+/gm);
  expect([complete("throughline sha"), complete("throughline token re"), complete("throughline done --dr")]).toEqual([
    ["share"],
    ["revoke"],
    ["--drop"],
  ]);
});

test("zsh completes commands and their options", async () => {
  const { machine, script } = await saveScript("zsh");
  // Completion runs only at a terminal, which zpty provides.
  const driver = `zmodload zsh/zpty; zpty shell zsh -f
    zpty -w shell "autoload compinit; compinit -u -D; source $1; throughline() { echo RAN:\\$*:END }"
    zpty -w shell "throughline $2"
    zpty -r shell output '*RAN:[a-z]*:END*'; print -r -- $output; zpty -d shell`;
  const type = (keys) =>
    execFileSync("zsh", ["-fc", driver, "zsh", script, keys], {
      encoding: "utf8",
      env: machine.env,
      timeout: 30_000,
    }).match(/RAN:([a-z].*):END/)[1];
  expect([type("tok\trev\t"), type("done --dr\t")]).toEqual(["token revoke", "done --drop"]);
});
