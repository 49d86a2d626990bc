import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { bucket, house, open, operator, refused, sources, store, useInstallation } from "@/e2e/harness/rollbacks";
import { auditEntries } from "@/lib/access/audit/tables";
import { actorOfToken } from "@/lib/access/auth/authenticate";
import { createToken } from "@/lib/access/auth/tokens";
import { previewAcrossApps } from "@/lib/insight/restore/other-apps";
import { reviewsOf } from "@/lib/review/attribution/tables";
import { saveRule } from "@/lib/review/plans/rules";
import { planOf } from "@/lib/review/plans/testing";
import { submitPlanByHint } from "@/lib/review/plans/upload";
import { submitReview } from "@/lib/review/plans/verdicts";
import { versionJson } from "@/lib/state/browse/version-json";
import { readAsked } from "./asked";
import { previewJson } from "./json";
import { confirmRollback } from "./service";
import { recoverRollbacks } from "./settle";
import { rollbacks } from "./tables";
import { intercepted, stateOf } from "./testing";

useInstallation();

const UUID = "6f1d2c3b-4a59-4687-9a0b-1c2d3e4f5a6b";
const older = stateOf(1, { "t.kept": { id: "kept", size: 1 }, "t.lost[0]": "lost-0", "t.lost[1]": "lost-1" });
const head = stateOf(2, { "t.kept": { id: "kept", size: 2 }, "t.made": "made" });
const withLost = stateOf(3, {
  "t.kept": { id: "kept", size: 2 },
  "t.lost[0]": "lost-0",
  "t.lost[1]": "lost-1",
  "t.made": "made",
});

const preview = async (app, addresses, context = operator, to = app.ids[0]) =>
  previewJson(await previewAcrossApps(context, app.id, to, addresses));
const warning = ({ warnings }, code) => warnings.find((entry) => entry.code === code);

test("restores only the selection, says so everywhere, and binds its key to the addresses", async () => {
  const app = await store([older, head]);
  expect(await preview(app, ["t.lost", "t.made"])).toMatchObject({
    orphaned: ["t.made"],
    resurrected: ["t.lost[0]", "t.lost[1]"],
    changes: [{ address: "t.lost[0]" }, { address: "t.lost[1]" }, { address: "t.made" }],
    refusal: null,
  });
  const done = await app.rollBack({ addresses: ["t.lost[1]", "t.lost[0]"] }, operator, "key");
  expect([await app.text(), await app.locks()]).toEqual([withLost, []]);
  expect((await app.rollBack({ addresses: ["t.lost[0]", "t.lost[1]"] }, operator, "key")).id).toBe(done.id);
  for (const addresses of [["t.lost[0]"], undefined])
    await expect(app.rollBack({ addresses }, operator, "key")).rejects.toMatchObject(refused("idempotency-mismatch"));
  await expect(app.rollBack({ addresses: ["t.lost"] })).rejects.toMatchObject(refused("head-changed"));

  await house.sync();
  expect(versionJson((await app.history())[0]).rollback).toMatchObject({ to: app.ids[0], part: "2 resources" });
  expect((await reviewsOf(house.runtime.db, [done.versionId])).get(done.versionId).outcome).toBe("rollback");
  const log = await house.runtime.db.select().from(auditEntries).where(eq(auditEntries.appId, app.id));
  const sentences = log.map(({ phrase, subjectLabel }) => phrase.replace("{subject}", subjectLabel)).join("\n");
  expect(sentences).toContain("restored 2 resources from serial 1 in {app}");
  expect(sentences).toContain("by a restore of 2 resources");
  expect(sentences).not.toMatch(/back to|rollback/);

  // What was put back is taken to exist, though no apply has met it since.
  expect((await app.preview(app.ids[1])).orphaned).toEqual(["t.lost[0]", "t.lost[1]"]);
  expect(await app.preview()).toMatchObject({ orphaned: ["t.made"], resurrected: [] });
});

