import { once } from "node:events";
import { createInterface, emitKeypressEvents } from "node:readline";

/** Where a person's answers come from. Undefined means that there are no more. */
export interface Answers {
  readKey(): Promise<string | undefined>;
  readLine(prompt: string): Promise<string | undefined>;
  close(): void;
}

function openTerminal(): Answers {
  const { stdin, stderr } = process;
  emitKeypressEvents(stdin);
  return {
    async readKey() {
      stdin.setRawMode(true).resume();
      const [, key] = await once(stdin, "keypress");
      stdin.setRawMode(false).pause();
      return key.ctrl || key.name === "escape" ? undefined : String(key.name);
    },
    readLine: (prompt) =>
      new Promise((resolve) => {
        const terminal = createInterface({ input: stdin, output: stderr }).once("close", () => resolve(undefined));
        terminal.question(prompt, (line) => {
          resolve(line);
          terminal.close();
        });
      }),
    close: () => stdin.pause(),
  };
}

/** A script gives one answer on each line. */
function openPipe(): Answers {
  const pipe = createInterface({ input: process.stdin });
  const lines = pipe[Symbol.asyncIterator]();
  const readLine = async (): Promise<string | undefined> => (await lines.next()).value;
  return {
    readKey: async () => (await readLine())?.trim().charAt(0).toLowerCase(),
    readLine,
    close: () => pipe.close(),
  };
}

export const openAnswers = (): Answers => (process.stdin.isTTY ? openTerminal() : openPipe());
