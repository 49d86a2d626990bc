import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { and, eq, like } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Dynamo, startDynamo } from "@/e2e/harness/dynamo";
import { testDatabase } from "@/e2e/harness/installation";
import { type Bucket, createBucket, createUser, KMS_KEY, READ_ONLY, sharedMinio } from "@/e2e/harness/minio";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { createProject } from "@/e2e/harness/terraform";
import { tempDir, uniqueName, waitFor } from "@/e2e/harness/tools";
import { auditEntries } from "@/lib/access/audit/tables";
import { actorOfToken } from "@/lib/access/auth/authenticate";
import { createToken, revokeToken } from "@/lib/access/auth/tokens";
import { updateUser } from "@/lib/admin/people/users";
import { decrypt } from "@/lib/core/terraform/encryption";
import type { Context } from "@/lib/platform/runtime/context";
import { newLock } from "@/lib/platform/storage/port/lock-info";
import type { Source } from "@/lib/platform/storage/port/source";
import { StorageError } from "@/lib/platform/storage/port/storage";
import { stateDigest } from "@/lib/platform/storage/s3/state-digest";
import { locksOf, tableOf } from "@/lib/platform/storage/s3/testing";
import { saveRule } from "@/lib/review/plans/rules";
import { submitPlan } from "@/lib/review/plans/upload";
import { ownWrites } from "@/lib/state/apps/tables";
import { listVersions } from "@/lib/state/browse/versions";
import { listLocks, releaseLock } from "@/lib/state/locks/service";
import { refreshApp } from "@/lib/state/sync/refresh";
import { previewJson } from "./json";
import { whyCannotLock } from "./locking";
import { previewRollback } from "./preview";
import { cancelRollback, confirmRollback, listRollbacks, type RollbackRequest, rollBack } from "./service";
import { leaseOf, recoverRollbacks, settleAbandoned } from "./settle";
import { type Interceptor, intercepted, sealed, stateText } from "./testing";

const PASSPHRASE = "a passphrase for tests only";
const [first, second] = [stateText(1, { a: "id-a" }), stateText(2, { a: "id-a", b: "id-b" })];
const restored = stateText(3, { a: "id-a" });

/** Slow, and no different on the other database. */
const onPostgres = test.runIf(testDatabase === "postgres");

let house: TestRuntime;
let dynamo: Dynamo;
let bucket: Bucket;
let readOnlyBucket: Bucket;
let operator: Context;
let sources: Record<"main" | "plain" | "unversioned" | "readOnly", Source>;

beforeAll(async () => {
  const minio = sharedMinio();
  [dynamo, bucket, readOnlyBucket] = await Promise.all([startDynamo(), createBucket(), createBucket()]);
  const { name: lockTable, endpoint: lockTableEndpoint } = dynamo.lockTable;
  const entries = [
    { url: bucket.settings.id, lockTable, lockTableEndpoint, passphrase: PASSPHRASE },
    { url: (await createBucket()).settings.id },
    { url: (await createBucket(minio, { versioning: false })).settings.id },
    { url: readOnlyBucket.settings.id, ...(await createUser(minio, READ_ONLY)) },
  ];
  const config = join(tempDir(), "config.yaml");
  writeFileSync(config, JSON.stringify({ sources: entries }));
  const { STATEHOUSE_SOURCES: _, ...aws } = bucket.env;
  house = await startRuntime({ ...aws, STATEHOUSE_CONFIG: config });
  const [main, plain, unversioned, readOnly] = entries.map(({ url }) =>
    house.runtime.sources.find(({ id }) => id === url),
  );
  sources = { main: main!, plain: plain!, unversioned: unversioned!, readOnly: readOnly! };
  operator = await house.person("operator");
  await house.sync();
});

afterAll(() => Promise.all([house?.close(), dynamo?.stop()]));