test("each refusal writes nothing", async () => {
  const v3 = JSON.stringify({ version: 3, serial: 1, lineage: JSON.parse(head).lineage, modules: [] });
  const cases = [
    [[older, head], [], refused("bad-address", 400)],
    [[older, head], ["t.lost", " "], refused("bad-address", 400)],
    [[older, head], ["t.lost", "t.los"], refused("bad-address", 400)],
    [[older, withLost], ["t.lost"], refused("nothing-to-restore")],
    [[stateOf(1, { "t.a": UUID }), stateOf(2, { "t.b": UUID })], ["t.a"], refused("same-object")],
    [[older, stateOf(2, { 't.lost["a"]': "new" })], ["t.lost[0]"], refused("mixed-keys")],
    [[older, stateOf(2, {}, { lineage: "other" })], ["t.lost"], refused("different-lineage")],
    [[v3, head], ["t.made"], refused("different-format")],
    [[older, "{"], ["t.lost"], refused("unusable-head")],
    [[older, null], ["t.lost"], refused("unusable-head")],
  ];
  for (const [texts, addresses, refusal] of cases) {
    const app = await store(texts);
    const request = { addresses, confirmDifferentLineage: true, confirmUnreadableHead: true };
    await expect(app.rollBack(request), refusal.code).rejects.toMatchObject(refusal);
    expect([await app.text(), await app.locks()]).toEqual([texts.at(-1) ?? "", []]);
  }
});

test("a key that is a secret is ticked by its stand-in, and is kept nowhere", async () => {
  const secret = "Zq8-very-secret-9Xw4";
  const db = { id: "db", password: secret };
  const app = await store([stateOf(1, { "t.db": db, [`t.r["${secret}"]`]: "r" }), stateOf(2, { "t.db": db })]);
  const { resurrected } = await app.preview();
  expect(resurrected).toEqual([expect.stringContaining("(sensitive ")]);
  await expect(preview(app, [`t.r["${secret}"]`])).rejects.toMatchObject({ status: 400 });
  const done = await app.rollBack({ addresses: resurrected });
  expect(await app.text()).toContain(`"index_key": "${secret}"`);
  expect(JSON.stringify(done)).not.toContain(secret);
});

test("a second operator confirms just what was asked for, and recovery finishes it", async () => {
  await saveRule(house.admin, { pattern: "guarded*", secondOperator: true });
  const app = await store([older, head], sources.plain, "guarded");
  const { id, ticked } = await app.rollBack({ addresses: ["t.lost"] });
  expect(ticked.address).toEqual(["t.lost"]);
  await expect(app.rollBack({ addresses: ["t.lost"] })).rejects.toMatchObject(refused("already-requested"));
  expect((await app.rollBack({ addresses: ["t.made"] })).status).toBe("awaiting");

  let die = () => {};
  const death = new Promise((resolve) => (die = resolve));
  const afterPut = async (step, call) => {
    const answer = await call();
    return step === `put ${app.key}` ? new Promise(() => die()) : answer;
  };
  const colleague = intercepted(await house.person("operator", "colleague"), afterPut, death);
  await expect(confirmRollback(colleague, id)).rejects.toThrow("died");
  await recoverRollbacks(house.runtime);
  const [stored] = await house.runtime.db.select().from(rollbacks).where(eq(rollbacks.id, id));
  expect([stored.status, await app.text(), await app.locks()]).toEqual(["done", withLost, []]);
  expect((await app.history())[0].ownWrite.restoredPart).toBe("2 resources");
});

test("names the app that manages it now, but only to those who may see that app", async () => {
  const app = await store([stateOf(1, { "t.a": UUID, "t.b": "web" }), stateOf(2, {})], sources.main, "giver");
  await store(
    [stateOf(1, { "module.m.t.z": UUID, "t.b": { id: "web", size: 2 } }, { lineage: "x" })],
    sources.main,
    "taker",
  );
  await house.sync();
  expect(warning(await preview(app, ["t.a"]), "managed-elsewhere").message).toContain("taker");
  expect(warning(await preview(app, ["t.b"]), "managed-elsewhere")).toBeUndefined();
  expect(warning(await preview(app, undefined), "managed-elsewhere").message).toMatch(
    /^t\.a is in the state of .*taker/,
  );
  const { token } = await createToken(house.admin, {
    name: "narrow",
    scopes: ["view"],
    grants: [{ pattern: "giver*" }],
  });
  const narrow = await preview(app, ["t.a"], { ...operator, actor: await actorOfToken(house.runtime, token) });
  expect(warning(narrow, "managed-elsewhere").message).toContain("an app that you cannot see");
  expect(JSON.stringify(narrow)).not.toContain("taker");
});

