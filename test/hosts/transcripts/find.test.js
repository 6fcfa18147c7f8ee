import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { findHostMemory, findTranscripts } from "../../../src/hosts/transcripts/index.ts";
import {
  claudeCodeTranscript,
  codexTranscript,
  cursorTranscript,
  geminiTranscript,
  opencodeTranscript,
} from "../../support/transcripts.js";
import { newHome, readTranscript } from "./reading.js";

async function findFolders(folders, workingFolders) {
  const found = await findTranscripts(folders, workingFolders);
  const read = await Promise.all(found.map((transcript) => readTranscript(transcript)));
  return read.map(({ excerpts }, index) => `${found[index].host} ${excerpts[0].folder}`).sort();
}

function inNewFolder(file) {
  mkdirSync(dirname(file), { recursive: true });
  return file;
}

test.each([
  ["claude-code", claudeCodeTranscript, ".claude", (moved) => ({ claude: moved })],
  ["codex", codexTranscript, ".codex", (moved) => ({ codex: moved })],
  ["gemini", geminiTranscript, "", (moved) => ({ gemini: moved })],
  ["opencode", opencodeTranscript, ".local/share", (moved) => ({ data: moved })],
])(
  "%s: a folder's conversations are told from those of folders with like names",
  async (host, build, own, override) => {
    const home = newHome();
    for (const cwd of ["/a/shop", "/a/shop/web", "/a/shop-web", "/a/shopping", "/a-shop", "/a", "/b/tree"])
      build({ home, cwd }).prompt("Hi");
    const expected = ["/a/shop", "/a/shop/web", "/b/tree"].map((folder) => `${host} ${folder}`);
    expect(await findFolders({ home }, ["/a/shop", "/b/tree/"])).toEqual(expected);
    expect(await findFolders({ home: newHome(), ...override(join(home, own)) }, ["/a/shop", "/b/tree"])).toEqual(
      expected,
    );
  },
);

test("Cursor's folder is found on the disk, unless two have its name", async () => {
  const home = newHome();
  for (const name of ["shop", "shop/my docs", "shop-old", "shop/web", "shop-web"]) {
    mkdirSync(join(home, name));
    cursorTranscript({ home, cwd: join(home, name), trusted: false }).prompt("Hi");
  }
  const shop = join(home, "shop");
  expect(await findFolders({ home }, [shop])).toEqual([`cursor ${shop}`, `cursor ${join(shop, "my docs")}`]);
});

test("archived, compressed and older files are found, beside a damaged database", async () => {
  const home = newHome();
  const cwd = "/home/user/shop";
  const copy = (name, ...to) =>
    copyFileSync(new URL(`recordings/${name}`, import.meta.url), inNewFolder(join(home, ...to)));
  copy("codex-0.130.0.jsonl.zst", ".codex", "archived_sessions", "rollout-1.jsonl.zst");
  copy(
    "gemini-0.20.0.json",
    ".gemini",
    "tmp",
    createHash("sha256").update(cwd).digest("hex"),
    "chats",
    "session-1.json",
  );
  writeFileSync(inNewFolder(join(home, ".local", "share", "opencode", "opencode.db")), "SQLite format 3\0damaged");
  expect(await findFolders({ home }, [cwd])).toEqual([`codex ${cwd}`, `gemini ${cwd}`]);
});

test("Claude Code's shortened name for a long path is found", async () => {
  const home = newHome();
  const cwd = `/${"long/".repeat(42)}shop`;
  const project = dirname(claudeCodeTranscript({ home, cwd }).prompt("Hi").file);
  renameSync(project, `${project.slice(0, 200 - cwd.length)}-1x2y3z`);
  expect(await findFolders({ home }, [cwd])).toEqual([`claude-code ${cwd}`]);
});

test("a host's memory is that of these folders alone", () => {
  const home = newHome();
  const remember = (project) => {
    const file = inNewFolder(join(project, "memory", "MEMORY.md"));
    writeFileSync(file, "- Use pnpm.\n");
    return file;
  };
  const inClaude = (cwd) => remember(dirname(claudeCodeTranscript({ home, cwd }).prompt("Hi").file));
  const inGemini = (cwd) => remember(dirname(dirname(geminiTranscript({ home, cwd }).file)));
  const expired = (name) => remember(join(home, ".claude", "projects", name));
  for (const cwd of ["/a/shop-old", "/b-tree"]) [inClaude, inGemini].map((write) => write(cwd));
  expired("-a-shop-older");
  const expected = [
    { host: "claude-code", file: expired("-a-shop") },
    { host: "claude-code", file: inClaude("/a/shop/web") },
    { host: "gemini", file: inGemini("/a/shop") },
  ];
  expect(findHostMemory({ home }, ["/a/shop", "/b/tree"])).toMatchObject(expected);
});
