import { createInterface } from "node:readline/promises";
import { SingleBar } from "cli-progress";
import { replaceControls } from "../../lib/text/inert.ts";

/** Work that ends sooner needs no bar. */
const PROGRESS_DELAY_MS = 300;

/** A pipe often ends at a terminal too. */
function write(stream: NodeJS.WriteStream, text: string): void {
  const shown = replaceControls(text);
  stream.write(shown.endsWith("\n") ? shown : `${shown}\n`);
}

export const print = (text: string): void => write(process.stdout, text);
export const warn = (text: string): void => write(process.stderr, text);

/** JSON leaves some control characters as they are. Escaped, they reach a script whole. */
export function printJson(value: unknown): void {
  const json = JSON.stringify(value, null, process.stdout.isTTY ? 2 : 0);
  print(json.replace(/[\u007f-\u009f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`));
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

export function table(rows: (string | number)[][]): string {
  const measureColumn = (column: number): number => Math.max(...rows.map((row) => String(row[column]).length));
  const widths = rows[0]?.map((_, column) => measureColumn(column)) ?? [];
  const pad = (cell: string | number, column: number): string =>
    typeof rows.at(-1)?.[column] === "number"
      ? String(cell).padStart(widths[column] ?? 0)
      : String(cell).padEnd(widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

/** True without asking where nobody is there to answer. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return true;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl+C and Ctrl+D are a no.
  const answer = await terminal.question(`${question} [y/N] `).catch(() => "");
  terminal.close();
  return /^y(?:es)?$/i.test(answer.trim());
}

export interface Progress {
  update(done: number, total: number): void;
  /** Prints a line without tearing the bar. */
  warn(text: string): void;
}

/** Shows a bar on standard error while long work runs at a terminal. */
export async function withProgress<Result>(
  label: string,
  work: (progress: Progress) => Promise<Result>,
): Promise<Result> {
  const bar = new SingleBar({
    format: `${label} {bar} {percentage}%`,
    clearOnComplete: true,
    linewrap: true,
    barsize: 30,
  });
  const startedAt = Date.now();
  try {
    return await work({
      update(done, total) {
        if (bar.isActive) bar.update(done);
        else if (Date.now() - startedAt > PROGRESS_DELAY_MS) bar.start(total, done);
      },
      warn(text) {
        bar.stop();
        warn(text);
      },
    });
  } finally {
    bar.stop();
  }
}
