import { eq, sql } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { POST as demoSignIn } from "@/app/api/auth/sign-in/demo/route";
import { PASSWORD } from "@/e2e/harness/installation";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { auditEntries } from "@/lib/access/audit/tables";
import { attemptLimits, attemptOf, WINDOW_MS } from "@/lib/access/auth/attempts";
import { actorOfToken, actorOfUser, authenticate } from "@/lib/access/auth/authenticate";
import type { Identity } from "@/lib/access/auth/oidc";
import { signInWithPassword } from "@/lib/access/auth/passwords";
import { type SignedIn, sessionCookie } from "@/lib/access/auth/sessions";
import { signInWithIdentity } from "@/lib/access/auth/sso";
import { accountLinks, failedAttempts, sessions, tokens } from "@/lib/access/auth/tables";
import { createToken, listTokens, revokeToken } from "@/lib/access/auth/tokens";
import { can } from "@/lib/core/permissions/access";
import { LOCAL_HEADER } from "@/lib/platform/http/client-headers";
import { publishRuntime } from "@/lib/platform/runtime/runtime";
import { changePassword } from "./account";
import { getUser, listUsers } from "./directory";
import { createGrant, deleteGrant } from "./grants";
import { redeemLink } from "./links";
import { resetUser } from "./reset";
import { recoverAdmin, setupLink } from "./setup";
import { createUser, updateUser } from "./users";

const shop = { key: "shop-prod.tfstate", name: "shop-prod" };
const network = { key: "network.tfstate", name: "network" };

let t: TestRuntime;

const start = () =>
  startRuntime({
    STATEHOUSE_URL: "http://127.0.0.1:3000",
    // Never contacted: these tests begin from a verified identity.
    STATEHOUSE_OIDC_ISSUER: "http://127.0.0.1:1",
    STATEHOUSE_OIDC_CLIENT_ID: "statehouse",
    STATEHOUSE_OIDC_ROLES: "platform=operator,everyone=viewer",
  });

beforeAll(async () => {
  t = await start();
});
afterAll(() => t.close());

/** For a test that counts the admins, or uses up the audit log's allowance of refusals. */
async function useNewInstallation() {
  const shared = t;
  t = await start();
  onTestFinished(async () => {
    await t.close();
    t = shared;
  });
}

const from = (ip = "192.0.2.1") => ({ runtime: t.runtime, origin: { ip, userAgent: null } });
const tokenOf = (url: string) => new URL(url).searchParams.get("token")!;
const entries = () => t.runtime.db.select().from(auditEntries).orderBy(auditEntries.seq);
const statuses = async (acts: Promise<unknown>[]) =>
  (await Promise.allSettled(acts)).map((act) => (act.status === "fulfilled" ? 200 : act.reason.status)).sort();

function signIn(name: string, password = PASSWORD, ip?: string) {
  return signInWithPassword(from(ip), { email: `${name}@example.com`, password });
}

async function holderOf(session: SignedIn) {
  const cookie = (await sessionCookie(t.runtime, new Headers(), session)).split(";")[0]!;
  return (await authenticate(t.runtime, new Headers({ cookie })))?.actor;
}

async function everythingStored() {
  const tables = ["users", "accounts", "account_links", "failed_attempts", "tokens", "audit_entries"];
  const dumps = await Promise.all(tables.map((table) => t.runtime.db.execute(sql.raw(`select * from ${table}`))));
  return JSON.stringify(dumps.map(({ rows }) => rows));
}

