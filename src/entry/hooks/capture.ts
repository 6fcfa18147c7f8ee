import type { Config } from "../../config/config.ts";
import type { HookCall } from "../../hosts/hook-call.ts";

export async function capture(_call: HookCall, _config: Config): Promise<undefined> {}
