import { afterAll, describe, expect, test } from "vitest";
import { startRuntime } from "@/e2e/harness/runtime";
import { actorOfToken, actorOfUser } from "@/lib/access/auth/authenticate";
import type { Identity } from "@/lib/access/auth/oidc";
import { signInWithIdentity } from "@/lib/access/auth/sso";
import { createToken } from "@/lib/access/auth/tokens";
import { getUser } from "@/lib/admin/people/directory";
import { addAlias, updateUser } from "@/lib/admin/people/users";
import type { Context } from "@/lib/platform/runtime/context";
import { setPlanClosed } from "@/lib/review/plans/edit";
import { listPlans } from "@/lib/review/plans/list";
import type { PlanMeta } from "@/lib/review/plans/meta";
import { refused, resize, setUpReviews } from "@/lib/review/plans/testing";
import { addRevision, submitPlanByHint } from "@/lib/review/plans/upload";
import { loadAuthors } from "./accounts";

const house = await startRuntime({
  STATEHOUSE_URL: "http://127.0.0.1:3000",
  // Never contacted: these tests begin from a verified identity.
  STATEHOUSE_OIDC_ISSUER: "http://127.0.0.1:1",
  STATEHOUSE_OIDC_CLIENT_ID: "statehouse",
  STATEHOUSE_OIDC_ROLES: "*=reviewer",
});
const { first, second, store, approve, standingOf, open } = await setUpReviews(house);
const owner = await house.person("admin", "owner");

afterAll(() => house.close());

async function tokenOf(maker: Context): Promise<Context> {
  const { token } = await createToken(maker, { name: "ci", scopes: ["plan:submit", "admin"] });
  return { ...maker, actor: (await actorOfToken(house.runtime, token))! };
}

const ci = await tokenOf(owner);
let apps = 0;

async function submit(meta: PlanMeta = {}, by = ci) {
  const key = `app-${++apps}.tfstate`;
  await store(key, 1);
  return (await submitPlanByHint(by, { key }, resize(2), meta)).plan.id;
}

const expectBarred = (who: Context, id: string, revision = 1) =>
  expect(approve(who, id, revision)).rejects.toMatchObject(refused(403, "author"));
const authorsOf = async (id: string, revision = 1) => (await loadAuthors(house.runtime.db, id))(revision);
const viewsWith = async (who: Context, id: string) => {
  const has = async (view: "mine" | "waiting") =>
    (await listPlans(who, { view })).items.some(({ plan }) => plan.id === id);
  return { mine: await has("mine"), waiting: await has("waiting") };
};

test.each([
  ["under its ref", { ref: "again" }],
  ["as the same file", { sha256: "a".repeat(64) }],
])("an author is not shed by closing the plan and submitting it %s", async (name, meta) => {
  const key = `${name}.tfstate`;
  await store(key, 1);
  const { plan } = await submitPlanByHint(ci, { key }, resize(2), { ...meta, author: "first@example.com" });
  await setPlanClosed(ci, plan.id, true);
  const again = await submitPlanByHint(house.admin, { key }, resize(2), meta);
  await expectBarred(first, again.plan.id);
  await approve(second, again.plan.id);
});

describe("a token's owner", () => {
  test.each([
    ["nobody", {}],
    ["an empty author", { author: "" }],
    ["an author who has no account", { author: "1+nobody@users.noreply.github.com" }],
    ["a known person only after an unknown one", { detectedAuthors: "github.com/nobody,first@example.com" }],
  ])("cannot approve a plan that names %s", async (_, meta) => {
    const id = await submit(meta);
    await expectBarred(owner, id);
    expect((await open(owner, id)).state.reader.refusals.approve).toContain("Your token submitted");
    expect(await viewsWith(owner, id)).toEqual({ mine: true, waiting: false });
    expect((await authorsOf(id))[0]).toMatchObject({ accounts: [], tokenOwner: { name: "owner" } });
  });

  test("cannot approve through a token that their token made", async () => {
    await expectBarred(owner, await submit({}, await tokenOf(ci)));
  });

  test("can approve a known person's plan, until a different revision names nobody", async () => {
    const id = await submit({ author: "first@example.com" });
    expect(await viewsWith(owner, id)).toEqual({ mine: false, waiting: true });
    await approve(owner, id);
    expect((await addRevision(ci, id, resize(2))).standing.status).toBe("approved");
    await addRevision(ci, id, resize(3));
    await expectBarred(owner, id, 3);
    await expectBarred(first, id, 3);
  });
});

