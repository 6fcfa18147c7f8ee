import { ClientSecretCredential, DefaultAzureCredential, getBearerTokenProvider } from "@azure/identity";
import type { Settings } from "../../config/settings.ts";
import { errorMessage } from "../../lib/errors.ts";
import { ServiceError } from "../../lib/http-client.ts";

const SCOPE = "https://ai.azure.com/.default";
let provider: (() => Promise<string>) | undefined;

/** A token for Foundry, which is renewed before it expires. */
export async function foundryToken(settings: Settings): Promise<string> {
  try {
    // The library reads only the environment, and these may be in the settings file.
    const { tenant, client, secret } = settings.azure;
    provider ??= getBearerTokenProvider(
      tenant && client && secret ? new ClientSecretCredential(tenant, client, secret) : new DefaultAzureCredential(),
      SCOPE,
    );
    return settings.secrets.add("Entra token", await provider());
  } catch (error) {
    throw new ServiceError(
      `Signing in to Foundry failed: ${settings.redact(errorMessage(error)).split("\n")[0]?.slice(0, 200)}`,
      {
        next: "Run az login, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET.",
      },
    );
  }
}
