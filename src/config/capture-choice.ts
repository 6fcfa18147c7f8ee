import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const markerIn = (home: string): string => join(home, "state", "no-capture");

/** The user ran `install --no-capture`, and not `install --capture` since. */
export const isCaptureDeclined = (home: string): boolean => existsSync(markerIn(home));

export function saveCaptureChoice(home: string, isWanted: boolean): void {
  const marker = markerIn(home);
  if (isWanted) rmSync(marker, { force: true });
  else {
    mkdirSync(dirname(marker), { recursive: true, mode: 0o700 });
    writeFileSync(marker, "Capture is off until you run: throughline install --capture\n");
  }
}