describe("admins", () => {
  test("set-up links make one admin between them, and then no more are issued", async () => {
    await useNewInstallation();
    const setupLinks = [(await setupLink(t.runtime))!, (await setupLink(t.runtime))!];
    const redeeming = setupLinks.map((url, index) =>
      redeemLink(from(), {
        token: tokenOf(url),
        email: `first-${index}@example.com`,
        name: "Admin",
        password: PASSWORD,
      }),
    );
    expect(await statuses(redeeming)).toEqual([200, 404]);
    expect(await setupLink(t.runtime)).toBeUndefined();
  });

  test("the last one cannot be removed, by racing requests or in favour of one who is only invited", async () => {
    await useNewInstallation();
    for (const name of ["one", "other"]) await t.person("admin", name);
    const admins = (await listUsers(t.admin)).filter(({ role }) => role === "admin");
    await createUser(t.admin, { email: "invited-admin@example.com", name: "Invited", role: "admin" });
    const removals = admins.map(({ id }, index) =>
      updateUser(t.admin, id, index ? { role: null } : { disabled: true }),
    );
    expect(await statuses(removals)).toEqual([...admins.slice(1).map(() => 200), 409]);
    expect((await entries()).filter(({ action }) => action === "user.update")).toMatchObject([{ outcome: "refused" }]);
  });

  test("recovery enables an account, makes it an admin and signs in to it", async () => {
    await t.person("admin");
    const { actor } = await t.person("viewer", "locked-out");
    await updateUser(t.admin, actor.id, { disabled: true });
    await expect(recoverAdmin(t.admin, "typo@example.com")).rejects.toThrow(/The admins are/);
    const { url } = await recoverAdmin(t.admin, "Locked-Out@example.com");
    expect((await holderOf(await redeemLink(from(), { token: tokenOf(url), password: PASSWORD })))?.role).toBe("admin");
  });

  test("nobody else may change people, grants or tokens", async () => {
    const operator = await t.person("operator");
    const { id } = operator.actor;
    const acts = [
      updateUser(operator, id, { role: "admin" }),
      resetUser(operator, id),
      createGrant(operator, { userId: id, pattern: "*", role: "operator" }),
      createToken(operator, { name: "own", scopes: ["view"] }),
      listUsers(operator),
    ];
    expect(await statuses(acts)).toEqual(acts.map(() => 403));
  });
});

describe("passwords", () => {
  test("guesses sent together get no more answers than the limit, and do not lock out other addresses", async () => {
    await t.person("viewer", "guessed");
    const guesses = Array.from({ length: 12 }, (_, index) => signIn("guessed", `guess ${index}`, "192.0.2.2"));
    expect(await statuses(guesses)).toEqual([...Array(attemptLimits.accountAtAddress).fill(401), 429, 429]);
    await expect(signIn("guessed", PASSWORD, "192.0.2.2")).rejects.toMatchObject({ status: 429 });
    expect((await entries()).filter(({ ip }) => ip === "192.0.2.2")).toHaveLength(attemptLimits.accountAtAddress + 1);
    await signIn("guessed");
    await t.runtime.db.update(failedAttempts).set({ at: new Date(Date.now() - WINDOW_MS - 1) });
    await signIn("guessed", PASSWORD, "192.0.2.2");
  });

  test("failures count against an account from everywhere, and against an address for every account", async () => {
    const { actor } = await t.person("viewer", "sprayed");
    const failures = (count: number, of: (index: number) => [string, string]) =>
      Array.from({ length: count }, (_, index) => ({ ...attemptOf(t.runtime, ...of(index)), at: new Date() }));
    await t.runtime.db.insert(failedAttempts).values(failures(attemptLimits.address, (n) => [`${n}`, "192.0.2.3"]));
    await expect(signIn("sprayed", PASSWORD, "192.0.2.3")).rejects.toMatchObject({ status: 429 });
    await t.runtime.db.insert(failedAttempts).values(failures(attemptLimits.account, (n) => [actor.name, `${n}`]));
    await expect(signIn("sprayed")).rejects.toMatchObject({ status: 429 });

    const { link } = await resetUser(t.admin, actor.id);
    await redeemLink(from(), { token: tokenOf(link!.url), password: PASSWORD });
    const many = Array.from({ length: attemptLimits.accountAtAddress + 1 }, () => signIn("sprayed"));
    expect(await statuses(many)).toEqual(many.map(() => 200));
  });

  test("one typed into the email box is stored nowhere", async () => {
    await expect(signIn("hunter-two")).rejects.toThrow("The email or password is wrong.");
    expect((await entries()).at(-1)).toMatchObject({ action: "session.sign-in", outcome: "refused", ip: "192.0.2.1" });
    expect(await everythingStored()).not.toMatch(new RegExp(`hunter-two|${PASSWORD}`));
  });

  test("changing one needs the old one and ends other sessions, as expiry does", async () => {
    const person = await t.person("viewer", "changing");
    const before = await signIn("changing");
    const change = (currentPassword: string) =>
      changePassword(person, { currentPassword, newPassword: "another password" }, undefined);
    await expect(change("not it")).rejects.toMatchObject({ status: 400 });
    await change(PASSWORD);
    expect(await holderOf(before)).toBeUndefined();
    const after = await signIn("changing", "another password");
    expect(await holderOf(after)).toBeDefined();
    await t.runtime.db
      .update(sessions)
      .set({ expiresAt: new Date(0) })
      .where(eq(sessions.token, after.token));
    expect(await holderOf(after)).toBeUndefined();
  });

  test("a link stops working when it is used, replaced or expired, and a reset ends the old password", async () => {
    const { id, link } = await createUser(t.admin, { email: "invited@example.com", name: "Invited", role: "viewer" });
    const redeem = (url: string) => redeemLink(from(), { token: tokenOf(url), password: PASSWORD });
    const second = (await resetUser(t.admin, id)).link!.url;
    expect(await everythingStored()).not.toContain(tokenOf(second));
    const session = await redeem(second);
    expect(await statuses([redeem(link!.url), redeem(second)])).toEqual([404, 404]);
    const third = (await resetUser(t.admin, id)).link!.url;
    expect(await holderOf(session)).toBeUndefined();
    await t.runtime.db.update(accountLinks).set({ expiresAt: new Date(0) });
    expect(await statuses([signIn("invited"), redeem(third)])).toEqual([401, 404]);
  });
});

