import { existsSync } from "node:fs";
import { parse } from "ini";
import { ConfigError } from "../lib/errors.ts";
import { readText } from "../lib/files.ts";
import { resolvePath } from "../lib/paths.ts";
import type { Variables } from "./variables.ts";

const MAX_NPMRC_BYTES = 1024 * 1024;

export interface Registry {
  /** Without a closing slash. */
  url: string;
  authorization: string | undefined;
}

/** The user's own settings. A project's are not read: a cloned repository must not be able to redirect a token. */
function readSettings(variables: Variables): Map<string, string> {
  const given = new Map(
    Object.entries(variables).flatMap(([name, value = ""]): [string, string][] =>
      /^npm_config_/i.test(name) ? [[name.slice("npm_config_".length).toLowerCase(), value]] : [],
    ),
  );
  const file = resolvePath(given.get("userconfig") ?? ".npmrc", resolvePath("~", "/"));
  const saved = Object.entries(existsSync(file) ? parse(readText(file, MAX_NPMRC_BYTES)) : {});
  const expand = (value: unknown): string =>
    String(value).replace(/\$\{(\w+)\??\}/g, (_, name: string) => variables[name] ?? "");
  return new Map([...saved.map(([name, value]): [string, string] => [name.toLowerCase(), expand(value)]), ...given]);
}

/** Where npm would get a package from. npm itself may not be installed. */
export function findRegistry(variables: Variables, packageName: string): Registry {
  const settings = readSettings(variables);
  const named = settings.get(`${packageName.split("/")[0]}:registry`) ?? settings.get("registry");
  const address = URL.parse(named ?? "https://registry.npmjs.org");
  if (!address || !/^https?:$/.test(address.protocol))
    throw new ConfigError("npm's registry setting is not a usable address.", { next: "Start it with https://." });
  const path = address.pathname.replace(/\/+$/, "");
  const url = address.origin + path;
  const toBasic = (user: string, password: string): string =>
    `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
  if (address.username)
    return { url, authorization: toBasic(decodeURIComponent(address.username), decodeURIComponent(address.password)) };
  // Credentials are filed under the registry's address, or under any folder above it.
  for (const parts = path.split("/"); parts.length > 0; parts.pop()) {
    const read = (name: string): string | undefined =>
      settings.get(`//${address.host}${parts.join("/")}/:${name}`.toLowerCase());
    const [token, basic, user, password = ""] = ["_authToken", "_auth", "username", "_password"].map(read);
    if (token) return { url, authorization: `Bearer ${token}` };
    if (basic) return { url, authorization: `Basic ${basic}` };
    if (user) return { url, authorization: toBasic(user, Buffer.from(password, "base64").toString()) };
  }
  return { url, authorization: undefined };
}
