import { desc, eq } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { startRuntime } from "@/e2e/harness/runtime";
import { auditEntries } from "@/lib/access/audit/tables";
import { actorOfToken, actorOfUser } from "@/lib/access/auth/authenticate";
import { type SignInMethod, users } from "@/lib/access/auth/tables";
import { listTokens, revokeToken } from "@/lib/access/auth/tokens";
import type { Permission } from "@/lib/core/permissions/access";
import type { Context } from "@/lib/platform/runtime/context";
import { addComment } from "@/lib/review/plans/comments";
import { refused, resize, setUpReviews } from "@/lib/review/plans/testing";
import { submitPlanByHint } from "@/lib/review/plans/upload";
import { redactComment } from "@/lib/review/redaction/service";
import { createGrant } from "./grants";
import { createOwnToken, listOwnTokens, revokeOwnToken } from "./personal-tokens";
import { resetUser } from "./reset";
import { updateUser } from "./users";

const house = await startRuntime(
  {
    STATEHOUSE_URL: "http://127.0.0.1:3000",
    // Never contacted: it only makes groups count.
    STATEHOUSE_OIDC_ISSUER: "http://127.0.0.1:1",
    STATEHOUSE_OIDC_CLIENT_ID: "statehouse",
    STATEHOUSE_OIDC_ROLES: "platform=operator,*=viewer",
  },
  { jobs: false },
);
const { admin, runtime } = house;
const { first, store, submit, approve } = await setUpReviews(house);

afterAll(() => house.close());

async function tokenOf(person: Context, scopes: Permission[], method: SignInMethod = "password") {
  const { id, token } = await createOwnToken(person, { name: "laptop", scopes, expiresInDays: 1 }, method);
  const actor = () => actorOfToken(runtime, token);
  return { id, actor, context: { ...person, actor: (await actor())! } };
}

test("it acts under its owner's name, and what it submits is theirs", async () => {
  const owner = await house.person("operator", "submitter");
  const { context } = await tokenOf(owner, ["plan:submit"]);
  await store("own.tfstate", 1);
  const { plan } = await submitPlanByHint(context, { key: "own.tfstate" }, resize(2), {
    detectedAuthors: "x@example.com",
  });
  expect(plan.author).toBe("submitter@example.com");
  const [entry] = await runtime.db.select().from(auditEntries).orderBy(desc(auditEntries.seq)).limit(1);
  expect(entry).toMatchObject({
    action: "plan.submit",
    actorKind: "user",
    actorId: owner.actor.id,
    actorName: plan.author,
  });
  expect(JSON.parse(entry!.details)["personal token"]).toBe("laptop");
  await expect(approve(owner, plan.id)).rejects.toMatchObject(refused(403, "author"));
});

test("it cannot approve, make another, or do what it was not made for", async () => {
  const { context } = await tokenOf(first, ["view"]);
  const planId = await submit("other.tfstate");
  const comment = await addComment(first, planId, { body: "Mine" });
  await expect(approve(context, planId)).rejects.toMatchObject(refused(403));
  await expect(tokenOf(context, ["view"])).rejects.toMatchObject(refused(403));
  await expect(redactComment(context, planId, comment.id)).rejects.toMatchObject(refused(403));
});

test("it is given no scope beyond its owner's rights, and never admin", async () => {
  const boss = await house.person("admin", "boss");
  for (const scope of ["admin", "review", "reveal", "state:read"] as const)
    await expect(tokenOf(boss, [scope])).rejects.toMatchObject(refused(403));
  await expect(tokenOf(first, ["plan:apply"])).rejects.toMatchObject(refused(403));
  const { id, context } = await tokenOf(boss, ["plan:apply"]);
  await expect(listTokens(context)).rejects.toMatchObject(refused(403));
  await expect(createGrant(admin, { tokenId: id, pattern: "*", role: "operator" })).rejects.toMatchObject(refused(400));
});

test("it follows its owner's rights, and ends with a reset", async () => {
  const owner = await house.person("operator", "demoted");
  const { actor } = await tokenOf(owner, ["plan:submit", "plan:apply"]);
  await updateUser(admin, owner.actor.id, { role: "reviewer" });
  expect((await actor())?.scopes).toEqual(["view", "plan:submit"]);
  await updateUser(admin, owner.actor.id, { disabled: true });
  expect(await actor()).toBeUndefined();
  await updateUser(admin, owner.actor.id, { disabled: false, role: "operator" });
  expect((await actor())?.scopes).toContain("plan:apply");
  await resetUser(admin, owner.actor.id);
  expect(await actor()).toBeUndefined();
});

test("it carries what groups bring only if it was made after a single sign-on", async () => {
  const { actor } = await house.person("viewer", "grouped");
  await runtime.db
    .update(users)
    .set({ groups: ["platform"] })
    .where(eq(users.id, actor.id));
  const person = { ...admin, actor: (await actorOfUser(runtime, actor.id))! };
  expect((await tokenOf(person, ["view"], "sso")).context.actor.role).toBe("operator");
  expect((await tokenOf(person, ["view"], "password")).context.actor.role).toBe("viewer");
});

test("only its owner and admins see and revoke it", async () => {
  const owner = await house.person("viewer", "lister");
  const [one, two] = [await tokenOf(owner, ["view"]), await tokenOf(owner, ["view"])];
  expect((await listOwnTokens(owner)).map(({ id }) => id).sort()).toEqual([one.id, two.id].sort());
  expect(await listTokens(admin)).toContainEqual(expect.objectContaining({ id: one.id, personalTo: owner.actor.id }));
  await expect(revokeOwnToken(first, one.id)).rejects.toMatchObject(refused(404));
  await revokeOwnToken(owner, one.id);
  expect([await one.actor(), await two.actor()]).toEqual([undefined, two.context.actor]);
  await revokeToken(admin, two.id);
  expect(await two.actor()).toBeUndefined();
});
