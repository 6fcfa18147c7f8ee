import { Masker } from "../../tool/masking/masker.ts";
import type { Request } from "./request.ts";

/** Takes credentials out of the arguments that are declared as masked. */
export async function mask({ policy, context, input, notices }: Request): Promise<void> {
  if (!policy.masked) return;
  const masker = await Masker.create(context.config.settings.redact);
  Object.assign(input, await masker.fields(input, policy.masked));
  if (masker.kinds.size > 0) notices.masked = [...masker.kinds];
}
