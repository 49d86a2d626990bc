import { expect, test } from "vitest";
import { KMS_KEY } from "@/e2e/harness/minio";
import {
  beforePut,
  bucket,
  first,
  house,
  lockBy,
  open,
  operator,
  PASSPHRASE,
  refused,
  restored,
  second,
  sources,
  store,
  useInstallation,
} from "@/e2e/harness/rollbacks";
import { uniqueName } from "@/e2e/harness/tools";
import { decrypt } from "@/lib/core/terraform/encryption";
import type { Source } from "@/lib/platform/storage/port/source";
import { stateDigest } from "@/lib/platform/storage/s3/state-digest";
import { locksOf, tableOf } from "@/lib/platform/storage/s3/testing";
import { listRollbacks } from "./service";
import { intercepted, sealed, stateText } from "./testing";

useInstallation({ lockTable: true });

test("keeps every byte but the serial, which tops even versions that were never read, and can be undone", async () => {
  const big = (serial: number) =>
    stateText(serial, { a: { id: "id-a", n: 7 } }).replace(": 7", ": 9007199254740993.10");
  const cut = stateText(45, { a: "id-a" }).slice(0, 150);
  const app = await store([big(1), stateText(40, {}), stateText(90, {}, "other"), cut, second]);
  const done = await app.rollBack();
  expect(await app.text()).toBe(big(46));
  expect(await tableOf(sources.main)?.readDigest(app.key)).toBe(stateDigest(Buffer.from(big(46))));
  expect(await app.locks()).toEqual([]);
  expect((await app.history())[0]).toMatchObject({
    version: { id: done.versionId },
    ownWrite: {
      actorName: "operator@example.com",
      reason: "a bad apply",
      restoredVersionId: app.ids[0],
      replacedVersionId: app.ids[4],
    },
  });
  expect(await app.audit()).toEqual(["rollback.start ok", "rollback.complete ok"]);
  await app.rollBack({ to: app.ids[4], expectedHead: done.versionId });
  expect(await app.text()).toBe(second.replace('"serial": 2', '"serial": 47'));
});

test("keeps encryption at rest, for the lock file too, even over a deletion", async () => {
  const key = `${uniqueName("kms")}.tfstate`;
  for (const text of [first, second])
    await bucket.storage.put(key, Buffer.from(text), { atRest: { algorithm: "aws:kms", kmsKeyId: KMS_KEY } });
  const atRest = (await bucket.storage.get(key))?.atRest;
  expect(atRest).toMatchObject({ algorithm: "aws:kms" });
  for (const deleted of [false, true]) {
    if (deleted) await bucket.storage.delete(key);
    let ofLock: unknown;
    const watching = beforePut(key, async () => (ofLock = (await bucket.storage.get(`${key}.tflock`))?.atRest));
    await (await open(key)).rollBack({}, watching);
    expect([(await bucket.storage.get(key))?.atRest, ofLock]).toEqual([atRest, atRest]);
  }
});

test("of 20 at once exactly one wins", async () => {
  const app = await store([first, second], sources.plain);
  const results = await Promise.allSettled(Array.from({ length: 20 }, () => app.rollBack()));
  const statuses = results.map((result) => (result.status === "fulfilled" ? 200 : result.reason.status));
  expect(statuses.sort()).toEqual([200, ...Array(19).fill(409)]);
  expect(await (await open(app.key, sources.plain)).history()).toHaveLength(3);
});

test("a repeat is a 409, unless it repeats the idempotency key", async () => {
  const app = await store([first, second], sources.plain);
  const [one, two] = await Promise.all([app.rollBack({}, operator, "k"), app.rollBack({}, operator, "k")]);
  expect(two).toEqual(one);
  const byKey = (context, idempotencyKey) => listRollbacks(context, { app: app.id, idempotencyKey });
  expect(await byKey(operator, "k")).toMatchObject([{ id: one.id, status: "done" }]);
  expect([await byKey(operator, "other"), await byKey(house.admin, "k")]).toEqual([[], []]);
  await expect(app.rollBack()).rejects.toMatchObject(refused("head-changed"));
  await expect(app.rollBack({ to: app.ids[1] }, operator, "k")).rejects.toMatchObject(refused("idempotency-mismatch"));
  expect(await app.history()).toHaveLength(3);
});

