import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

export const DEFECT_LOG = "defects.log";
/** A full log becomes `defects.log.1`, in place of the one before. */
const MAX_LOG_BYTES = 256 * 1024;
const MAX_CAUSES = 3;
const MAX_FRAMES = 20;
const FRAME = /^ +at .{1,500}(?::\d+:\d+\)?|\(<anonymous>\))$/;

interface DefectLog {
  path: string;
  redact(text: string): string;
}

/** One for the process, so that a defect is logged wherever it is caught. */
let log: DefectLog | undefined;

export function keepDefectLog(folder: string, redact: DefectLog["redact"]): void {
  log = { path: join(folder, DEFECT_LOG), redact };
}

/** Where it happened and of what class, but never the message, which may quote anything. */
function trace(error: unknown, causes: number): object {
  if (!(error instanceof Error)) return { type: typeof error };
  const { stack = "", message, cause } = error;
  const afterMessage = stack.includes(message) ? stack.slice(stack.indexOf(message) + message.length) : "";
  const frames = afterMessage.split("\n").filter((line) => FRAME.test(line));
  return {
    type: error.constructor.name,
    code: "code" in error && /^[A-Z\d_]{1,40}$/.test(String(error.code)) ? error.code : undefined,
    stack: frames.slice(0, MAX_FRAMES).map((frame) => frame.trim()),
    cause: cause && causes > 0 ? trace(cause, causes - 1) : undefined,
  };
}

/** The file is opened for each line, since other processes append to it and rotate it too. */
function append(path: string, line: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size > 0 && size + Buffer.byteLength(line) > MAX_LOG_BYTES) renameSync(path, `${path}.1`);
  appendFileSync(path, line, { mode: 0o600 });
}

/** Logs a defect's stack, and answers the log that it goes to. */
export function recordDefect(error: unknown): DefectLog | undefined {
  if (!log) return undefined;
  const { path, redact } = log;
  import("./log.ts")
    .then(({ createLogger }) =>
      createLogger({ write: (line) => append(path, redact(line)) }).error(trace(error, MAX_CAUSES)),
    )
    // A log that cannot be written must not hide the failure that it was for.
    .catch(() => {});
  return log;
}
