import { withEngine } from "../../app/engine.ts";
import { type Config, type Flags, loadConfig } from "../../config/config.ts";

export async function serveHttp(config: Config, options: object): Promise<void> {
  const { serveOverHttp } = await import("../http/server.ts");
  await withEngine(config, (engine) => serveOverHttp(engine, options));
}

/** What runs when no command is given. */
export async function serveAsConfigured(flags: Flags): Promise<void> {
  const config = loadConfig(flags);
  if (config.settings.transport !== "stdio") return serveHttp(config, {});
  const { serveOverStdio } = await import("../mcp/stdio.ts");
  await withEngine(config, serveOverStdio);
}
