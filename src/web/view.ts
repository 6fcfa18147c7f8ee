import { Hono } from "hono";
import type { Environment } from "./exchange.ts";
import type { Gate } from "./gate.ts";
import type { Reach } from "./origins.ts";

export function view(_gate: Gate, _reach: Reach): Hono<Environment> {
  return new Hono<Environment>();
}
