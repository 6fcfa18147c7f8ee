import { ConfigError } from "../lib/errors.ts";
import type { Credential, VariableReader } from "./variables.ts";

/** The names of the remotes that hold each kind of stream. A name may be one that does not exist. */
export interface RemoteNames {
  project: string[];
  thread: string[];
}

export interface AnythingLlmSettings {
  key: string;
  slug: string;
  baseUrl: string;
  mode: string;
}

export interface GitHubSettings {
  /** `owner/name`, or only the name. */
  repository: string;
  token: Credential;
  /** The folder in the repository. */
  root: string;
  apiUrl: string;
  mayBePublic: boolean;
}

export function readRemoteNames(read: VariableReader): RemoteNames {
  const backends = read.list("STORY_TELLER_BACKEND")?.map((name) => name.toLowerCase()) ?? [];
  return {
    project: backends.filter((name) => name !== "local" && name !== "none"),
    thread: read.text("THREADFORGE_STORAGE_REPO") ? ["github"] : [],
  };
}

export function readAnythingLlmSettings(read: VariableReader): AnythingLlmSettings {
  const [key, slug] = [read.text("ANYTHINGLLM_API_KEY"), read.text("ANYTHINGLLM_WORKSPACE_SLUG")];
  if (!key || !slug)
    throw new ConfigError("AnythingLLM is not set up.", {
      next: "Set ANYTHINGLLM_API_KEY and ANYTHINGLLM_WORKSPACE_SLUG.",
    });
  return {
    key,
    slug: slug.toLowerCase(),
    baseUrl: (read.url("ANYTHINGLLM_BASE_URL") ?? "http://127.0.0.1:3001").replace(/\/api(?:\/v1)?$/, ""),
    mode: read.text("ANYTHINGLLM_MODE")?.toLowerCase() ?? "chat",
  };
}

export function readGitHubSettings(read: VariableReader): GitHubSettings {
  const token = read.credential("GITHUB_TOKEN", "GH_TOKEN");
  const repository =
    read.text("THREADFORGE_STORAGE_REPO")?.replace(/^https:\/\/github\.com\/|(?:\.git)?\/?$/g, "") ?? "";
  if (!/^(?:[\w-]+\/)?(?!\.+$)[\w.-]+$/.test(repository))
    throw new ConfigError("No usable repository is named.", { next: "Set THREADFORGE_STORAGE_REPO to owner/name." });
  if (!token) throw new ConfigError("There is no GitHub token.", { next: "Set GITHUB_TOKEN or GH_TOKEN." });
  return {
    repository,
    token,
    root: read.text("THREADFORGE_STORAGE_ROOT") ?? "Chatbot MCP data",
    apiUrl: read.url("GITHUB_API_URL") ?? "https://api.github.com",
    mayBePublic: read.flag("THROUGHLINE_ALLOW_PUBLIC_REPO"),
  };
}
