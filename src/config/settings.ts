import { resolvePath } from "../lib/paths.ts";
import { type ModelSettings, readFoundryUrl, readModelSettings } from "./models.ts";
import type { VariableName } from "./names.ts";
import {
  type AnythingLlmSettings,
  type GitHubSettings,
  type RemoteNames,
  readAnythingLlmSettings,
  readGitHubSettings,
  readRemoteNames,
} from "./remotes.ts";
import { Secrets } from "./secrets.ts";
import { type Locate, VariableReader, type Variables } from "./variables.ts";

const USUAL_BACKUPS = 7;

export interface BookSettings {
  root: string;
  stateFolder: string;
  /** How much of the earlier chapters a writer is shown. */
  priorWords: number;
  priorCount: number;
}

export interface CaptureSettings {
  isOn: boolean;
  /** Absolute folders. */
  excluded: string[];
}

export interface EmbeddingSettings {
  model: string | undefined;
  hubUrl: string;
  hubToken: string | undefined;
}

/** Where the system and the hosts keep their own settings. */
export type SystemSettings = Record<
  | "configFolder"
  | "dataFolder"
  | "appData"
  | "localAppData"
  | "userProfile"
  | "claudeFolder"
  | "codexFolder"
  | "geminiHome"
  | "wslDistribution",
  string | undefined
>;

/**
 * Every setting, typed. A group is parsed when it is read, and throws a `ConfigError` if it is wrong, so that a
 * mistake stops only the part that needs it.
 */
export class Settings {
  readonly secrets: Secrets;
  readonly #variables: Variables;
  readonly #read: VariableReader;

  constructor(variables: Variables, locate: Locate = () => undefined) {
    this.secrets = new Secrets(variables);
    this.#variables = variables;
    this.#read = new VariableReader(variables, locate);
  }

  /** Masks every configured key. Services echo them, in errors above all. */
  readonly redact = (text: string): string => this.secrets.redact(text);

  /** Throws for a mistake that should stop a start, and not wait for the first call that meets it. */
  check(): void {
    void [this.models, this.books, this.backups];
  }

  get databaseUrl(): string | undefined {
    return this.#read.text("THROUGHLINE_DATABASE_URL");
  }

  /** How many daily backups of the embedded store to keep. */
  get backups(): number {
    const word = this.#read.text("THROUGHLINE_BACKUPS") ?? "on";
    if (/^(?:off|no|none|false)$/i.test(word)) return 0;
    return /^(?:on|yes|true)$/i.test(word) ? USUAL_BACKUPS : Math.ceil(this.#read.count("THROUGHLINE_BACKUPS") ?? 0);
  }

  get publicUrl(): string | undefined {
    return this.#read.url("THROUGHLINE_PUBLIC_URL");
  }

  get transport(): "stdio" | "http" {
    const name = this.#read.text("MCP_TRANSPORT")?.toLowerCase() ?? "stdio";
    if (name === "stdio") return name;
    if (/^(?:streamable[-_])?http$/.test(name)) return "http";
    throw this.#read.refuse("MCP_TRANSPORT", `is "${name}"`, "Set it to stdio or streamable-http.");
  }

  get models(): ModelSettings {
    return readModelSettings(this.#read);
  }

  get embeddings(): EmbeddingSettings {
    return {
      model: this.#read.text("THROUGHLINE_EMBEDDING_MODEL"),
      hubUrl: this.#read.url("HF_ENDPOINT") ?? "https://huggingface.co",
      hubToken: this.#read.text("HF_TOKEN"),
    };
  }

  /** npm's own settings may name any variable. */
  get npm(): Variables {
    return this.#variables;
  }

  get books(): BookSettings {
    const resolveFolder = (name: VariableName, usual: string): string =>
      resolvePath(this.#read.text(name) ?? usual, resolvePath("~", "/"));
    return {
      root: resolveFolder("STORYWRIGHT_PROJECTS_ROOT", "~/Documents/Throughline"),
      stateFolder: resolveFolder("STORYWRIGHT_STATE_DIR", "~/.storywright"),
      priorWords: this.#read.count("STORYWRIGHT_PRIOR_CHAPTERS_MAX_WORDS") ?? 12_000,
      priorCount: this.#read.count("STORYWRIGHT_PRIOR_CHAPTERS_MAX_COUNT") ?? 8,
    };
  }

  get capture(): CaptureSettings {
    const word = this.#read.text("THROUGHLINE_CAPTURE") ?? "on";
    // A folder's name may hold a space, and a colon separates only where it follows no drive letter.
    const folders = this.#read.text("THROUGHLINE_CAPTURE_EXCLUDE")?.split(/[,;\n]|(?<!(?:^|[,;:\s"'])[a-z]):/i) ?? [];
    return {
      // A word that is not understood must not leave it on.
      isOn: /^(?:1|true|yes|on)$/i.test(word),
      excluded: folders.filter((folder) => folder.trim()).map((folder) => resolvePath(folder, resolvePath("~", "/"))),
    };
  }

  get remotes(): RemoteNames {
    return readRemoteNames(this.#read);
  }

  get anythingLlm(): AnythingLlmSettings {
    return readAnythingLlmSettings(this.#read);
  }

  get github(): GitHubSettings {
    return readGitHubSettings(this.#read);
  }

  get foundryUrl(): string | undefined {
    return readFoundryUrl(this.#read);
  }

  get azure(): Record<"tenant" | "client" | "secret", string | undefined> {
    return {
      tenant: this.#read.text("AZURE_TENANT_ID"),
      client: this.#read.text("AZURE_CLIENT_ID"),
      secret: this.#read.text("AZURE_CLIENT_SECRET"),
    };
  }

  get system(): SystemSettings {
    return {
      configFolder: this.#read.text("XDG_CONFIG_HOME"),
      dataFolder: this.#read.text("XDG_DATA_HOME"),
      appData: this.#read.text("APPDATA"),
      localAppData: this.#read.text("LOCALAPPDATA"),
      userProfile: this.#read.text("USERPROFILE"),
      claudeFolder: this.#read.text("CLAUDE_CONFIG_DIR"),
      codexFolder: this.#read.text("CODEX_HOME"),
      geminiHome: this.#read.text("GEMINI_CLI_HOME"),
      wslDistribution: this.#read.text("WSL_DISTRO_NAME"),
    };
  }
}
