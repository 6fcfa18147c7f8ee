import { basename } from "node:path";
import * as v from "valibot";
import { listProjects, listTranscripts, readWorkingFolder } from "./cursor-folders.ts";
import type { TranscriptFormat } from "./format.ts";
import { listOf, listTexts, parseAs, Text, Time } from "./reading/fields.ts";
import { findLines, type LineFormat, openLines } from "./reading/json-lines.ts";
import { hash } from "./reading/source.ts";
import { listPatchedFiles, type Stamp, type Step, toCommand, toEdit, toMessage } from "./reading/steps.ts";
import { dropElements, joinTexts, readElement } from "./reading/tags.ts";

const PROJECT = /^(.*)[\\/]agent-transcripts[\\/]/;
const SUBAGENT = /[\\/]subagents[\\/][^\\/]*$/;
const EDIT_TOOL = /^(?:Write|StrReplace|Edit|MultiEdit|Delete|EditNotebook|ApplyPatch)$/;
const INJECTED = ["system_reminder", "attached_files", "code_selection", "timestamp"];

const Line = v.object({ role: v.picklist(["user", "assistant"]), message: v.object({ content: v.unknown() }) });
const ToolUse = v.object({
  type: v.literal("tool_use"),
  name: v.string(),
  input: v.union([v.string(), v.object({ command: Text, path: Text, file_path: Text, target_notebook: Text })]),
});

/** As in `Sunday, Aug 2, 2026, 3:51 AM (UTC+5:30)`. `Date` would take the zone for a comment. */
function parseTimestamp(text: string | undefined): string | undefined {
  const zoned = text?.replace(/\(UTC(?:([+-])(\d+)(?::(\d+))?)?\)/, (_, sign = "+", hours = "0", minutes = "00") => {
    return `GMT${sign}${hours.padStart(2, "0")}${minutes}`;
  });
  return parseAs(Time, zoned);
}

/** Cursor records no results, so nothing is known to have failed. */
function parseCall({ name, input }: v.InferOutput<typeof ToolUse>, stamp: Stamp): Step[] {
  if (typeof input === "string") return EDIT_TOOL.test(name) ? toEdit(stamp, listPatchedFiles(input), false) : [];
  if (name === "Shell") return toCommand(stamp, input.command, false);
  return EDIT_TOOL.test(name) ? toEdit(stamp, [input.path, input.file_path, input.target_notebook], false) : [];
}

/** Nothing has an id, so each is made from the one before. A prompt's time starts anew, and is the same in a copy. */
const parse: LineFormat["parse"] = (record, state, { conversation, folder, changedAt }) => {
  const line = parseAs(Line, record);
  if (!line) return [];
  const texts = listTexts(line.message.content);
  const stampNext = (...parts: string[]): Stamp => {
    state.last = hash(state.last ?? conversation, ...parts);
    return { id: state.last, at: state.at ?? new Date(changedAt).toISOString() };
  };
  if (line.role === "assistant") {
    const text = joinTexts(texts.map((block) => block.replace(/\[REDACTED\]\s*$/, "")));
    return [
      ...(text ? toMessage(stampNext("reply", text), "reply", text) : []),
      ...listOf(ToolUse, line.message.content).flatMap((use) => parseCall(use, stampNext(JSON.stringify(use)))),
    ];
  }
  const whole = texts.join("\n");
  const at = parseTimestamp(readElement(whole.split("<user_query>", 1).join(), "timestamp"));
  if (at && at !== state.at) Object.assign(state, { at, last: hash(folder, at) });
  const outside = dropElements(whole, INJECTED);
  const text = readElement(outside, "user_query") ?? (outside.startsWith("<") ? "" : outside);
  return text ? toMessage(stampNext("prompt", text), "prompt", text) : [];
};

const linesIn = (folder?: string): LineFormat => ({
  host: "cursor",
  paths: /\/agent-transcripts\/.*\.jsonl$/,
  identify(record, file) {
    if (!v.is(Line, record)) return v.is(v.object({ type: v.literal("turn_ended") }), record) ? "preamble" : undefined;
    if (SUBAGENT.test(file)) return "subagent";
    const project = PROJECT.exec(file)?.[1];
    return { conversation: basename(file, ".jsonl"), folder: folder ?? (project && readWorkingFolder(project)) };
  },
  parse,
});

export const cursor: TranscriptFormat = {
  open: (file) => openLines(linesIn(), file),
  async find(folders, workingFolders) {
    const found = listProjects(folders, workingFolders).map(({ project, folder }) =>
      findLines(linesIn(folder), listTranscripts(project), workingFolders),
    );
    return (await Promise.all(found)).flat();
  },
};
