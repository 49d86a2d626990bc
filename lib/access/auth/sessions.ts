import { getCookies } from "better-auth/cookies";
import { makeSignature } from "better-auth/crypto";
import { eq, lt } from "drizzle-orm";
import { type AuditEvent, recordAudit } from "@/lib/access/audit/record";
import { storable } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { isSecure } from "@/lib/platform/http/client-headers";
import { ServiceError } from "@/lib/platform/process/errors";
import { randomId } from "@/lib/platform/runtime/ids";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { namedActor } from "./actors";
import { authOf, commonOptions } from "./better-auth";
import { peopleTransaction } from "./people-transaction";
import type { Visit } from "./refused-credentials";
import { randomSecret } from "./secrets";
import { authSettings } from "./settings";
import { type SignInMethod, sessions, type User, users } from "./tables";

type Person = Pick<User, "id" | "email" | "name">;

export interface SignedIn {
  user: Person;
  token: string;
  expiresAt: Date;
}

export interface Session {
  id: string;
  user: Person;
  method: SignInMethod;
}

const phrases: Record<SignInMethod, string> = {
  password: "signed in with a password",
  sso: "signed in with single sign-on",
  link: "signed in with a one-time link",
  recovery: "signed in with a link from the server",
  demo: "signed in to the demo",
};

/** Call it last in a `peopleTransaction`: it writes the audit entries, `earlier` first. */
export async function startSession(
  tx: Transaction,
  { runtime, origin }: Visit,
  { id, email, name }: Person,
  method: SignInMethod,
  earlier: AuditEvent[] = [],
): Promise<SignedIn> {
  // Groups are read only at sign-in, so a session that rests on them is short.
  const hours = authSettings(runtime.settings).sessionHours ?? (method === "sso" ? 12 : 7 * 24);
  const session = { token: randomSecret(), expiresAt: new Date(Date.now() + hours * 3_600_000) };
  const user = { id, email, name };
  await tx.delete(sessions).where(lt(sessions.expiresAt, new Date()));
  await tx.insert(sessions).values({
    ...session,
    id: randomId(),
    userId: id,
    method,
    ipAddress: origin.ip,
    userAgent: origin.userAgent && storable(origin.userAgent.slice(0, 300)),
  });
  await tx.update(users).set({ signedInAt: new Date() }).where(eq(users.id, id));
  await recordAudit(tx, { runtime, actor: namedActor(user), origin }, [
    ...earlier,
    { action: "session.sign-in", phrase: phrases[method], details: { method } },
  ]);
  return { ...session, user };
}

export async function sessionOf(runtime: Runtime, headers: Headers): Promise<Session | undefined> {
  if (!headers.has("cookie")) return undefined;
  const found = await authOf(runtime)
    .api.getSession({ headers })
    .catch(() => {
      // A bad cookie gives null. better-auth hides the cause of a failed query.
      const message = "The database is not answering. Try again in a moment.";
      throw new ServiceError("unavailable", message, "database-unavailable");
    });
  if (!found) return undefined;
  const method = found.session.method as SignInMethod;
  const { passwords, oidc } = authSettings(runtime.settings);
  const stillOffered = {
    password: passwords,
    sso: oidc !== undefined,
    link: passwords,
    recovery: true,
    demo: runtime.settings.demo,
  };
  return stillOffered[method] ? { id: found.session.id, user: found.user, method } : undefined;
}

export async function signOut({ runtime, origin }: Visit, session: Session): Promise<void> {
  await peopleTransaction(runtime, async (tx) => {
    await tx.delete(sessions).where(eq(sessions.id, session.id));
    const actor = namedActor(session.user);
    await recordAudit(tx, { runtime, actor, origin }, { action: "session.sign-out", phrase: "signed out" });
  });
}

/** The Set-Cookie value that better-auth reads back. Without a session, it clears the cookie. */
export async function sessionCookie(runtime: Runtime, headers: Headers, session?: SignedIn): Promise<string> {
  const { name } = getCookies(commonOptions(runtime)).sessionToken;
  const value = session ? `${session.token}.${await makeSignature(session.token, runtime.secret)}` : "";
  const seconds = session ? Math.ceil((session.expiresAt.getTime() - Date.now()) / 1000) : 0;
  const secure = isSecure(runtime.settings, headers) ? "; Secure" : "";
  return `${name}=${encodeURIComponent(value)}; Max-Age=${seconds}; Path=/; HttpOnly; SameSite=Lax${secure}`;
}
