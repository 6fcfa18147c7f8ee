import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { isSystemError } from "../../../lib/errors.ts";
import { parseJsonFile } from "../../../lib/json.ts";

/*
 * A change to several files happens whole or not at all. New contents are staged, then a plan is recorded, and from
 * that moment the change is made: by this process, or by the next to open the book. Files that move are gathered in
 * the staging folder first, since each may take another's name. Every step is a rename, so it can be repeated.
 */

export const WORK_FOLDER = ".throughline";
const SET_ASIDE = "history/set-aside";

const Inside = z
  .string()
  .refine((path) => !/^[\\/]|^[a-z]:|(?:^|[\\/])\.\.(?:[\\/]|$)/i.test(path), "leads out of the book");

const Step = z.object({
  from: Inside.optional(),
  to: Inside,
  /** The hash of what may be overwritten. Anything else that is found there is someone's work. */
  replaces: z.string().optional(),
  /** Whether such work keeps its place. Whichever does not is set aside. */
  yields: z.boolean().optional(),
});
type Step = z.infer<typeof Step>;
export type Change = Step & { content?: string | Uint8Array };

export const hashContent = (content: string | Uint8Array): string => hash("sha256", content).slice(0, 12);

export function setAsideName(path: string): string {
  return `${SET_ASIDE}/${new Date().toISOString().replace(/[:.]/g, "-")}-${basename(path)}`;
}

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}

function moveIntoPosition(root: string, staged: string, { to, replaces, yields }: Step): void {
  const target = join(root, to);
  const isTaken = existsSync(target) && hashContent(readFileSync(target)) !== replaces;
  if (isTaken) move(yields ? staged : target, join(root, setAsideName(to)));
  if (!(isTaken && yields)) move(staged, target);
}

/** Where an export goes while its own name cannot be had. */
export const toSpareName = (path: string): string => path.replace(/(?=\.\w+$)/, ".new");

/** Windows lets nobody replace a file that Word has open. For an export, that must not hold up the book. */
function place(root: string, staged: string, step: Step): void {
  try {
    moveIntoPosition(root, staged, step);
  } catch (error) {
    if (!isSystemError(error) || !step.to.startsWith("EXPORT-")) throw error;
    if (step.to.includes(".new.")) move(staged, join(root, setAsideName(step.to)));
    else place(root, staged, { to: toSpareName(step.to) });
  }
}

export const hasUnfinishedChange = (root: string): boolean =>
  ["gather.json", "place.json"].some((plan) => existsSync(join(root, WORK_FOLDER, "staged", plan)));

/** Carries out the change that has been recorded, if any. */
export function finishChange(root: string): void {
  const staging = join(root, WORK_FOLDER, "staged");
  const [gathering, placing] = [join(staging, "gather.json"), join(staging, "place.json")];
  const stepsIn = (path: string): Step[] => parseJsonFile(path, readFileSync(path, "utf8"), z.array(Step));
  if (existsSync(gathering)) {
    for (const [index, { from }] of stepsIn(gathering).entries()) {
      const staged = join(staging, String(index));
      if (from && !existsSync(staged) && existsSync(join(root, from))) move(join(root, from), staged);
    }
    renameSync(gathering, placing);
  }
  for (const [index, step] of existsSync(placing) ? stepsIn(placing).entries() : []) {
    if (existsSync(join(staging, String(index)))) place(root, join(staging, String(index)), step);
  }
  rmSync(staging, { recursive: true, force: true });
}

export function makeChange(root: string, changes: Change[]): void {
  if (changes.length === 0) return;
  const staging = join(root, WORK_FOLDER, "staged");
  mkdirSync(staging, { recursive: true });
  for (const [index, { content }] of changes.entries()) {
    if (content !== undefined) writeFileSync(join(staging, String(index)), content, { flush: true });
  }
  writeFileSync(join(staging, "plan"), JSON.stringify(changes.map((change) => Step.parse(change))), { flush: true });
  renameSync(join(staging, "plan"), join(staging, "gather.json"));
  finishChange(root);
}
