import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import * as z from "zod";
import type { Settings } from "../../../config/settings.ts";
import { ConfigError } from "../../../lib/errors.ts";
import { fetchJson, readAnswer, type Service, ServiceError, send, unless } from "../../../lib/http-client.ts";
import { LostRace, type Memo } from "../../remote.ts";

const TREE_CHARS = 6_000_000;
const TREE_FILES = 400;
const WRITE_TIMEOUT_MS = 120_000;
const CACHED_CHARS = 80_000_000;

const Sha = z.object({ sha: z.string() });
const Tree = z.object({
  truncated: z.boolean().optional(),
  tree: z.array(z.object({ path: z.string(), type: z.string(), sha: z.string() })),
});
const About = z.object({ full_name: z.string(), private: z.boolean(), default_branch: z.string() });

const Snapshot = z.object({
  fullName: z.string(),
  branch: z.string(),
  etag: z.string().optional(),
  /** Both are absent in an empty repository. */
  head: z.string().optional(),
  tree: z.string().optional(),
  /** The blob of each file under the root, by its path from there. */
  files: z.record(z.string(), z.string()),
});
export type Snapshot = z.infer<typeof Snapshot>;

const escaped = (path: string): string => path.split("/").map(encodeURIComponent).join("/");
const hashBlob = (text: string): string => hash("sha1", `blob ${Buffer.byteLength(text)}\0${text}`);

/** One folder of a GitHub repository, on its default branch. */
export class Repository {
  readonly destination: string;
  readonly #service: Service;
  readonly #named: string;
  readonly #root: string;
  readonly #mayBePublic: boolean;
  readonly #memo: Memo;
  readonly #blobs = new LRUCache<string, string>({ maxSize: CACHED_CHARS, sizeCalculation: (text) => text.length + 1 });
  #snapshot: Snapshot | undefined;

