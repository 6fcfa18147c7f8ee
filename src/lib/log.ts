import { type DestinationStream, type Logger, pino } from "pino";

/** Writes a line of JSON for each record, with `at` as its first field. Import this file only when it is needed. */
export function createLogger(destination: DestinationStream): Logger {
  return pino(
    { base: null, formatters: { level: () => ({}) }, timestamp: () => `"at":"${new Date().toISOString()}"` },
    destination,
  );
}
