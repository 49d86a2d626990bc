import { createHash, timingSafeEqual } from "node:crypto";
import { eq } from "drizzle-orm";
import type { Context } from "@/lib/runtime/context";
import type { Runtime } from "@/lib/runtime/runtime";
import { CLIENT_HEADER } from "@/lib/server/headers";
import { type Actor, adminTokenActor } from "./access";
import { authOf } from "./better-auth";
import { users } from "./tables";

function sameText(a: string, b: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(a), digest(b));
}

export async function actorOfToken(runtime: Runtime, token: string): Promise<Actor | undefined> {
  const { adminToken } = runtime.settings;
  return adminToken && sameText(token, adminToken) ? adminTokenActor : undefined;
}

/** Read afresh for each request, so that a change of role takes effect at once. */
export async function actorOfUser(runtime: Runtime, userId: string): Promise<Actor | undefined> {
  const [user] = await runtime.db.select().from(users).where(eq(users.id, userId));
  return (
    user && {
      kind: "user",
      id: user.id,
      name: user.email,
      displayName: user.name,
      role: user.role,
      grants: [],
      scopes: [],
    }
  );
}

async function actorOf(runtime: Runtime, headers: Headers): Promise<Actor | undefined> {
  const token = /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1];
  if (token) return actorOfToken(runtime, token);
  const session = await authOf(runtime).api.getSession({ headers });
  return session ? actorOfUser(runtime, session.user.id) : undefined;
}

export function originOf(headers: Headers): Context["origin"] {
  return { ip: headers.get(CLIENT_HEADER), userAgent: headers.get("user-agent") };
}

export async function authenticate(runtime: Runtime, headers: Headers): Promise<Context | undefined> {
  const actor = await actorOf(runtime, headers);
  return actor && { runtime, actor, origin: originOf(headers) };
}