test("names the approved plans that it reverts, and tells a destroy from a forget", async () => {
  const key = "approved.tfstate";
  const sized = (size) => ({ id: "kept", size });
  const put = async (text) => {
    await bucket.storage.put(key, Buffer.from(text));
    await house.sync();
  };
  const change = (name, action, before, after) => ({
    ...{ address: `t.${name}`, mode: "managed", type: "t", name },
    change: { actions: [action], before, after },
  });
  const reviewer = await house.person("reviewer");
  const apply = async (title, serial, changes, result) => {
    const stamp = { sha256: `${serial}`.repeat(64), lineage: JSON.parse(head).lineage, serial, title };
    const { plan } = await submitPlanByHint(house.admin, { key }, planOf(changes), stamp);
    await submitReview(reviewer, plan.id, { revision: 1, verdict: "approve" });
    await put(stateOf(serial + 1, result));
    return plan.id;
  };
  await put(stateOf(1, { "t.destroyed": "one", "t.forgotten": "two", "t.kept": sized(1) }));
  const removals = [
    change("destroyed", "delete", { id: "one" }, null),
    change("forgotten", "forget", { id: "two" }, null),
  ];
  const tidy = await apply("Tidy", 1, removals, { "t.kept": sized(1) });
  const grow = await apply("Grow", 2, [change("kept", "update", sized(1), sized(2))], { "t.kept": sized(2) });
  const app = await open(key);

  expect((await app.preview()).revertedPlans).toMatchObject([
    { id: grow, title: "Grow", counts: { change: 1, destroy: 0 } },
    { id: tidy, counts: { change: 0, destroy: 2 } },
  ]);
  const forgotten = await preview(app, ["t.forgotten"]);
  expect([forgotten.revertedPlans, warning(forgotten, "destroyed")]).toMatchObject([
    [{ id: tidy, counts: { destroy: 1 } }],
    undefined,
  ]);
  expect(warning(await preview(app, ["t.destroyed"]), "destroyed").links).toMatchObject([{ label: "Tidy" }]);

  // Undoing a rollback brings that work back, and reverts none.
  await app.rollBack();
  expect((await app.preview(app.ids[2])).revertedPlans).toEqual([]);
});

test("undoing a write ticks what it changed, and names what has changed again", async () => {
  const app = await store([
    stateOf(1, {
      "t.again": { id: "again", v: 1 },
      "t.back": "back",
      "t.later": { id: "later", v: 1 },
      "t.lost": "lost",
    }),
    stateOf(2, { "t.again": { id: "again", v: 2 }, "t.later": { id: "later", v: 1 } }),
    stateOf(3, { "t.again": { id: "again", v: 3 }, "t.back": "back", "t.later": { id: "later", v: 2 } }),
  ]);
  const undo = (id, of = app) => readAsked(operator, of.id, new URLSearchParams({ undo: id }));
  expect(await undo(app.ids[1])).toMatchObject({
    to: app.ids[0],
    addresses: ["t.again", "t.lost"],
    undo: { changedAgain: ["t.again"], alreadyBack: ["t.back"] },
  });
  await expect(undo(app.ids[0])).rejects.toMatchObject(refused("nothing-before"));
  const deleted = await store([older, null]);
  expect(await undo(deleted.ids[1], deleted)).toMatchObject({ to: deleted.ids[0], addresses: undefined });
});

test("undoing a write follows what has been renamed since", async () => {
  const app = await store([stateOf(1, {}), stateOf(2, { "t.a": UUID }), stateOf(3, { "t.b": UUID })]);
  expect(await readAsked(operator, app.id, new URLSearchParams({ undo: app.ids[1] }))).toMatchObject({
    addresses: ["t.b"],
    undo: { changedAgain: ["t.b"], alreadyBack: [] },
  });
});

test("the preview refuses instances whose providers OpenTofu would not read together", async () => {
  const provider = 'provider["example.com/a/b"].regional';
  const app = await store([
    stateOf(1, { 't.r["a"]': { id: "a", $provider: provider }, 't.r["b"]': "b" }),
    stateOf(2, { 't.r["b"]': { id: "b", $: { provider: `${provider}["b"]` } } }),
  ]);
  expect((await preview(app, ['t.r["a"]'])).refusal.message).toContain("Restore all its instances together");
  expect((await preview(app, ["t.r"])).refusal).toBeNull();
});
