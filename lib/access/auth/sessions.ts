import { createHmac, timingSafeEqual } from "node:crypto";
import { getCookies, parseCookies } from "better-auth/cookies";
import { eq, lt } from "drizzle-orm";
import { type AuditEvent, recordAudit } from "@/lib/access/audit/record";
import type { Actor } from "@/lib/core/permissions/access";
import { HOUR_MS } from "@/lib/core/time/units";
import { storable } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import { isSecure } from "@/lib/platform/http/client-headers";
import { ServiceError } from "@/lib/platform/process/errors";
import { randomId } from "@/lib/platform/runtime/ids";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { actorFrom, holderColumns, namedActor, readGroupGrants } from "./actors";
import { commonOptions } from "./better-auth";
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
  /** Undefined once the account is disabled. */
  actor: Actor | undefined;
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
  const session = { token: randomSecret(), expiresAt: new Date(Date.now() + hours * HOUR_MS) };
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

function cookieName(runtime: Runtime): string {
  return getCookies(commonOptions(runtime)).sessionToken.name;
}

function signed({ secret }: Runtime, token: string): string {
  return `${token}.${createHmac("sha256", secret).update(token).digest("base64")}`;
}

function tokenIn(runtime: Runtime, headers: Headers): string | undefined {
  const value = parseCookies(headers.get("cookie") ?? "").get(cookieName(runtime)) ?? "";
  const token = value.slice(0, Math.max(0, value.lastIndexOf(".")));
  const [given, expected] = [Buffer.from(value), Buffer.from(signed(runtime, token))];
  return given.length === expected.length && timingSafeEqual(given, expected) ? token : undefined;
}

const readSession = prepareRead(["token"], ({ token }) => {
  const { id, method, expiresAt } = sessions;
  return query
    .select({ id, method, expiresAt, user: holderColumns, disabledAt: users.disabledAt })
    .from(sessions)
    .innerJoin(users, eq(users.id, sessions.userId))
    .where(eq(sessions.token, token));
});

/** With the rights that its person has now, in one query. */
export async function sessionOf(runtime: Runtime, headers: Headers): Promise<Session | undefined> {
  const token = tokenIn(runtime, headers);
  if (!token) return undefined;
  const [[found], ofGroups] = await Promise.all([
    readSession(runtime.db, { token }),
    readGroupGrants(runtime.db),
  ]).catch(() => {
    const message = "The database is not answering. Try again in a moment.";
    throw new ServiceError("unavailable", message, "database-unavailable");
  });
  if (!found || found.expiresAt.getTime() <= Date.now()) return undefined;
  const { id, method, user, disabledAt } = found;
  const { passwords, oidc } = authSettings(runtime.settings);
  const stillOffered = {
    password: passwords,
    sso: oidc !== undefined,
    link: passwords,
    recovery: true,
    demo: runtime.settings.demo,
  };
  if (!stillOffered[method]) return undefined;
  // Otherwise someone taken out of a group could keep its access by using their password from then on.
  const actor = disabledAt ? undefined : actorFrom(runtime.settings, user, ofGroups, method === "sso");
  return { id, user: { id: user.id, email: user.email, name: user.name }, method, actor };
}

export async function signOut({ runtime, origin }: Visit, session: Session): Promise<void> {
  await peopleTransaction(runtime, async (tx) => {
    await tx.delete(sessions).where(eq(sessions.id, session.id));
    const actor = namedActor(session.user);
    await recordAudit(tx, { runtime, actor, origin }, { action: "session.sign-out", phrase: "signed out" });
  });
}

/** The Set-Cookie value. Without a session, it clears the cookie. */
export async function sessionCookie(runtime: Runtime, headers: Headers, session?: SignedIn): Promise<string> {
  const name = cookieName(runtime);
  const value = session ? signed(runtime, session.token) : "";
  const seconds = session ? Math.ceil((session.expiresAt.getTime() - Date.now()) / 1000) : 0;
  const secure = isSecure(runtime.settings, headers) ? "; Secure" : "";
  return `${name}=${encodeURIComponent(value)}; Max-Age=${seconds}; Path=/; HttpOnly; SameSite=Lax${secure}`;
}