/** The app at a key, with a request to go back to its oldest version. */
async function open(key: string, source = sources.main) {
  const { app } = await refreshApp(house.runtime, source, key);
  const history = async () => (await listVersions(operator, app.id, { limit: 100, deletions: true })).items;
  const ids = (await history()).map(({ version }) => version.id).reverse();
  const request = { to: ids[0]!, expectedHead: app.headId, reason: "a bad apply" };
  const audit = async () => {
    const ours = and(eq(auditEntries.appId, app.id), like(auditEntries.action, "rollback.%"));
    const rows = await house.runtime.db.select().from(auditEntries).where(ours).orderBy(auditEntries.seq);
    return rows.map(({ action, outcome }) => `${action} ${outcome}`);
  };
  return {
    ...{ key, id: app.id, ids, history, audit },
    text: async () => Buffer.from((await source.storage.get(key))?.bytes ?? []).toString(),
    locks: async () => (await Promise.all(locksOf(source).map((lock) => lock.read(key)))).filter(Boolean),
    preview: async (to = request.to) => previewJson(await previewRollback(operator, app.id, to)),
    rollBack: (changes: Partial<RollbackRequest> = {}, context = operator, idempotencyKey?: string) =>
      rollBack(context, app.id, { ...request, ...changes }, idempotencyKey),
  };
}

/** Null is a deletion. */
async function store(texts: (string | null)[], source = sources.main, name = "app") {
  const key = `${uniqueName(name)}.tfstate`;
  const { storage } = source === sources.readOnly ? readOnlyBucket : source;
  for (const text of texts) await (text === null ? storage.delete(key) : storage.put(key, Buffer.from(text)));
  await tableOf(source)?.writeDigest(key, Buffer.from(texts.at(-1) ?? ""));
  return open(key, source);
}

/** Runs `meanwhile` just before the state is put. */
function beforePut(key: string, meanwhile: () => Promise<unknown>): Context {
  return intercepted(operator, async (step, call) => {
    if (step === `put ${key}`) await meanwhile();
    return call();
  });
}

const refused = (code: string, status = 409) => ({ code, status });
const lockBy = (who: string) => newLock({ operation: "OperationTypeApply", info: "", who });

describe("the preview", () => {
  test("names orphans, ghosts, secrets and plans, and takes neither a move nor a data source for one", async () => {
    const app = await store([
      stateText(1, {
        gone: "id-gone",
        replaced: "id-old",
        was: "id-moved",
        "data.x": "id-x",
        db: { id: "db", password: "first-Secret-1" },
      }),
      stateText(2, {
        made: 'id-"%{x}',
        replaced: "id-new",
        now: "id-moved",
        "data.y": "id-y",
        db: { id: "db", password: "second-Secret-2" },
      }),
    ]);
    const plan = Buffer.from(
      '{"format_version":"1.2","terraform_version":"1.9.0","planned_values":{},"resource_changes":[]}',
    );
    await submitPlan(operator, app.id, plan, { title: "An open plan" });
    const preview = await app.preview();
    expect(preview).toMatchObject({
      orphaned: ["terraform_data.made", "terraform_data.replaced"],
      resurrected: ["terraform_data.gone", "terraform_data.replaced"],
      revertedSecrets: [{ address: "terraform_data.db", attributes: ["password"] }],
      stalePlans: [{ title: "An open plan" }],
      warnings: [],
      refusal: null,
    });
    expect(preview.importBlocks).toContain('import {\n  to = terraform_data.made\n  id = "id-\\"%%{x}"\n}');
    expect(preview.importBlocks).toContain('id = "id-new"');
    expect(JSON.stringify(preview)).not.toContain("Secret-");
  });

  test("takes an object that moved onto another's address for neither", async () => {
    const app = await store([stateText(1, { a: "id-one", b: "id-two" }), stateText(2, { a: "id-two", b: "id-three" })]);
    expect(await app.preview()).toMatchObject({ orphaned: ["terraform_data.b"], resurrected: ["terraform_data.a"] });
  });

  test("over another app's state, judges by this app's last version and offers no foreign import to paste", async () => {
    const app = await store([first, second, stateText(9, { z: "id-z" }, "another-app")], sources.plain);
    const { orphaned, resurrected, importBlocks } = await app.preview();
    expect([orphaned, resurrected]).toEqual([["terraform_data.b", "terraform_data.z"], []]);
    expect(importBlocks.match(/^.*id = .*$/gm)).toEqual(['  id = "id-b"', '#   id = "id-z"']);
    expect(await app.preview(app.ids[1])).toMatchObject({ orphaned: ["terraform_data.z"], resurrected: [] });
  });

  test("finds that the credentials are read-only, and stores nothing to find out", async () => {
    const why = async (app) => whyCannotLock(await previewRollback(operator, app.id, app.ids[0]));
    expect(await why(await store([first, second], sources.readOnly))).toContain("s3:PutObject");
    const app = await store([first, second]);
    expect(await why(app)).toBeUndefined();
    await locksOf(sources.main)[0]!.acquire(app.key, lockBy("ci@runner"));
    expect(await why(app)).toBeUndefined();
    const stored = [];
    for await (const page of bucket.storage.listVersions(`${app.key}.tflock`)) stored.push(...page);
    expect(stored).toHaveLength(1);
  });

  test("warns of an app that takes no lock, and our own locks and digest do not end the warning", async () => {
    const key = `${uniqueName("unlocked")}.tfstate`;
    for (const text of [first, second]) await bucket.storage.put(key, Buffer.from(text));
    const app = await open(key);
    expect((await app.preview()).warnings).toMatchObject([{ code: "no-lock" }]);
    await app.rollBack();
    expect((await app.preview(app.ids[1])).warnings).toMatchObject([{ code: "no-lock" }]);
  });
});

