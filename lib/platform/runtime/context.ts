import { type Actor, systemActor } from "@/lib/core/permissions/access";
import type { Runtime } from "./runtime";

/** The first argument of every service. */
export interface Context {
  runtime: Runtime;
  actor: Actor;
  origin: { ip: string | null; userAgent: string | null };
}

/** For what Statehouse does by itself, or a command on the server does. */
export function systemContext(runtime: Runtime, name = "statehouse"): Context {
  return { runtime, actor: systemActor(name), origin: { ip: null, userAgent: null } };
}