describe("aliases", () => {
  test("saying who an author is lapses their approval and frees the token's owner, and can be undone", async () => {
    const developer = await house.person("reviewer", "developer");
    const id = await submit({ author: "42+Dev@users.noreply.github.com" });
    await approve(developer, id);
    await addAlias(owner, developer.actor.id, "42+dev@users.noreply.github.com");
    expect(await standingOf(id)).toMatchObject({ status: "open", verdicts: [{ lapsed: expect.any(String) }] });
    expect(await authorsOf(id)).toMatchObject([{ accounts: [{ name: "developer" }], tokenOwner: null }]);
    expect(await viewsWith(developer, id)).toEqual({ mine: true, waiting: false });
    expect((await approve(owner, id)).standing.status).toBe("approved");
    await expectBarred(developer, await submit({ detectedAuthors: "github.com/dev" }));
    expect(await authorsOf(await submit({ author: "gitlab.com/dev" }))).toMatchObject([{ accounts: [] }]);

    await addRevision(ci, id, resize(2));
    await updateUser(owner, developer.actor.id, { aliases: [] });
    expect((await standingOf(id)).approvers).toMatchObject([{ name: "developer" }]);
  });

  test("only an admin gives one, and never one that is somebody else's", async () => {
    await expect(addAlias(first, first.actor.id, "@mine")).rejects.toMatchObject(refused(403));
    await addAlias(owner, first.actor.id, "@taken");
    for (const alias of ["@taken", "first@example.com"])
      await expect(addAlias(owner, second.actor.id, alias)).rejects.toMatchObject(refused(409, "alias-taken"));
  });

  test("an address with a tag, and an account made after the plan, are recognised", async () => {
    const id = await submit({ author: "Late Comer <late+git@example.com>" });
    await expectBarred(await house.person("reviewer", "late"), id);
  });
});

test("each revision has its own authors, and whoever only plans the same change again is not one", async () => {
  const id = await submit({ detectedAuthors: "first@example.com" });
  await approve(second, id);
  const again = await addRevision(ci, id, resize(2), { detectedAuthors: "second@example.com" });
  expect(again.standing.status).toBe("approved");
  await addRevision(ci, id, resize(3), { detectedAuthors: "first@example.com,second@example.com" });
  await expectBarred(second, id, 3);
  const { revisions } = (await open(owner, id)).state;
  expect(revisions.map(({ authors }) => authors.map(({ accounts }) => accounts[0]?.name))).toEqual([
    ["first"],
    ["first"],
    ["first", "second"],
  ]);
  expect(again.plan.author).toBe("first@example.com");
  expect((await addRevision(ci, id, resize(4), { author: "@third" })).plan.author).toBe("@third");
});

describe("at the identity provider", () => {
  async function signIn(subject: string, email: string, claims: Partial<Identity> = {}): Promise<Context> {
    const identity = { issuer: "https://git.example.com", subject, email, emailVerified: true, name: subject };
    const outcome = await signInWithIdentity(house.admin, { ...identity, groups: [], ...claims });
    if ("fault" in outcome) throw new Error(outcome.fault);
    return { ...house.admin, actor: (await actorOfUser(house.runtime, outcome.user.id))! };
  }

  test.each([
    ["verified", true, true, "new"],
    ["never verified", false, false, "new"],
    ["only claimed", true, false, "old"],
  ])("a new address that is %s is theirs, and so is the old one", async (kind, was, is, shown) => {
    const address = (age: string) => `${age}-${kind.replace(" ", "-")}@example.com`;
    await signIn(kind, address("old"), { emailVerified: was });
    const ids = [await submit({ author: address("old") }), await submit({ author: address("new") })];
    const person = await signIn(kind, address("new"), { emailVerified: is });
    expect(person.actor.name).toBe(address(shown));
    for (const id of [...ids, await submit({ author: address("old") })]) await expectBarred(person, id);
  });

  test("an address that another account has bars both, and moves to neither", async () => {
    const holder = await house.person("reviewer", "holder");
    await signIn("heir", "heir@example.com");
    const heir = await signIn("heir", "holder@example.com");
    expect(heir.actor.name).toBe("heir@example.com");
    const id = await submit({ author: "holder@example.com" });
    for (const who of [holder, heir]) await expectBarred(who, id);
  });

  test("a forge that signs people in gives their login, and no other site's", async () => {
    await signIn("forged", "forged@example.com", { profile: "https://github.com/someone" });
    const { actor } = await signIn("forged", "forged@example.com", { profile: "https://git.example.com/Forged" });
    expect((await getUser(owner, actor.id)).aliases).toEqual(["git.example.com/forged"]);
  });
});