test("a lock of either kind refuses it by name, and stays as it was", async () => {
  for (const lock of locksOf(sources.main)) {
    const app = await store([first, second]);
    // Taken after the first look, so that the rollback holds one kind when it meets the other.
    const late = intercepted(operator, async (step, call) => {
      if (step === `put ${app.key}.tflock`) await lock.acquire(app.key, lockBy("ci@runner"));
      return call();
    });
    for (const context of [late, operator])
      await expect(app.rollBack({}, context)).rejects.toMatchObject({
        ...refused("locked"),
        message: expect.stringContaining("ci@runner"),
      });
    expect(await app.locks()).toMatchObject([{ who: "ci@runner" }]);
    expect(await app.text()).toBe(second);
  }
});

test("a write or deletion that ignores the lock is never overwritten", async () => {
  for (const intruder of [stateText(7, {}), ""]) {
    const app = await store([first, second], sources.plain);
    const { storage } = sources.plain;
    const context = beforePut(app.key, () =>
      intruder ? storage.put(app.key, Buffer.from(intruder)) : storage.delete(app.key),
    );
    await expect(app.rollBack({}, context)).rejects.toMatchObject(refused("head-changed"));
    expect([await app.text(), await app.locks()]).toEqual([intruder, []]);
  }
});

test("is refused for a bad target, a huge serial, no versioning, no permission or too low a role", async () => {
  const cases: [(string | null)[], Source, object][] = [
    [["{ not json", second], sources.plain, refused("unusable-target")],
    [[first], sources.plain, refused("already-head")],
    [[first, stateText("9007199254740993", {}), second], sources.plain, refused("serial-too-large")],
    [[first, second], sources.unversioned, refused("not-versioned")],
    [[first, second], sources.readOnly, { status: 403, message: expect.stringContaining("s3:PutObject") }],
    [[first, sealed(second, PASSPHRASE)], sources.plain, refused("encrypted")],
    [[sealed(first, PASSPHRASE), second], sources.plain, { message: expect.stringContaining("STATEHOUSE_PASSPHRASE") }],
    [[first, sealed(second, "another passphrase")], sources.main, refused("encrypted")],
    [[first, sealed(second, PASSPHRASE).slice(0, -50)], sources.main, refused("encrypted")],
  ];
  for (const [texts, source, error] of cases) {
    const app = await store(texts, source);
    await expect(app.rollBack({ confirmUnreadableHead: true })).rejects.toMatchObject(error);
    expect([await app.text(), await app.locks()]).toEqual([texts.at(-1), []]);
  }
  const app = await store([first, second], sources.plain);
  await expect(app.rollBack({}, await house.person("reviewer"))).rejects.toMatchObject({ status: 403 });
  expect(await app.audit()).toEqual(["rollback.start refused"]);
});

test("stays encrypted, whether the version was or only the head", async () => {
  for (const target of [first, sealed(first, PASSPHRASE)]) {
    const app = await store([target, sealed(second, PASSPHRASE)]);
    await app.rollBack();
    expect(JSON.parse(await app.text())).toHaveProperty("encrypted_data");
    expect(decrypt(await app.text(), PASSPHRASE)).toBe(restored);
  }
});

test("restores a deleted state, by the marker's id or null, and explains that this has no undo", async () => {
  for (const head of [{}, { expectedHead: null }]) {
    const app = await store([first, second, null], sources.plain);
    expect(await app.preview()).toMatchObject({ orphaned: ["terraform_data.b"], resurrected: [], confirmations: [] });
    await app.rollBack(head);
    expect(await app.text()).toBe(restored);
    await expect(app.preview(app.ids[2])).rejects.toThrow("never deletes a state");
    await expect(app.rollBack({ expectedHead: null })).rejects.toMatchObject(refused("head-changed"));
  }
});

test.each([
  ["confirmUnreadableHead", "confirmDifferentLineage", "\0 not a state"],
  ["confirmDifferentLineage", "confirmUnreadableHead", stateText(50, { z: "id-z" }, "another-app")],
])("over a damaged head it needs %s, and no other will do", async (needed, other, head) => {
  const app = await store([first, second, head], sources.plain);
  expect((await app.preview()).confirmations).toEqual([needed]);
  await expect(app.rollBack({ [other]: true })).rejects.toMatchObject(refused("confirmation-needed"));
  await app.rollBack({ [needed]: true });
  expect(await app.text()).toBe(restored);
});