describe("tokens", () => {
  test("one does only what its scopes and grants allow, and is stored hashed", async () => {
    const scopes = ["plan:submit", "review"] as const;
    const { id, token } = await createToken(t.admin, {
      name: "ci",
      scopes: [...scopes],
      grants: [{ pattern: "shop-*" }],
    });
    const actor = (await actorOfToken(t.runtime, token))!;
    expect([can(actor, "plan:submit", shop), can(actor, "view", shop)]).toEqual([true, true]);
    expect([can(actor, "view", network), can(actor, "comment", shop), can(actor, "review", shop)]).not.toContain(true);
    expect((await listTokens(t.admin)).find((listed) => listed.id === id)?.lastUsedAt).not.toBeNull();
    expect((await everythingStored()) + JSON.stringify(await listTokens(t.admin))).not.toContain(token.slice(4));
  });

  test("disabling a person stops their cookie, their tokens, and tokens made with those", async () => {
    const creator = await t.person("admin", "creator");
    const session = await signIn("creator");
    const parent = await createToken(creator, { name: "parent", scopes: ["admin"] });
    const asParent = { ...creator, actor: (await actorOfToken(t.runtime, parent.token))! };
    const child = await createToken(asParent, { name: "child", scopes: ["view"] });
    await t.person("admin", "remaining");
    await updateUser(t.admin, creator.actor.id, { disabled: true });
    expect(await holderOf(session)).toBeUndefined();
    for (const { token } of [parent, child]) expect(await actorOfToken(t.runtime, token)).toBeUndefined();
    await expect(signIn("creator")).rejects.toThrow(/disabled/);

    await updateUser(t.admin, creator.actor.id, { disabled: false, role: "viewer" });
    expect(await holderOf(session)).toBeUndefined();
    expect((await actorOfToken(t.runtime, parent.token))?.scopes).toEqual(["view"]);
  });

  test("refused ones are audited, and a flood of them neither fills the log nor hides a revoked one", async () => {
    await useNewInstallation();
    const revoked = await createToken(t.admin, { name: "revoked", scopes: ["view"] });
    const expired = await createToken(t.admin, { name: "expired", scopes: ["view"] });
    await revokeToken(t.admin, revoked.id);
    await t.runtime.db
      .update(tokens)
      .set({ expiresAt: new Date(0) })
      .where(eq(tokens.id, expired.id));
    const before = (await entries()).length;
    for (let host = 0; host < 130; host++)
      await actorOfToken(t.runtime, `guess-${host}`, from(`198.51.100.${host}`).origin);
    for (const { token } of [revoked, revoked, expired]) expect(await actorOfToken(t.runtime, token)).toBeUndefined();
    const added = (await entries()).slice(before);
    expect(added.length).toBeLessThanOrEqual(102);
    expect(added.flatMap(({ subjectLabel }) => subjectLabel ?? [])).toEqual(["revoked", "expired"]);
  });
});

test("grants and the reveal permission take effect at once, and each change is audited", async () => {
  const { id } = await createUser(t.admin, { email: "granted@example.com", name: "Granted", role: null });
  const actor = async () => (await actorOfUser(t.runtime, id))!;
  await createGrant(t.admin, { userId: id, pattern: "shop-*", role: "operator" });
  const grant = await createGrant(t.admin, { userId: id, pattern: "shop-*", role: "reviewer" });
  expect((await actor()).grants).toEqual([{ pattern: "shop-*", role: "reviewer" }]);
  expect(can(await actor(), "reveal", shop)).toBe(false);
  await updateUser(t.admin, id, { scopes: ["reveal"] });
  expect([can(await actor(), "reveal", shop), can(await actor(), "reveal", network)]).toEqual([true, false]);
  await deleteGrant(t.admin, grant.id);
  expect(can(await actor(), "view", "any")).toBe(false);
  const about = (await entries()).filter(({ subjectHref }) => subjectHref === `/audit/people/${id}`);
  expect(about.map(({ action }) => action)).toEqual([
    "user.create",
    "grant.create",
    "grant.create",
    "user.permission",
    "grant.delete",
  ]);
});