describe("the write", () => {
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
    await expect(app.rollBack()).rejects.toMatchObject(refused("head-changed"));
    await expect(app.rollBack({ to: app.ids[1] }, operator, "k")).rejects.toMatchObject(
      refused("idempotency-mismatch"),
    );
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
      [
        [sealed(first, PASSPHRASE), second],
        sources.plain,
        { message: expect.stringContaining("STATEHOUSE_PASSPHRASE") },
      ],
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
});

test("a second operator must be another person, and their confirmation checks the head again", async () => {
  await saveRule(house.admin, { pattern: "guarded*", secondOperator: true });
  const colleague = await house.person("operator", "second-operator");
  const app = await store([first, second], sources.plain, "guarded");
  const cancelled = await cancelRollback(colleague, (await app.rollBack()).id);
  await expect(confirmRollback(colleague, cancelled.id)).rejects.toMatchObject(refused("not-awaiting"));
  const { id, status } = await app.rollBack();
  expect([status, await app.text()]).toEqual(["awaiting", second]);
  await expect(app.rollBack()).rejects.toMatchObject(refused("already-requested"));
  for (const context of [operator, house.admin, await house.person("viewer")])
    await expect(confirmRollback(context, id)).rejects.toMatchObject({ status: 403 });
  const { versionId } = await confirmRollback(colleague, id);
  expect(await app.text()).toBe(restored);

  const undo = await app.rollBack({ to: app.ids[1], expectedHead: versionId });
  expect(await listRollbacks(colleague, { app: app.id, open: true })).toMatchObject([{ id: undo.id }]);
  await sources.plain.storage.put(app.key, Buffer.from(stateText(4, {})));
  await expect(confirmRollback(colleague, undo.id)).rejects.toMatchObject(refused("head-changed"));
  expect(await listRollbacks(colleague, { app: app.id, open: true })).toEqual([]);
});

test("a request cannot be confirmed once its requester is disabled, demoted or revoked", async () => {
  await saveRule(house.admin, { pattern: "paired*", secondOperator: true });
  const leaver = await house.person("operator", "leaver");
  const { id: tokenId, token } = await createToken(house.admin, { name: "pipeline", scopes: ["view", "rollback"] });
  const pipeline = { ...operator, actor: (await actorOfToken(house.runtime, token))! };
  const ask = async (context: Context) =>
    (await (await store([first, second], sources.plain, "paired")).rollBack({}, context)).id;
  for (const context of [pipeline, house.admin])
    expect(await confirmRollback(operator, await ask(context))).toMatchObject({ status: "done" });
  const [ofPerson, ofToken] = [await ask(leaver), await ask(pipeline)];
  for (const [id, withdraw] of [
    [ofPerson, () => updateUser(house.admin, leaver.actor.id, { disabled: true })],
    [ofPerson, () => updateUser(house.admin, leaver.actor.id, { disabled: false, role: "viewer" })],
    [ofToken, () => revokeToken(house.admin, tokenId)],
  ] as const) {
    await withdraw();
    await expect(confirmRollback(operator, id)).rejects.toThrow("may no longer roll this app back");
  }
});

test("a stuck lock is listed once for both kinds, and released only under the id shown", async () => {
  const app = await store([first]);
  const lock = lockBy("ci@runner");
  for (const kind of locksOf(sources.main)) await kind.acquire(app.key, lock);
  await house.sync();
  const listed = async (context = operator) => (await listLocks(context)).filter((held) => held.app.id === app.id);
  expect(await listed()).toMatchObject([{ id: lock.id, who: "ci@runner", kinds: ["dynamodb", "file"] }]);
  const grants = [{ pattern: "elsewhere", role: "operator" as const }];
  const outsider = { ...operator, actor: { ...operator.actor, role: null, grants } };
  const request = { app: app.id, id: lock.id, reason: "the runner died" };
  expect(await listed(outsider)).toEqual([]);
  await expect(releaseLock(outsider, request)).rejects.toMatchObject({ status: 404 });
  await expect(releaseLock(operator, { ...request, id: "earlier" })).rejects.toMatchObject(refused("lock-changed"));
  expect(await app.locks()).toHaveLength(2);
  await releaseLock(operator, request);
  expect([await app.locks(), await listed()]).toEqual([[], []]);
});

