import { existsSync } from "node:fs";
import { join } from "node:path";
import { isCaptureDeclined, saveCaptureChoice } from "../../config/capture-choice.ts";
import { type Config, type Flags, loadConfig } from "../../config/config.ts";
import type { Host } from "../../hosts/host.ts";
import { findHost, HOSTS, isPresent } from "../../hosts/hosts.ts";
import { findScope, Registration, type Scope, type ScopeOptions } from "../../hosts/registration.ts";
import { prepareHome } from "../../hosts/runtime.ts";
import { explain, InputError } from "../../lib/errors.ts";
import { Masker } from "../../tool/masking/masker.ts";
import { print, warn } from "./terminal.ts";

export interface Options extends Flags, ScopeOptions {
  dryRun?: boolean;
  /** Undefined keeps the last choice. */
  capture?: boolean;
}

const listHosts = ({ top }: Scope): Host[] => HOSTS.filter(({ projectFile }) => !top || projectFile);

function findPresentHosts(scope: Scope): Host[] {
  const hosts = listHosts(scope).filter((host) => isPresent(host, scope.system.folders));
  if (hosts.length === 0)
    throw new InputError("No host was found.", { next: `Name one: ${HOSTS.map(({ name }) => name).join(", ")}.` });
  print(`Found ${hosts.map(({ name }) => name).join(", ")}.`);
  return hosts;
}

/** One host's broken file does not keep the others from their turn. */
function planEach<Plan>(hosts: Host[], plan: (host: Host) => Plan): Plan[] {
  return hosts.flatMap((host) => {
    try {
      return [plan(host)];
    } catch (error) {
      if (hosts.length === 1) throw error;
      warn(`Skipped ${host.name}. ${explain(error, { isLocal: true })}`);
      process.exitCode = 1;
      return [];
    }
  });
}

/** Saves the changes, or shows them in a dry run. */
async function apply({ changedFiles }: Registration, config: Config, { dryRun }: Options): Promise<void> {
  for (const file of changedFiles) {
    if (dryRun) {
      const masker = await Masker.create(config.settings.redact);
      print(`Would change ${file.path}:\n${await masker.text(file.difference())}`);
    } else {
      file.save();
      print(`Changed ${file.path}.`);
    }
  }
}

function describeCapture({ home, settings }: Config, captures: boolean): string {
  if (!captures) return "No conversation is captured, until you run install --capture.";
  if (!settings.capture.isOn) return "No conversation is captured while THROUGHLINE_CAPTURE is off.";
  const place = settings.databaseUrl ? "in your database" : `on this machine, in ${home}`;
  return (
    "In a repository, Throughline captures what you type, the agent's replies, its commands and the names of the files " +
    `it edits, with credentials masked, and keeps them ${place}. To leave that out, run install --no-capture.`
  );
}

export async function install(hostName: string | undefined, options: Options): Promise<void> {
  const config = loadConfig(options);
  const scope = await findScope(config, options);
  const captures = options.capture ?? !isCaptureDeclined(config.home);
  const plans = planEach(hostName ? [findHost(hostName)] : findPresentHosts(scope), (host) => {
    const registration = new Registration(host, config, scope);
    return { host, registration, ...registration.add(options, { captures }) };
  });
  const dotenv = join(config.home, ".env");
  if (!existsSync(dotenv)) print(`${options.dryRun ? "Would create" : "Created"} ${dotenv}, for keys and settings.`);
  if (!options.dryRun) {
    prepareHome(config.home);
    saveCaptureChoice(config.home, captures);
  }
  for (const { host, registration, allowedTools, hasChangedHooks } of plans) {
    await apply(registration, config, options);
    if (registration.changedFiles.length === 0) print(`Nothing to change in ${registration.servers.path}.`);
    if (allowedTools.length > 0) {
      const verb = options.dryRun ? "Would allow" : "Allowed";
      print(
        `${verb} ${host.name} to call these without asking, since none spends or removes: ${allowedTools.join(", ")}.`,
      );
    }
    if (hasChangedHooks && host.hooksNotice) print(host.hooksNotice);
  }
  const hasCaptureHook = plans.some(({ registration }) => registration.hooks.some(({ hook }) => hook === "capture"));
  if (hasCaptureHook || !captures) print(describeCapture(config, captures));
  const changed = plans.filter(({ registration }) => registration.changedFiles.length > 0);
  if (options.dryRun || changed.length === 0) return;
  print(`Restart ${changed.length > 1 ? "each" : "the"} host to use Throughline.`);
  if (options.project) warn("The entry names paths on this machine, so think before you commit it.");
}

export async function uninstall(hostName: string | undefined, options: Options): Promise<void> {
  const config = loadConfig(options);
  const scope = await findScope(config, options);
  const registrations = planEach(hostName ? [findHost(hostName)] : listHosts(scope), (host) => {
    const registration = new Registration(host, config, scope);
    registration.remove();
    return registration;
  });
  for (const registration of registrations) await apply(registration, config, options);
  if (registrations.every(({ changedFiles }) => changedFiles.length === 0))
    print(`Nothing to change in ${hostName ? registrations[0]?.servers.path : "any host's settings"}.`);
  else if (!options.dryRun) print(`Your memory stays in ${config.home}.`);
}
