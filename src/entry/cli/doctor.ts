import { callTool } from "../../app/chain.ts";
import type { Context } from "../../app/context.ts";
import { checkEnvironment } from "../../app/environment.ts";
import { describeBackups, findStoreProblem } from "../../app/health.ts";
import { isCaptureDeclined } from "../../config/capture-choice.ts";
import { findHost } from "../../hosts/hosts.ts";
import { type HookStatus, type HostStatus, inspectHosts } from "../../hosts/status.ts";
import { omitEmpty } from "../../tool/omit.ts";
import type { Options } from "./commands.ts";
import { describe, inspect } from "./embeddings.ts";
import { print, printJson } from "./terminal.ts";

function outline(value: unknown, indent = ""): string {
  if (typeof value !== "object" || value === null) return ` ${value ?? "none"}`;
  if (Array.isArray(value) && value.every((item) => typeof item === "string" && !item.includes(" ")))
    return ` ${value.join(", ") || "none"}`;
  const label = (name: string): string => (Array.isArray(value) ? "-" : `${name}:`);
  return Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([name, item]) => `\n${indent}${label(name)}${outline(item, `${indent}  `)}`)
    .join("");
}

function describeHook({ installed, last_run }: HookStatus): string {
  const state = installed ? "installed" : "not installed";
  if (last_run) return `${state}, last ran ${last_run.replace(/\.\d+/, "")}`;
  return installed ? "installed, never ran" : state;
}

function describeHost({ name, found, server, hooks, error }: HostStatus): string | Record<string, unknown> {
  const isKnown = found || server || error || hooks.some((hook) => hook.installed || hook.last_run);
  if (!isKnown) return "not found";
  const isWaiting = hooks.some((hook) => hook.installed && !hook.last_run);
  return {
    server: server ? "installed" : "not installed",
    ...Object.fromEntries(hooks.map((hook) => [`hook ${hook.name}`, describeHook(hook)])),
    note: isWaiting ? findHost(name).hooksNotice : undefined,
    error,
  };
}

export async function doctor(context: Context, options: Options): Promise<void> {
  const storeProblem = await findStoreProblem(context);
  const { ok, problems = [], ...rest } = await callTool(checkEnvironment, {}, context);
  const report = {
    ok: ok && !storeProblem,
    problems: omitEmpty([...problems, ...(storeProblem ? [storeProblem] : [])]),
    ...rest,
    backups: describeBackups(context.config),
  };
  const hosts = await inspectHosts(context.config);
  const isDeclined = isCaptureDeclined(context.config.home);
  const embeddings = await inspect(context);
  if (options.json) printJson({ ...report, embeddings, hosts, capture_declined: isDeclined });
  else {
    const described = Object.fromEntries(hosts.map((host) => [host.name, describeHost(host)]));
    const capture = isDeclined ? "off, until you run install --capture" : undefined;
    print(outline({ ...report, embeddings: describe(embeddings), hosts: described, capture }).trimStart());
  }
  if (!report.ok) process.exitCode = 1;
}