describe("faults", () => {
  const outage = () => new StorageError("unavailable", "The storage is down.");
  const recover = (appId: string) =>
    house.runtime.leases.inTurn(leaseOf(appId), () => settleAbandoned(house.runtime, appId));
  const changesSomething = (step: string) => /^(put|delete|acquire|release|writeDigest) /.test(step);

  /** Wholly old or wholly new, with a digest, history and audit log that agree, and no lock left. */
  async function expectWhole(app: Awaited<ReturnType<typeof open>>, where: string): Promise<boolean> {
    const [text, audit] = [await app.text(), await app.audit()];
    const written = text === restored;
    const count = (entry: string) => audit.filter((line) => line === entry).length;
    expect(
      {
        text,
        digest: await tableOf(sources.main)?.readDigest(app.key),
        locks: await app.locks(),
        marked: await house.runtime.db.$count(ownWrites, eq(ownWrites.appId, app.id)),
        completed: count("rollback.complete ok"),
        intentAnswered: count("rollback.start ok") <= count("rollback.complete ok") + count("rollback.fail failed"),
        open: await listRollbacks(operator, { app: app.id, open: true }),
      },
      where,
    ).toEqual({
      text: written ? restored : second,
      digest: stateDigest(Buffer.from(text)),
      locks: [],
      marked: Number(written),
      completed: Number(written),
      intentAnswered: true,
      open: [],
    });
    return written;
  }

  // A death after a call is a death before the next, and only a call that changes something has an answer worth losing.
  onPostgres.each(["storage fails from", "the answer is lost at", "the process dies at"])(
    "nothing is lost if %s each step in turn",
    { timeout: 300_000 },
    async (fault) => {
      const outcomes = new Set<boolean>();
      for (let failAt = 1; ; failAt++) {
        const app = await store([first, second]);
        let [steps, where, die] = [0, "", () => {}];
        const death = new Promise<void>((resolve) => (die = resolve));
        const intercept: Interceptor = async (step, call) => {
          const counts = fault === "storage fails from" ? steps > 0 || changesSomething(step) : changesSomething(step);
          if (counts && ++steps === failAt) where = `step ${failAt}: ${step}`;
          if (steps < failAt) return call();
          if (fault === "storage fails from") throw outage();
          if (fault === "the process dies at") return new Promise(die);
          const answer = await call();
          if (counts && steps === failAt) throw outage();
          return answer;
        };
        const answered = await app.rollBack({}, intercepted(operator, intercept, death), "key").catch(() => undefined);
        if (!where) break;
        await Promise.all([recover(app.id), recover(app.id)]);
        const written = await expectWhole(app, where);
        if (answered) expect(written, where).toBe(true);
        outcomes.add(written);
        await app.rollBack({}, operator, "key");
        expect([await app.text(), (await app.history()).length], where).toEqual([restored, 3]);
      }
      expect(outcomes).toEqual(new Set([false, true]));
    },
  );

  test("a put that lands after it was given up is found, and its digest and record are put right", async () => {
    const app = await store([first, second]);
    let land = async (): Promise<unknown> => undefined;
    const slow = intercepted(operator, async (step, call) => {
      if (step !== `put ${app.key}`) return call();
      land = call;
      throw outage();
    });
    await expect(app.rollBack({}, slow)).rejects.toMatchObject({ status: 503 });
    expect(await expectWhole(app, "before")).toBe(false);
    await land();
    await waitFor("recovery", async () => {
      await recoverRollbacks(house.runtime);
      return (await listRollbacks(operator, { app: app.id })).every(({ versionId }) => versionId);
    });
    expect(await expectWhole(app, "after")).toBe(true);
  });

  test("a process that stalls until recovery has given it up writes nothing when it wakes", async () => {
    const app = await store([first, second]);
    let [locked, stalled] = [false, false];
    const sleeper = intercepted(operator, async (step, call) => {
      locked ||= step.startsWith("acquire");
      if (locked && !stalled && step.startsWith("listVersions")) {
        stalled = true;
        await settleAbandoned(house.runtime, app.id);
      }
      return call();
    });
    await expect(app.rollBack({}, sleeper)).rejects.toMatchObject(refused("interrupted"));
    expect(await expectWhole(app, "awake")).toBe(false);
  });

  test("recovery leaves a later writer's lock and digest alone", async () => {
    const app = await store([first, second]);
    const table = tableOf(sources.main)!;
    const later = Buffer.from(stateText(4, {}));
    const overtaken = intercepted(operator, async (step, call) => {
      const answer = await call();
      if (step !== `put ${app.key}`) return answer;
      for (const lock of locksOf(sources.main)) {
        await lock.release(app.key, (await lock.read(app.key))!.id);
        await lock.acquire(app.key, lockBy("ci@runner"));
      }
      await bucket.storage.put(app.key, later);
      await table.writeDigest(app.key, later);
      throw outage();
    });
    expect(await app.rollBack({}, overtaken)).toMatchObject({
      status: "done",
      problem: expect.stringContaining("replaced"),
    });
    expect(await table.readDigest(app.key)).toBe(stateDigest(later));
    expect(await app.locks()).toMatchObject([{ who: "ci@runner" }, { who: "ci@runner" }]);
  });
});

