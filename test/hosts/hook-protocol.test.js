import { expect, test } from "vitest";
import { formatAnswer, toHookCall } from "../../src/hosts/hooks/protocol.ts";

test("a long answer is cut to the host's limit, between characters", () => {
  const answer = (host, text) => formatAnswer(text, "session-start", { host }, {});
  expect(answer("codex", "語".repeat(5000))).toBe("語".repeat(3333));
  expect(answer("claude-code", `a${"🙂".repeat(6000)}`)).toBe(`a${"🙂".repeat(4999)}`);
});

test("under WSL, the paths that Cursor sends from Windows are found", () => {
  const input = {
    cursor_version: "3.1",
    conversation_id: "c",
    workspace_roots: ["/c:/work/api"],
    transcript_path: String.raw`C:\Users\me\c.jsonl`,
  };
  expect(toHookCall(input, "claude-code", "/")).toMatchObject({
    host: "cursor",
    conversation: "c",
    folder: "/mnt/c/work/api",
    transcript: "/mnt/c/Users/me/c.jsonl",
  });
});