  constructor(settings: Settings, openMemo: (destination: string) => Memo) {
    const token = settings.credential("GITHUB_TOKEN", "GH_TOKEN");
    this.#named =
      settings.text("THREADFORGE_STORAGE_REPO")?.replace(/^https:\/\/github\.com\/|(?:\.git)?\/?$/g, "") ?? "";
    if (!/^(?:[\w-]+\/)?(?!\.+$)[\w.-]+$/.test(this.#named))
      throw new ConfigError("No usable repository is named.", { next: "Set THREADFORGE_STORAGE_REPO to owner/name." });
    if (!token) throw new ConfigError("There is no GitHub token.", { next: "Set GITHUB_TOKEN or GH_TOKEN." });
    const segments = (settings.text("THREADFORGE_STORAGE_ROOT") ?? "Chatbot MCP data")
      .split(/[\\/]/)
      .filter((name) => !/^\.*$/.test(name));
    this.#root = segments.map((name) => `${name}/`).join("");
    const access = `Give ${token.variable} read and write access to the contents of ${this.#named}.`;
    const remedies = {
      0: "Check the network, and GITHUB_API_URL if it is set.",
      401: `Check ${token.variable}.`,
      403: access,
      404: `Create the repository, or correct THREADFORGE_STORAGE_REPO. ${access}`,
    };
    const base = settings.url("GITHUB_API_URL") ?? "https://api.github.com";
    const headers = {
      accept: "application/vnd.github+json",
      "user-agent": "throughline",
      "x-github-api-version": "2022-11-28",
    };
    this.#service = { name: "GitHub", base, token: () => token.value, headers, remedies };
    this.#mayBePublic = settings.flag("THROUGHLINE_ALLOW_PUBLIC_REPO");
    this.destination = `${new URL(base).host.replace(/^api\./, "")}/${this.#named}/${this.#root}`;
    this.#memo = openMemo(this.destination);
  }

  /** One conditional request, if nothing has changed. */
  async look(signal: AbortSignal): Promise<Snapshot> {
    this.#snapshot ??= Snapshot.safeParse(JSON.parse((await this.#memo.read()) ?? "0")).data;
    const known = this.#snapshot?.head ? await this.#refresh(this.#snapshot, signal) : undefined;
    if (known && known === this.#snapshot) return known;
    // A branch that is gone may have been renamed, and a 404 may also mean no access.
    const about = known ? undefined : await this.#about(signal);
    const empty = { fullName: about?.full_name ?? "", branch: about?.default_branch ?? "", files: {} };
    this.#snapshot = known ?? (await this.#refresh(empty, signal)) ?? empty;
    await this.#memo.write(this.#snapshot);
    return this.#snapshot;
  }

  /** By the blob API: the contents API gives nothing for a file over 1 MB. */
  async text({ fullName }: Snapshot, blob: string, signal: AbortSignal): Promise<string> {
    const cached = this.#blobs.get(blob);
    if (cached !== undefined) return cached;
    const { content } = await fetchJson(
      this.#service,
      { path: `/repos/${fullName}/git/blobs/${blob}`, signal },
      z.object({ content: z.string() }),
    );
    return new TextDecoder().decode(Buffer.from(content, "base64"));
  }

  /** One commit on top of a snapshot. Undefined text removes a file. */
  async commit(
    snapshot: Snapshot,
    files: Map<string, string | undefined>,
    message: string,
    signal: AbortSignal,
  ): Promise<void> {
    const about = await this.#about(signal);
    if (!about.private && !this.#mayBePublic) {
      throw new ServiceError(`${about.full_name} is public, so nothing was pushed.`, {
        next: "Make it private, or set THROUGHLINE_ALLOW_PUBLIC_REPO=true.",
      });
    }
    const write = (method: string, path: string, body: unknown) => ({
      method,
      path: `/repos/${snapshot.fullName}/${path}`,
      body,
      timeoutMs: WRITE_TIMEOUT_MS,
      signal,
    });
    if (!snapshot.head) {
      // Only the contents API can make a first commit.
      const content = Buffer.from("Generated by Throughline.\n").toString("base64");
      await send(
        this.#service,
        write("PUT", `contents/${escaped(`${this.#root}THROUGHLINE.md`)}`, { message: "Start", content }),
      ).catch(unless(409, 422));
      throw new LostRace();
    }
    const changes = [...files]
      .map(([path, text]) => ({ path, text: text?.toWellFormed() }))
      .filter(({ path, text }) => snapshot.files[path] !== (text === undefined ? undefined : hashBlob(text)));
    let tree = snapshot.tree;
    while (changes.length > 0) {
      let chars = 0;
      const count = changes.findIndex(({ text = "" }, index) => {
        chars += text.length;
        return index > 0 && (chars > TREE_CHARS || index >= TREE_FILES);
      });
      const entries = changes.splice(0, count < 0 ? changes.length : count).map(({ path, text }) => {
        if (text !== undefined && path.endsWith(".json")) this.#blobs.set(hashBlob(text), text);
        return {
          path: this.#root + path,
          mode: "100644",
          type: "blob",
          ...(text === undefined ? { sha: null } : { content: text }),
        };
      });
      // Without a base, every other file would be deleted.
      tree = (await fetchJson(this.#service, write("POST", "git/trees", { base_tree: tree, tree: entries }), Sha)).sha;
    }
    if (tree === snapshot.tree) return;
    const { sha } = await fetchJson(
      this.#service,
      write("POST", "git/commits", { message, tree, parents: [snapshot.head] }),
      Sha,
    );
    await send(
      this.#service,
      write("PATCH", `git/refs/heads/${escaped(snapshot.branch)}`, { sha, force: false }),
    ).catch(async (error: unknown) => {
      unless(409, 422)(error);
      // A protected branch refuses in the same way, and has not moved.
      throw (await this.look(signal)).head === snapshot.head && /protect|rule/i.test(String(error))
        ? error
        : new LostRace();
    });
  }

  async #about(signal: AbortSignal): Promise<z.infer<typeof About>> {
    const owner = this.#named.includes("/")
      ? ""
      : `${(await fetchJson(this.#service, { path: "/user", signal }, z.object({ login: z.string() }))).login}/`;
    return fetchJson(this.#service, { path: `/repos/${owner}${this.#named}`, signal }, About);
  }

  async #refresh(before: Snapshot, signal: AbortSignal): Promise<Snapshot | undefined> {
    const git = `/repos/${before.fullName}/git`;
    const request = {
      path: `${git}/ref/heads/${escaped(before.branch)}`,
      headers: before.etag ? { "if-none-match": before.etag } : undefined,
      signal,
    };
    const answer = await send(this.#service, request).catch(unless(404, 409));
    if (!answer) return undefined;
    const head =
      answer.response.status === 304
        ? before.head
        : readAnswer(this.#service, answer.text, z.object({ object: Sha })).object.sha;
    const etag = answer.response.headers.get("etag") ?? before.etag;
    if (head === before.head) return Object.assign(before, { etag });
    const { tree } = await fetchJson(
      this.#service,
      { path: `${git}/commits/${head}`, signal },
      z.object({ tree: Sha }),
    );
    return {
      ...before,
      etag,
      head,
      tree: tree.sha,
      files: Object.fromEntries(await this.#filesIn(git, tree.sha, "", signal)),
    };
  }

  /** A tree too large for one answer is read a level at a time. */
  async #filesIn(git: string, sha: string, prefix: string, signal: AbortSignal): Promise<[string, string][]> {
    const fetchTree = (query: string) =>
      fetchJson(this.#service, { path: `${git}/trees/${sha}${query}`, signal }, Tree);
    const whole = await fetchTree("?recursive=1");
    const files: [string, string][][] = [];
    for (const { path, type, sha: child } of whole.truncated ? (await fetchTree("")).tree : whole.tree) {
      const full = prefix + path;
      if (type === "blob" && full.startsWith(this.#root)) files.push([[full.slice(this.#root.length), child]]);
      const isOnTheWay = `${full}/`.startsWith(this.#root) || this.#root.startsWith(`${full}/`);
      if (type === "tree" && whole.truncated && isOnTheWay)
        files.push(await this.#filesIn(git, child, `${full}/`, signal));
    }
    return files.flat();
  }
}
