import { eq } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { smallState } from "@/e2e/harness/states";
import { actorOfToken } from "@/lib/access/auth/token-actor";
import { createToken } from "@/lib/access/auth/tokens";
import { createOwnToken } from "@/lib/admin/people/personal-tokens";
import { scrubTypedTextOf } from "@/lib/admin/typed-text/scrub";
import { changeReport } from "@/lib/insight/audit/report";
import { detailsOf, sentenceOf } from "@/lib/insight/audit/sentence";
import { listAudit } from "@/lib/insight/audit/service";
import { reportRemovedHeads } from "@/lib/review/attribution/removed-heads";
import { versionReviews } from "@/lib/review/attribution/tables";
import { ownWrites, versions } from "@/lib/state/apps/tables";
import { listRemovals, unreviewedAmong } from "./list";
import { explainChange, getExplanation, signOffChange } from "./service";
import { lockNames } from "./unreviewed";

let world: TestRuntime;
let first: TestRuntime["admin"];
let second: typeof first;
let third: typeof first;

beforeAll(async () => {
  world = await startRuntime();
  [first, second, third] = [
    await world.person("admin", "first"),
    await world.person("reviewer", "second"),
    await world.person("reviewer", "third"),
  ];
});
afterAll(() => world.close());

async function write(name, serial = 1, attributes = {}) {
  await world.store.put(
    `${name}.tfstate`,
    smallState(serial, { a: { attributes: { id: name, serial, ...attributes } } }),
  );
  await world.sync();
  const app = await world.app(`${name}.tfstate`);
  return { app, ids: [app.id, app.headId] as [string, string] };
}

const counted = async (app) => (await changeReport(first, { app: app.id, limit: 9 })).unreviewed;
const holderOf = async ({ token }) => ({ ...first, actor: await actorOfToken(world.runtime, token) });

test("a second person signs off the text that they read, and another text voids that", async () => {
  const { app, ids } = await write("shop");
  expect(await counted(app)).toEqual({ unexplained: 1, explained: 0, signedOff: 0 });
  await expect(signOffChange(second, ...ids, 1)).rejects.toMatchObject({ code: "unexplained" });
  await explainChange(first, ...ids, { reason: "An outage", ticket: "OPS-1" });
  expect(await counted(app)).toEqual({ unexplained: 0, explained: 1, signedOff: 0 });
  await expect(signOffChange(first, ...ids, 1)).rejects.toMatchObject({ status: 403 });
  await signOffChange(second, ...ids, 1);
  await explainChange(third, ...ids, { reason: "An outage", ticket: "OPS-1" });
  expect(await counted(app)).toEqual({ unexplained: 0, explained: 0, signedOff: 1 });

  await expect(explainChange(third, ...ids, { reason: "Mine", revision: 0 })).rejects.toMatchObject({ status: 409 });
  expect(await explainChange(third, ...ids, { reason: "An outage", ticket: "OPS-2" })).toMatchObject({
    signedOff: null,
  });
  await expect(signOffChange(second, ...ids, 1)).rejects.toMatchObject({ code: "explanation-changed" });
  await expect(signOffChange(first, ...ids, 2)).rejects.toMatchObject({ code: "author" });
  await signOffChange(second, ...ids, 2);
  expect((await changeReport(first, { app: app.id, limit: 9 })).items).toMatchObject([
    { outcome: "unreviewed", explanation: { by: "third@example.com", signedOff: { by: "second@example.com" } } },
  ]);

  const { items } = await listAudit(first, { app: app.id, kind: "state", outcome: "ok", limit: 4 });
  expect(items.map((entry) => [sentenceOf(entry), detailsOf(entry).ticket]).reverse()).toEqual([
    ["first@example.com explained the write of serial 1 in shop", "OPS-1"],
    ["second@example.com signed off the explanation of the write of serial 1 in shop", "OPS-1"],
    ["third@example.com changed the explanation of the write of serial 1 in shop, which voids its sign-off", "OPS-2"],
    ["second@example.com signed off the explanation of the write of serial 1 in shop", "OPS-2"],
  ]);
  const approvals = await listAudit(first, { app: app.id, kind: "approval", outcome: "ok", limit: 9 });
  expect(approvals.items.map(({ action }) => action)).toEqual(["state.sign-off", "state.sign-off"]);
});

