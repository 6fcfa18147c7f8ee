import * as z from "zod";
import type { Context } from "../../app/context.ts";
import { decideFinding, readFindings } from "../../app/people/projects.ts";
import { noteLine } from "../../features/projects/context/markdown.ts";
import { FINDING_HEADINGS, type Finding } from "../../features/projects/review/findings.ts";
import { isPair, mayClose, type Verdict } from "../../features/projects/review/verdicts.ts";
import { explain, InputError } from "../../lib/errors.ts";
import { readArguments, Text } from "../../tool/arguments.ts";
import { type Answers, openAnswers } from "./answers.ts";
import type { Options } from "./commands.ts";
import { readAddress, warnOfNotices } from "./daily.ts";
import { print, printJson, warn } from "./terminal.ts";

const ACTIONS = new Map<string, Verdict["action"]>([
  ["k", "keep"],
  ["r", "replace"],
  ["d", "drop"],
  ["c", "close"],
]);

function listChoices(finding: Finding): string {
  const choices = isPair(finding)
    ? "[k]eep both, [r]eplace the second with the first, [d]rop the first"
    : `[k]eep, [r]eplace its text, [d]rop${mayClose(finding) ? ", [c]lose" : ""}`;
  return `${choices}, [s]kip, [q]uit`;
}

function describe(finding: Finding, place: string): string {
  const { reason, note, other } = finding;
  const lines = [noteLine(note), other && !isPair(finding) && "It would have replaced:", other && noteLine(other)];
  return [`\n${place}: ${FINDING_HEADINGS[reason]}`, ...lines].filter(Boolean).join("\n");
}

async function ask(answers: Answers, finding: Finding): Promise<Verdict | "skip" | "quit" | undefined> {
  for (;;) {
    print(listChoices(finding));
    const key = await answers.readKey();
    if (key === undefined) return process.stdin.isTTY ? "quit" : undefined;
    if (key === "q") return "quit";
    if (["s", "", "return", "space"].includes(key)) return "skip";
    const action = ACTIONS.get(key);
    if (!action || (action === "close" && !mayClose(finding))) continue;
    if (action !== "replace" || isPair(finding)) return { action };
    const text = (await answers.readLine("What holds now: "))?.trim();
    return text ? { action, ...readArguments(z.object({ text: Text }), { text }) } : "skip";
  }
}

/** Goes through what needs a person. Once there are no more answers, it only lists the rest. */
export async function review(context: Context, options: Options): Promise<void> {
  const address = readAddress(options);
  const { result, notices } = await readFindings(context, address);
  if (options.json) return printJson({ ...result, ...notices });
  warnOfNotices(notices);
  const { findings, project_id } = result;
  if (findings.length === 0) return print(`Nothing in ${project_id} needs a review.`);
  const answers = openAnswers();
  let [decided, hasAnswers] = [0, true];
  for (const [index, finding] of findings.entries()) {
    print(describe(finding, `${index + 1} of ${findings.length}`));
    try {
      const verdict: Awaited<ReturnType<typeof ask>> = hasAnswers ? await ask(answers, finding) : undefined;
      if (verdict === "quit") break;
      hasAnswers = verdict !== undefined;
      if (typeof verdict !== "object") continue;
      warnOfNotices((await decideFinding(context, address, finding, verdict)).notices);
      decided++;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      warn(explain(error));
    }
  }
  answers.close();
  print(`\n${decided} settled, ${findings.length - decided} left.`);
}
