import * as v from "valibot";
import { foldName } from "../../lib/text/fold.ts";
import { analyseTurn } from "../../search/signals/traits.ts";
import { readBody } from "../../storage/log/body.ts";
import { clockOrder, type Draft, derivedId, type Entry, ID } from "../../storage/log/entry.ts";
import { CATALOGUE, type Projectors, TURNS } from "../../storage/projections/projection.ts";
import type { NumberedEntry } from "../../storage/projections/turns.ts";

export const MESSAGE = "message";
export const SETTING = "setting";
/** For newer settings. An older release carries a kind that it does not know, but drops a setting whose name it does not. */
const ACCESS_SETTING = "access";
export const RECAP = "recap";
export const ARTIFACT = "artifact";

export const SETTINGS_PARTITION = "settings";
export const DELETED_PARTITION = "deleted";

/** The secondary key of every turn that edited files. */
export const EDITS = derivedId("edits");

export const MessageBody = v.object({
  role: v.string(),
  content: v.string(),
  name: v.optional(v.string()),
  model: v.optional(v.string()),
  truncated: v.optional(v.boolean()),
  /** The side that one of several models was given to argue, or that it compares their answers. */
  stance: v.optional(v.string()),
  synthesis: v.optional(v.boolean()),
  /** In a captured conversation: the git branch, and the files that the turn edited. */
  branch: v.optional(v.string()),
  files: v.optional(v.array(v.string())),
  /** The question that was stored with this reply. The first reply is one tick of the clock after it. */
  reply_to: v.optional(v.pipe(v.string(), v.regex(ID))),
});
export type MessageBody = v.InferOutput<typeof MessageBody>;

export interface Message extends MessageBody {
  turn: number;
  at: string;
}

/**
 * `project` holds a stream id, which is the same on every machine. `owner` names the token that began the thread, and
 * `host` the agent host from which it is captured. `sources` lists, with spaces between them, the streams of the hubs and
 * children whose notes its model has been shown. `alias` is the id that a token asked for, where that was taken.
 */
export const SETTING_NAMES = [
  "id",
  "title",
  "system_prompt",
  "model",
  "project",
  "owner",
  "host",
  "sources",
  "alias",
] as const;
export type SettingName = (typeof SETTING_NAMES)[number];
export const SettingBody = v.object({ name: v.picklist(SETTING_NAMES), value: v.optional(v.string()) });
export type Setting = v.InferOutput<typeof SettingBody>;

/** A summary of turns 1 to `to`. At 0 it tells of turns that another tool deleted before they were imported. */
export const RecapBody = v.object({
  text: v.string(),
  to: v.pipe(v.number(), v.safeInteger(), v.minValue(0)),
  model: v.optional(v.string()),
});
export type Recap = v.InferOutput<typeof RecapBody>;
export const RECAP_KEY = derivedId(RECAP);
export const INHERITED_RECAP_KEY = derivedId(RECAP, "inherited");

export const ArtifactBody = v.object({
  filename: v.string(),
  title: v.string(),
  kind: v.string(),
  /** Absent once it is deleted. */
  content: v.optional(v.string()),
  /** Who wrote this version, if a model did. */
  model: v.optional(v.string()),
});
export type Artifact = v.InferOutput<typeof ArtifactBody>;

export const threadStreamId = (threadId: string): string => derivedId("thread", threadId.normalize("NFC"));
const settingKey = (name: SettingName): string => derivedId(SETTING, name);
export const artifactKey = (filename: string): string => derivedId(ARTIFACT, foldName(filename));

export function settingDraft(name: SettingName, value: string | undefined, at?: string): Draft {
  const kind = name === "sources" || name === "alias" ? ACCESS_SETTING : SETTING;
  return { kind, key: settingKey(name), body: { name, value }, at };
}

export function recapDraft(recap: Recap, at?: string): Draft {
  return { kind: RECAP, key: recap.to === 0 ? INHERITED_RECAP_KEY : RECAP_KEY, body: recap, at };
}

export function artifactDraft(artifact: Artifact, at?: string): Draft {
  return { kind: ARTIFACT, key: artifactKey(artifact.filename), body: artifact, at };
}

export function parseBodies<Body>(schema: v.GenericSchema<Body>, entries: Entry[]): Body[] {
  return entries.flatMap(({ body }) => readBody(schema, body) ?? []);
}

/** The stream that these entries are of, if they are a thread's. Its id is known only if they hold the thread's. */
export function identifyThread(entries: Entry[]): { id?: string; type: "thread" } | undefined {
  if (!entries.some(({ kind }) => Object.hasOwn(threadProjectors, kind))) return undefined;
  const threadId = parseBodies(SettingBody, entries).find(({ name }) => name === "id")?.value;
  return { type: "thread", ...(threadId && { id: threadStreamId(threadId) }) };
}

export function parseMessages(entries: NumberedEntry[]): Message[] {
  return entries.flatMap(({ body, turn, at }) => {
    const message = readBody(MessageBody, body);
    return message ? [Object.assign(message, { turn, at })] : [];
  });
}

const projectSetting: Projectors[string] = ({ body }) => {
  const setting = readBody(SettingBody, body);
  // These say who may open the thread.
  if (setting?.name === "project" || setting?.name === "owner" || setting?.name === "sources")
    return { partition: CATALOGUE };
  return setting && { partition: SETTINGS_PARTITION, text: setting.name === "title" ? setting.value : undefined };
};

export const threadProjectors: Projectors = {
  [MESSAGE]: (entry) => {
    const body = readBody(MessageBody, entry.body);
    // Two machines may both have added an exchange at one clock. Each reply still follows its own question.
    const sortKey = body?.reply_to
      ? `${clockOrder({ clock: entry.clock - 1, id: body.reply_to })}1`
      : clockOrder(entry);
    if (!body) return undefined;
    const turn = analyseTurn(body.content, body.role, body.name);
    return { partition: TURNS, sortKey, text: body.content, turn, secondaryKeys: () => (body.files ? [EDITS] : []) };
  },
  [SETTING]: projectSetting,
  [ACCESS_SETTING]: projectSetting,
  [RECAP]: ({ body }) => {
    const recap = readBody(RecapBody, body);
    // Any other only repeats turns, which are searched themselves.
    return recap && { partition: RECAP, text: recap.to === 0 ? recap.text : undefined };
  },
  [ARTIFACT]: ({ body }) => {
    const artifact = readBody(ArtifactBody, body);
    if (artifact?.content === undefined) return artifact && { partition: DELETED_PARTITION };
    return { partition: ARTIFACT, text: `${artifact.title}\n${artifact.content}` };
  },
};
