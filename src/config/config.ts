import { existsSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import manifest from "../../package.json" with { type: "json" };
import { ConfigError } from "../lib/errors.ts";
import { readText } from "../lib/files.ts";
import { resolvePath } from "../lib/paths.ts";
import { Settings } from "./settings.ts";
import type { Variables } from "./variables.ts";

const MAX_DOTENV_BYTES = 1024 * 1024;
const MAX_USER_NAME_CHARS = 200;

export const VERSION = manifest.version;

export const TOOLSETS = ["projects", "threads", "books"] as const;
export type Toolset = (typeof TOOLSETS)[number];

export interface Config {
  /** The data folder. */
  home: string;
  /** The settings file that was read, if any. */
  dotenv: string | undefined;
  toolsets: Toolset[];
  /** Where relative paths start, and whose repository is the project when a call names none. */
  workingFolder: string;
  userName: string;
  settings: Settings;
}

export interface Flags {
  home?: string | undefined;
  dotenv?: string | undefined;
  toolsets?: string | undefined;
}

/** For what can be worked out again. It may be deleted at any time. */
export const cacheFolderIn = (home: string): string => join(home, "cache");

/** It is there while embeddings are on, beside what was downloaded for them. */
export const embeddingsChoiceIn = (home: string): string => join(home, "embeddings", "choice.json");

/** Hosts pass a setting that the user left blank as an empty string, or as its `${placeholder}`. */
function withoutBlanks(variables: Variables): Variables {
  const entries = Object.entries(variables).map(([name, value = ""]) => [name, value.trim()]);
  return Object.fromEntries(entries.filter(([, value = ""]) => value !== "" && !/^\$\{[^}]*\}(?:$|[\\/])/.test(value)));
}

function readDotenv(path: string): Variables {
  if (!existsSync(path))
    throw new ConfigError(`The settings file ${path} does not exist.`, { next: "Check --dotenv." });
  const entries = Object.entries(parse(readText(path, MAX_DOTENV_BYTES)));
  return withoutBlanks(Object.fromEntries(entries.map(([name, value]) => [name.toUpperCase(), value])));
}

function readToolsets(list: string | undefined): Toolset[] {
  const names = list?.toLowerCase().match(/[^\s,]+/g) ?? ["all"];
  const unknown = names.find((name) => name !== "all" && !TOOLSETS.some((toolset) => toolset === name));
  if (unknown) throw new ConfigError(`There is no toolset "${unknown}".`, { next: `Use ${TOOLSETS.join(", ")}.` });
  return TOOLSETS.filter((toolset) => names.includes(toolset) || names.includes("all"));
}

/**
 * Reads the environment, then one settings file. Nothing is read from the working directory, and a relative
 * home is not resolved against it: a cloned repository must not be able to redirect keys or memory.
 */
export function loadConfig(flags: Flags): Config {
  const cwd = process.cwd();
  const userFolder = resolvePath("~", cwd);
  const resolveHome = (variables: Variables): string =>
    resolvePath(variables.THROUGHLINE_HOME ?? ".throughline", userFolder);

  const environment = withoutBlanks({
    ...process.env,
    ...(flags.home && { THROUGHLINE_HOME: resolvePath(flags.home, cwd) }),
  });
  const usualFile = join(resolveHome(environment), ".env");
  const dotenv = flags.dotenv ? resolvePath(flags.dotenv, cwd) : existsSync(usualFile) ? usualFile : undefined;
  const settings = { ...(dotenv ? readDotenv(dotenv) : {}), ...environment };

  return {
    home: resolveHome(settings),
    dotenv,
    toolsets: readToolsets(flags.toolsets ?? settings.THROUGHLINE_TOOLSETS),
    workingFolder: resolvePath(environment.CLAUDE_PROJECT_DIR ?? ".", cwd),
    userName: (environment.USER ?? environment.USERNAME ?? "local")
      .replace(/\p{Cc}/gu, " ")
      .slice(0, MAX_USER_NAME_CHARS),
    settings: new Settings(settings),
  };
}

/** The environment for running git, less the variables by which a git hook would point it at another repository. */
export function gitEnvironment(): Variables {
  const redirects = /^GIT_(?:DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|CONFIG)$/i;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !redirects.test(name)));
}
