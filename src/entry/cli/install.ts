import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Config, loadConfig } from "../../config/config.ts";
import { findHost } from "../../hosts/hosts.ts";
import { Registration, type RegistrationOptions } from "../../hosts/registration.ts";
import { prepareHome } from "../../hosts/runtime.ts";
import { Masker } from "../../tool/masking/masker.ts";
import { print, warn } from "./terminal.ts";

export interface Options extends RegistrationOptions {
  dryRun?: boolean;
}

/** Saves the changes, or shows them in a dry run. Says whether any was saved. */
async function apply({ servers, changedFiles }: Registration, config: Config, { dryRun }: Options): Promise<boolean> {
  const masker = await Masker.create(config.settings.redact);
  for (const file of changedFiles) {
    if (!dryRun) file.save();
    print(dryRun ? `Would change ${file.path}:\n${await masker.text(file.difference())}` : `Changed ${file.path}.`);
  }
  if (changedFiles.length === 0) print(`Nothing to change in ${servers.path}.`);
  return changedFiles.length > 0 && !dryRun;
}

export async function install(hostName: string, options: Options): Promise<void> {
  const [host, config] = [findHost(hostName), loadConfig(options)];
  const registration = await Registration.open(host, config, options);
  registration.add(config, options);
  const dotenv = join(config.home, ".env");
  if (!existsSync(dotenv)) print(`${options.dryRun ? "Would create" : "Created"} ${dotenv}, for keys and settings.`);
  if (!options.dryRun) prepareHome(config.home);
  if (!(await apply(registration, config, options))) return;
  print("Restart the host to use Throughline.");
  if (options.project) warn("The entry names paths on this machine, so think before you commit it.");
}

export async function uninstall(hostName: string, options: Options): Promise<void> {
  const [host, config] = [findHost(hostName), loadConfig(options)];
  const registration = await Registration.open(host, config, options);
  registration.remove();
  if (await apply(registration, config, options)) print(`Your memory stays in ${config.home}.`);
}
