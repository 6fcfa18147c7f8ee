import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import ignore from "ignore";
import { InputError } from "../../../lib/errors.ts";
import { isInside } from "../../../lib/paths.ts";
import { runGit } from "../code/git.ts";
import { realPath } from "../identity/locate.ts";

const CREDENTIAL_NAMES = [
  /\.env(?:[._-].*)?|.*\.env|\.envrc|\.dev\.vars(?:\..*)?/,
  /\.(?:npmrc|pypirc|netrc|pgpass|htpasswd|git-credentials|dockercfg)|_netrc|credentials|kubeconfig/,
  /id_(?:rsa|dsa|ecdsa|ed25519)[^.]*/,
  /(?:credentials|secrets?|client_secret.*|service[-_]?account.*)\.(?:json|ya?ml|toml|ini)/,
  /.*\.(?:pem|key|p12|pfx|jks|keystore|kdbx|ppk|tfstate|tfvars)/,
];
const CREDENTIAL_NAME = new RegExp(`^(?:${CREDENTIAL_NAMES.map(({ source }) => source).join("|")})$`, "i");
const CREDENTIAL_FOLDER = /(?:^|\/)(?:\.(?:ssh|aws|gnupg|kube)\/|\.docker\/config\.json)/i;
const BACKUP_SUFFIX = /(?:~|\.(?:bak|backup|old|orig|save|\d+))+$/i;
const TEMPLATE = /^\.env.*[._-](?:example|sample|template|dist)$/i;
const MAX_WALKED_FILES = 20_000;

/** A repository's own settings must not make git start a program. */
export const QUIET_GIT = ["-c", "core.fsmonitor=false", "--no-optional-locks"];
export const IGNORED = "It is ignored.";

export const splitNul = (output: string | undefined): string[] => output?.split("\0").filter(Boolean) ?? [];

function isCredentialFile(path: string): boolean {
  const name = basename(path).replace(BACKUP_SUFFIX, "");
  return CREDENTIAL_FOLDER.test(path) || (CREDENTIAL_NAME.test(name) && !TEMPLATE.test(name));
}

/** Git's failure looks like an empty answer, and then nothing would seem to be ignored. */
async function refuseUnreadable(top: string): Promise<void> {
  if ((await runGit(top, ["rev-parse", "--git-dir"])) !== undefined) return;
  throw new InputError(`Git cannot read ${top}, so nothing says which of its files are ignored.`, {
    next: "Run git status there to see why.",
  });
}

/** The folder whose files may be shown to a model. All paths that go in and out are absolute. */
export class Workspace {
  readonly top: string;
  readonly isRepository: boolean;
  readonly #dataFolder: string;

  constructor(top: string, dataFolder: string) {
    this.top = realPath(top);
    this.isRepository = existsSync(join(top, ".git"));
    this.#dataFolder = realPath(dataFolder);
    if (isInside(this.top, realPath(homedir())))
      throw new InputError(`${top} is the home folder, or holds it, and is no project.`, {
        next: "Pass a repository's folder as path.",
      });
  }

  name(path: string): string {
    return isInside(this.top, path) ? relative(this.top, path).replaceAll("\\", "/") || "." : path;
  }

  /** Why a path may not be shown, by its name and by where it leads. */
  findBar(path: string): string | undefined {
    const real = existsSync(path) ? realpathSync.native(path) : path;
    if (!isInside(this.top, real))
      return isInside(this.top, path) ? "It is a link that leaves the project." : "It is outside the project.";
    const names = [path, real].map((each) => this.name(each));
    if (names.some((name) => /(?:^|\/)\.git(?:\/|$)/i.test(name)) || isInside(this.#dataFolder, real)) return IGNORED;
    return names.some(isCredentialFile) ? "It is a credential file." : undefined;
  }

  /** Also one that has been committed in spite of that. */
  async selectIgnored(paths: string[]): Promise<Set<string>> {
    if (!this.isRepository) return new Set(paths.filter((path) => this.#isIgnoredWithoutGit(path)));
    // Git answers only for its own working tree, and a submodule is another.
    const tops = new Map(paths.map((path) => [path, this.#findTop(dirname(path))]));
    const ignored = await Promise.all(
      [...new Set(tops.values())].map(async (top) => {
        await refuseUnreadable(top);
        const names = paths.filter((path) => tops.get(path) === top).map((path) => `./${relative(top, path)}\0`);
        const output = await runGit(top, [...QUIET_GIT, "check-ignore", "--no-index", "-z", "--stdin"], names.join(""));
        return splitNul(output).map((name) => join(top, name));
      }),
    );
    return new Set(ignored.flat());
  }

  /** The files under a folder. Of an ignored folder, only the folder is given. */
  async list(folder: string): Promise<{ files: string[]; ignored: string[] }> {
    if (!this.isRepository) return this.#walk(folder);
    await refuseUnreadable(this.#findTop(folder));
    const list = async (...options: string[]): Promise<string[]> =>
      splitNul(await runGit(folder, [...QUIET_GIT, "ls-files", "-z", "--exclude-standard", ...options])).map((name) =>
        join(folder, name),
      );
    const [files, ignored] = await Promise.all([
      list("--cached", "--others"),
      list("--others", "--ignored", "--directory"),
    ]);
    return { files: [...new Set(files)].filter(existsSync).sort(), ignored };
  }

  #findTop(folder: string): string {
    return folder === this.top || !isInside(this.top, folder)
      ? this.top
      : existsSync(join(folder, ".git"))
        ? folder
        : this.#findTop(dirname(folder));
  }

  #isIgnoredWithoutGit(path: string): boolean {
    const slash = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? "/" : "";
    for (let folder = dirname(path); isInside(this.top, folder) && path !== this.top; folder = dirname(folder)) {
      const file = join(folder, ".gitignore");
      const rules = ignore()
        .add("node_modules")
        .add(existsSync(file) ? readFileSync(file, "utf8") : "");
      if (rules.ignores(relative(folder, path).replaceAll("\\", "/") + slash)) return true;
    }
    return false;
  }

  async #walk(start: string): Promise<{ files: string[]; ignored: string[] }> {
    const [folders, files, ignored]: [string[], string[], string[]] = [[start], [], []];
    for (const folder of folders) {
      for (const item of await readdir(folder, { withFileTypes: true })) {
        const path = join(folder, item.name);
        (!item.isDirectory()
          ? files
          : this.#isIgnoredWithoutGit(path) || basename(path) === ".git"
            ? ignored
            : folders
        ).push(path);
      }
      if (files.length > MAX_WALKED_FILES)
        throw new InputError(`${this.name(start)} holds over ${MAX_WALKED_FILES} files.`, {
          next: "Name a smaller folder.",
        });
    }
    return { files: files.sort(), ignored };
  }
}
