// What hosts send to a hook, and take from it. Every start loads this, so it does not import the hosts' own files.
import { resolvePath } from "../../lib/paths.ts";
import { replaceControls } from "../../lib/text/inert.ts";
import type { HookCall } from "../hook-call.ts";
import { dropElements } from "../transcripts/reading/tags.ts";
import { listToolFiles } from "./tool-files.ts";

export type HookName = "session-start" | "capture" | "prompt" | "file" | "subagent-start";
export type HookInput = Record<string, unknown>;

/** For an input that does not name its event. */
const USUAL_EVENTS: Record<HookName, string> = {
  "session-start": "SessionStart",
  capture: "Stop",
  prompt: "UserPromptSubmit",
  file: "PostToolUse",
  "subagent-start": "SubagentStart",
};

/** Past this, Claude Code shows its model only a preview. */
const MAX_CHARS = 10_000;
/** Codex allows 2,500 tokens, and counts four bytes as one. */
const MAX_CODEX_BYTES = 10_000;

const INJECTED = ["hook_context", "session_context", "system-reminder", "ide_opened_file", "ide_selection"];

const firstText = (...values: unknown[]): string | undefined =>
  values.find((value): value is string => typeof value === "string" && value !== "");

/** Cursor and VS Code also run the hooks in Claude Code's settings, so their input outranks the command's word. */
function recogniseHost(input: HookInput, named: string | undefined): string | undefined {
  if (named && named !== "claude-code") return named;
  if (input.cursor_version) return "cursor";
  const transcript = firstText(input.transcript_path)?.replaceAll("\\", "/") ?? "";
  if (input.hookEventName || /copilot-chat\//i.test(transcript)) return "vscode";
  if (named) return named;
  if (input.turn_id || /\/rollout-[^/]*$/.test(transcript)) return "codex";
  if (/\/opencode[^/]*\.db$/.test(transcript)) return "opencode";
  if (/\/projects\/[^/]+\/[^/]+\.jsonl$/.test(transcript)) return "claude-code";
  return input.hook_event_name && input.timestamp ? "gemini" : undefined;
}

function recogniseOccasion(input: HookInput, host: string | undefined): HookCall["occasion"] {
  const event = firstText(input.hook_event_name, input.hookEventName) ?? "";
  // Gemini CLI sends its event before every turn, and only then looks whether there is anything to compress.
  const isCompacting = /^preCompact$/i.test(event) || (event === "PreCompress" && input.trigger === "manual");
  if (isCompacting || input.source === "compact") return "compaction";
  if (input.source !== "resume") return undefined;
  // Only these keep a hook's text in their transcript.
  return host === "claude-code" || host === "codex" ? "resumption" : "reload";
}

/** Hosts send their own notices as prompts, and put other text around the person's: Gemini CLI, our own start hook's. */
function extractTyped(prompt: string): string {
  const [typed = ""] = dropElements(prompt, INJECTED).split("--- Content from referenced files ---", 1);
  return typed.startsWith("<task-notification>") ? "" : typed;
}

/** The host runs a command that was not written for it. */
export const isBorrowed = ({ host }: HookCall, named: string | undefined): boolean =>
  host !== named && (host === "cursor" || host === "vscode");

/** `named` is the host that the command names, if any. Relative paths start at `from`. */
export function toHookCall(input: HookInput, named: string | undefined, from: string): HookCall {
  // On Windows, Cursor writes a root as /c:/work.
  const toPath = (text: string | undefined): string | undefined =>
    text && resolvePath(text.replace(/^\/(?=[a-z]:)/i, ""), from);
  const roots: unknown[] = Array.isArray(input.workspace_roots) ? input.workspace_roots : [];
  const [host, folder] = [recogniseHost(input, named), toPath(firstText(input.cwd, ...roots))];
  return {
    host,
    folder,
    conversation: firstText(input.conversation_id, input.session_id, input.sessionId),
    transcript: toPath(firstText(input.transcript_path)),
    subagent: firstText(input.agent_id, input.subagent_id),
    occasion: recogniseOccasion(input, host),
    prompt: extractTyped(firstText(input.prompt) ?? ""),
    files: listToolFiles(input.tool_input ?? input).map((file) => resolvePath(file, folder ?? from)),
  };
}

function fitLimit(text: string, host: string | undefined): string {
  const length =
    host === "codex" ? new TextEncoder().encodeInto(text, new Uint8Array(MAX_CODEX_BYTES)).read : MAX_CHARS;
  return text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
}

/** What a hook prints so that `text` reaches the host's model. */
export function formatAnswer(text: string, name: HookName, { host }: HookCall, input: HookInput): string {
  const context = fitLimit(replaceControls(text).toWellFormed(), host);
  if (host === "cursor") return JSON.stringify({ additional_context: context });
  const takesPlainText = name === "session-start" ? host !== "gemini" && host !== "vscode" : host === "opencode";
  if (takesPlainText) return context;
  const hookEventName = firstText(input.hook_event_name, input.hookEventName) ?? USUAL_EVENTS[name];
  return JSON.stringify({ hookSpecificOutput: { hookEventName, additionalContext: context } });
}