test("one-click sign-in exists only in the demo, for local requests, and its session opens nothing else", async () => {
  await t.person("reviewer");
  const demo = { ...t.runtime, settings: { ...t.runtime.settings, demo: true }, memory: {} };
  const click = (headers: Record<string, string>) =>
    demoSignIn(new Request(t.runtime.settings.url, { method: "POST", headers, body: '{"role":"reviewer"}' }));
  publishRuntime(t.runtime);
  expect((await click({ [LOCAL_HEADER]: "true" })).status).toBe(404);
  publishRuntime(demo);
  expect((await click({})).status).toBe(404);
  const cookie = (await click({ [LOCAL_HEADER]: "true" })).headers.get("set-cookie")!.split(";")[0]!;
  expect((await authenticate(demo, new Headers({ cookie })))?.actor.name).toBe("reviewer@example.com");
  expect(await authenticate(t.runtime, new Headers({ cookie: cookie.replace("-demo", "") }))).toBeUndefined();
});

describe("single sign-on", () => {
  const sso = (name: string, claims: Partial<Identity> = {}) =>
    signInWithIdentity(from(), {
      issuer: "https://id.example.com",
      subject: name,
      email: `${name}@example.com`,
      emailVerified: true,
      name,
      groups: ["everyone"],
      ...claims,
    });

  test("links to an account only if both sides verified the address, and only once", async () => {
    const { actor } = await t.person("reviewer", "linked");
    expect(await sso("linked", { emailVerified: false })).toEqual({ fault: "unverified" });
    expect(await sso("linked")).toMatchObject({ user: { id: actor.id } });
    expect(await sso("linked", { subject: "another" })).toEqual({ fault: "taken" });
    await sso("claimed", { subject: "squatter", emailVerified: false });
    expect(await sso("claimed")).toEqual({ fault: "unverified" });
    await updateUser(t.admin, actor.id, { disabled: true });
    expect(await sso("linked")).toEqual({ fault: "disabled" });
  });

  test("makes an account only for someone whose groups have access, and notices when they lose it", async () => {
    expect(await sso("outsider", { groups: ["shop"] })).toEqual({ fault: "no-access" });
    expect((await listUsers(t.admin)).map(({ email }) => email)).not.toContain("outsider@example.com");
    await createGrant(t.admin, { group: "shop", pattern: "shop-*", role: "reviewer" });
    const session = (await sso("outsider", { groups: ["shop"] })) as SignedIn;
    expect(await holderOf(session)).toMatchObject({ role: null, grants: [{ pattern: "shop-*" }] });
    expect(await sso("outsider", { groups: [] })).toEqual({ fault: "no-access" });
    expect(await holderOf(session)).toMatchObject({ role: null, grants: [] });
  });

  test("a reset offers no password to someone whose access comes from a group", async () => {
    await createGrant(t.admin, { group: "network", pattern: "network", role: "viewer" });
    await createUser(t.admin, { email: "raised@example.com", name: "Raised", role: "viewer" });
    for (const [name, group] of Object.entries({ grouped: "platform", "by-grant": "network", raised: "platform" })) {
      const session = (await sso(name, { groups: [group] })) as SignedIn;
      const before = await holderOf(session);
      expect(await resetUser(t.admin, session.user.id)).toEqual({});
      expect(await holderOf(session)).toBeUndefined();
      expect(await getUser(t.admin, session.user.id)).toMatchObject({ status: "active", resetsByLink: false });
      expect(await holderOf((await sso(name, { groups: [group], subject: `new ${name}` })) as SignedIn)).toEqual(
        before,
      );
    }
    const { actor } = await t.person("viewer", "either");
    await sso("either", { groups: ["platform"] });
    expect((await resetUser(t.admin, actor.id)).link).toBeDefined();
  });

  test("a password does not carry what groups bring", async () => {
    await t.person("viewer", "both");
    expect((await holderOf((await sso("both", { groups: ["platform"] })) as SignedIn))?.role).toBe("operator");
    expect((await holderOf(await signIn("both")))?.role).toBe("viewer");
  });
});
