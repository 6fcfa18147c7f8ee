import { existsSync } from "node:fs";
import { join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { ConfigError } from "../lib/errors.ts";
import { resolvePath } from "../lib/paths.ts";
import { type Dotenv, locateVariable, readDotenv } from "./dotenv.ts";
import { isFolderVariable } from "./names.ts";
import { Settings } from "./settings.ts";
import { expandHome, type Variables } from "./variables.ts";

const MAX_USER_NAME_CHARS = 200;

export const VERSION = manifest.version;

export const TOOLSETS = ["projects", "threads", "books"] as const;
export type Toolset = (typeof TOOLSETS)[number];

export interface Config {
  /** The data folder. */
  home: string;
  /** The settings file that was read, if any. */
  dotenv: Dotenv | undefined;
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

/** An earlier release took `$HOME` for a folder's name. What it stored there must still be found. */
function expandFolder(value: string): string {
  return value.startsWith("$HOME") && existsSync(resolvePath(value, resolvePath("~", "/"))) ? value : expandHome(value);
}

/** Hosts pass a setting that the user left blank as an empty string, or as its `${placeholder}`. */
function clean(variables: Variables): Variables {
  const entries = Object.entries(variables).map(([name, value = ""]) => [
    name,
    isFolderVariable(name) ? expandFolder(value.trim()) : value.trim(),
  ]);
  return Object.fromEntries(entries.filter(([, value = ""]) => value !== "" && !/^\$\{[^}]*\}(?:$|[\\/])/.test(value)));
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

  const environment = clean({
    ...process.env,
    ...(flags.home && { THROUGHLINE_HOME: resolvePath(flags.home, cwd) }),
  });
  const usualFile = join(resolveHome(environment), ".env");
  const file = flags.dotenv ? resolvePath(flags.dotenv, cwd) : existsSync(usualFile) && usualFile;
  const dotenv = file ? readDotenv(file) : undefined;
  const settings = { ...clean(dotenv?.variables ?? {}), ...environment };

  return {
    home: resolveHome(settings),
    dotenv,
    toolsets: readToolsets(flags.toolsets ?? settings.THROUGHLINE_TOOLSETS),
    workingFolder: resolvePath(environment.CLAUDE_PROJECT_DIR ?? ".", cwd),
    userName: (environment.USER ?? environment.USERNAME ?? "local")
      .replace(/\p{Cc}/gu, " ")
      .slice(0, MAX_USER_NAME_CHARS),
    settings: new Settings(settings, (name) =>
      dotenv && !(name in environment) ? locateVariable(dotenv, name) : undefined,
    ),
  };
}

/** The environment for running git, less the variables by which a git hook would point it at another repository. */
export function gitEnvironment(): Variables {
  const redirects = /^GIT_(?:DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|CONFIG)$/i;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !redirects.test(name)));
}
