/** What a host tells a hook, in the same words for every host. */
export interface HookCall {
  /** As `install` names it. Undefined where neither the command nor its input tells. */
  host: string | undefined;
  folder: string | undefined;
  /** The host's id for the conversation. */
  conversation: string | undefined;
  /** The file in which the host records it. */
  transcript: string | undefined;
  /** The conversation starts again after a compaction. */
  isAfterCompaction: boolean;
}