test("no token signs off, nor the maker of the token that explained, nor the change's own writer", async () => {
  const { app, ids } = await write("network");
  const { db } = world.runtime;
  await explainChange(await holderOf(await createToken(first, { name: "ci", scopes: ["comment"] })), ...ids, {
    reason: "A script",
  });
  const personal = await holderOf(
    await createOwnToken(second, { name: "laptop", scopes: ["comment"], expiresInDays: 1 }, "password"),
  );
  const writer = { who: "Third@laptop", operation: "OperationTypeApply", lockId: "a" };
  const [{ contentDigest }] = await db.update(versions).set({ writer }).where(eq(versions.id, app.headId!)).returning();
  await db
    .insert(ownWrites)
    .values({ appId: app.id, contentDigest, kind: "backend", actorId: second.actor.id, actorName: second.actor.name });
  const viewer = await world.person("viewer");
  for (const who of [world.admin, personal, first, second, third, viewer])
    await expect(signOffChange(who, ...ids, 1), who.actor.name).rejects.toMatchObject({ status: 403 });
  await expect(explainChange(viewer, ...ids, { reason: "No" })).rejects.toMatchObject({ status: 403 });
  expect((await getExplanation(viewer, ...ids))?.signedOff).toBeNull();
});

test.each([
  ["dev@laptop", true],
  ["CORP\\Dev@laptop", true],
  ["octocat@laptop", true],
  ["runner@dev", false],
  ["developer@laptop", false],
])("a lock held by %s names dev@example.com: %s", (who, named) => {
  expect(lockNames(who, { email: "dev@example.com", aliases: ["github.com/octocat"] })).toBe(named);
});

test("a secret in it is masked, also one that is learned later", async () => {
  const [known, later] = ["Zx81-hunter-kept-back-1", "plum-Orchard-4471-kept"];
  const { app, ids } = await write("vault", 1, { password: known });
  await explainChange(first, ...ids, { reason: `Set ${known} and ${later}`, ticket: `OPS ${later}` });
  expect(JSON.stringify(await getExplanation(first, ...ids))).not.toContain(known);
  await write("vault", 2, { password: later });
  await scrubTypedTextOf(world.runtime, app.id);
  const { rows } = await world.runtime.pool.query(
    "select e::text from explanations e union all select t::text from audit_texts t union all select a::text from audit_entries a",
  );
  expect(JSON.stringify(rows)).toContain("Set ");
  expect(JSON.stringify(rows)).not.toMatch(/Zx81-hunter|plum-Orchard/);
});

test("a removed head has a row and an explanation of its own, and no other change takes one", async () => {
  const before = await write("queue", 1);
  const { app, ids } = await write("queue", 2);
  const { runtime } = world;
  await runtime.db.transaction((tx) => reportRemovedHeads(tx, runtime, [{ app, uncoveredId: before.app.headId }]));
  const [{ changeId, explanation }] = await listRemovals(first, app);
  expect(explanation).toBeNull();
  await explainChange(first, app.id, changeId, { reason: "A bad write" });
  expect(await listRemovals(second, app)).toMatchObject([
    { explanation: { by: "first@example.com", canSignOff: true } },
  ]);
  expect((await unreviewedAmong(first, app, [ids[1]])).get(ids[1])).toMatchObject({
    explanation: null,
    canExplain: true,
  });
  const report = await changeReport(first, { app: app.id, limit: 9 });
  expect(report).toMatchObject({ total: 3, removals: 1, unreviewed: { unexplained: 2, explained: 1 } });
  expect(report.items.filter(({ removed }) => removed)).toMatchObject([
    {
      id: changeId,
      versionId: app.headId,
      version: "removal of the newest version (serial 2)",
      explanation: { reason: "A bad write" },
    },
  ]);

  const other = await world.app("shop.tfstate");
  for (const id of [changeId, app.headId, "removal-1", "\0"])
    await expect(explainChange(first, other.id, id, { reason: "No" })).rejects.toMatchObject({ status: 404 });
  await runtime.db.update(versionReviews).set({ outcome: "as-approved" }).where(eq(versionReviews.versionId, ids[1]));
  await expect(explainChange(first, ...ids, { reason: "No" })).rejects.toMatchObject({ code: "not-unreviewed" });
});