describe.each(["terraform", "tofu"] as const)("with the real %s", (tool) => {
  const config = (input: string) => `resource "terraform_data" "a" { input = "${input}" }\n`;

  onPostgres(
    "plan is clean afterwards, saved plans stay stale, and the locks hold both ways",
    {
      timeout: 300_000,
    },
    async () => {
      const key = `${tool}.tfstate`;
      const project = await createProject({ tool, bucket, key, lockTable: dynamo.lockTable });
      const saved: string[] = [];
      for (const [applied, next] of [
        ["one", "two"],
        ["two", "three"],
      ] as const) {
        project.write(config(applied));
        await project.apply();
        project.write(config(next));
        saved.push((await project.plan()).file);
      }
      const app = await open(key);
      expect((await app.preview()).warnings).toEqual([]);

      let blocked = "";
      await app.rollBack(
        {},
        beforePut(key, async () => (blocked = (await project.run(["apply", "-auto-approve"])).output)),
      );
      expect(blocked).toMatch(/Error acquiring the state lock[\s\S]*Operation: +rollback[\s\S]*operator@example.com/);
      project.write(config("one"));
      expect(await project.run(["plan", "-detailed-exitcode"])).toMatchObject({ code: 0 });
      for (const file of saved) expect((await project.run(["apply", file])).output).toContain("Saved plan is stale");

      const current = await open(key);
      const forced = intercepted(operator, async (step, call) => {
        const answer = await call();
        if (step === `acquire ${key}`)
          expect(await project.run(["force-unlock", "-force", (await app.locks())[0]!.id])).toMatchObject({ code: 0 });
        return answer;
      });
      await expect(current.rollBack({}, forced)).rejects.toMatchObject(refused("lock-lost"));

      project.write(`resource "terraform_data" "slow" {
      provisioner "local-exec" { command = "echo wait''ing; until [ -e go ]; do sleep 0.1; done" }
    }`);
      const apply = project.spawn(["apply", "-auto-approve"]);
      await apply.waitForOutput("waiting");
      const during = await current.rollBack().catch((error) => error);
      project.write("", "go");
      expect(await apply.finished).toMatchObject({ code: 0 });
      expect(during).toMatchObject(refused("locked"));
    },
  );
});

onPostgres("OpenTofu reads its encrypted state after a rollback", { timeout: 300_000 }, async () => {
  const project = await createProject({ tool: "tofu", bucket, key: "encrypted.tfstate" });
  const config = (input: string) => `resource "terraform_data" "a" { input = "${input}" }
    terraform {
      encryption {
        key_provider "pbkdf2" "main" {
          passphrase = "${PASSPHRASE}"
          iterations = 200000
        }
        method "aes_gcm" "main" { keys = key_provider.pbkdf2.main }
        state { method = method.aes_gcm.main }
      }
    }`;
  for (const input of ["one", "two"]) {
    project.write(config(input));
    await project.apply();
  }
  const app = await open("encrypted.tfstate");
  await app.rollBack();
  expect(JSON.parse(await app.text())).toHaveProperty("encrypted_data");
  project.write(config("one"));
  expect(await project.run(["plan", "-detailed-exitcode"])).toMatchObject({ code: 0 });
});
