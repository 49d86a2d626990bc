import type { Actor } from "@/lib/core/permissions/access";
import { CLIENT_HEADER } from "@/lib/platform/http/headers";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { actorOfUser } from "./actors";
import { sessionOf } from "./sessions";
import { actorOfToken } from "./token-actor";

export { actorOfToken, actorOfUser };

export function originOf(headers: Headers): Context["origin"] {
  return { ip: headers.get(CLIENT_HEADER), userAgent: headers.get("user-agent") };
}

async function actorOf(runtime: Runtime, headers: Headers): Promise<Actor | undefined> {
  const token = /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1];
  if (token) return actorOfToken(runtime, token, originOf(headers));
  return (await sessionOf(runtime, headers))?.actor;
}

export async function authenticate(runtime: Runtime, headers: Headers): Promise<Context | undefined> {
  const actor = await actorOf(runtime, headers);
  return actor && { runtime, actor, origin: originOf(headers) };
}
