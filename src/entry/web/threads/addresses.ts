import { url } from "../ui/parts.ts";

export const threadUrl = (thread_id: string | undefined, turn?: number): string =>
  url("/thread", { thread_id, turn }) + (turn ? `#turn-${turn}` : "");
export const turnUrl = (thread_id: string, turn: number, sentence?: number): string =>
  url("/turn", { thread_id, turn, sentence });
export const artifactUrl = (thread_id: string | undefined, filename: string, version?: number): string =>
  url("/artifact", { thread_id, filename, version });
