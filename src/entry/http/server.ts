import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import * as z from "zod";
import type { Engine } from "../../app/engine.ts";
import { watchForAbandonedWork } from "../../app/takeover.ts";
import { ConfigError, errorMessage } from "../../lib/errors.ts";
import { Name, readArguments } from "../../tool/arguments.ts";
import { Authenticator } from "./authenticator.ts";
import type { Logged } from "./exchange.ts";
import { isLoopback, isPrivate } from "./origins.ts";
import { createRoutes } from "./routes.ts";

/** How long requests and jobs get to finish. systemd waits 90 seconds. */
const DRAIN_MS = 60_000;
/** Longer than a proxy keeps an idle connection, so that it never reuses one that is closing. */
const KEEP_ALIVE_MS = 65_000;

const Listening = z.object({
  host: Name.default("127.0.0.1"),
  port: z.int().min(0).max(65_535).default(8000),
  auth: z.boolean().default(true),
});

const signalled = (): Promise<void> =>
  new Promise((resolve) => process.once("SIGTERM", resolve).once("SIGINT", resolve));

/** Serves until a signal comes, and resolves when what was in flight is done. */
export async function serveOverHttp(engine: Engine, options: object): Promise<void> {
  const { host, port, auth } = readArguments(Listening, options);
  const authenticator = await Authenticator.create(engine, auth);
  const { config, journal, models } = authenticator.owner;
  const publicAddress = config.settings.publicUrl;
  const exposure = { isOnLoopback: isLoopback(host), publicUrl: publicAddress ? new URL(publicAddress) : undefined };
  if (!auth && !isPrivate(exposure))
    throw new ConfigError("--no-auth works only on loopback.", {
      next: "Leave out --host and THROUGHLINE_PUBLIC_URL, or use tokens.",
    });
  // A wrong setting stops the start. A database that is only down shows in /healthz until it is back.
  await journal
    .read(async () => {})
    .catch((error: unknown) => {
      if (error instanceof ConfigError) throw error;
    });

  const inFlight = new Set<Logged>();
  const listener = getRequestListener(createRoutes(authenticator, exposure, inFlight).fetch, {
    overrideGlobalObjects: false,
  });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    if (!server.listening) response.setHeader("connection", "close");
    void listener(request, response);
  });
  const stopped = signalled();
  await once(server.listen(port, host.replace(/^\[|\]$/g, "")), "listening").catch((error: unknown) => {
    throw new ConfigError(`The server cannot listen: ${errorMessage(error)}.`, {
      next: "Choose another --port or --host.",
    });
  });
  engine.startBackgroundWork();
  const stopWatching = watchForAbandonedWork(authenticator.owner);

  const bound = server.address();
  const address = `http://${/^[^[].*:|^:/.test(host) ? `[${host}]` : host}:${typeof bound === "object" ? bound?.port : port}`;
  const link = auth && isPrivate(exposure) ? `/sign-in?key=${authenticator.openLink()} (good for ten minutes)` : "/";
  process.stdout.write(`MCP: ${publicAddress ?? address}/mcp\nWeb view: ${publicAddress ?? address}${link}\n`);
  if (publicAddress) process.stdout.write(`Listening on ${address}\n`);

  await stopped;
  stopWatching();
  server.close();
  let deadline = Date.now() + DRAIN_MS;
  void signalled().then(() => {
    deadline = 0;
  });
  while ((inFlight.size > 0 || !models.background.isIdle) && Date.now() < deadline) await sleep(10);
  server.closeAllConnections();
  await authenticator.close();
}
