import { DeleteObjectCommand } from "@aws-sdk/client-s3";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { fixture, storeEstate } from "@/e2e/harness/installation";
import { type Bucket, createBucket, sharedMinio, withClient } from "@/e2e/harness/minio";
import { FAULTS, proxyStorage, QUIET_CUTS, type StorageProxy, seededRandom } from "@/e2e/harness/proxy";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { hasTools, waitFor } from "@/e2e/harness/tools";
import { diffJson } from "@/lib/core/report/json";
import { changeReport } from "@/lib/insight/audit/report";
import { S3Storage } from "@/lib/platform/storage/s3/s3-storage";
import { compareVersions } from "@/lib/state/browse/compare";
import { rollBack } from "@/lib/writes/rollback/service";

async function rowsOf(house: TestRuntime, query: string) {
  return (await house.runtime.pool.query(query)).rows;
}

/** All but the keyed hashes, which differ between installations. */
async function indexOf(house: TestRuntime) {
  return {
    apps: await rowsOf(house, "select id, key, head_id, state_id, problem from apps order by id"),
    versions: await rowsOf(house, "select to_jsonb(versions) - 'content_digest' from versions order by id"),
    instances: await rowsOf(house, "select app_id, address, count(*) from instances group by 1, 2 order by 1, 2"),
    changes: await rowsOf(house, "select version_id, address, deposed, action from version_changes order by 1, 2, 3"),
    writes: await rowsOf(
      house,
      "select app_id, count(*) from audit_entries where action like 'state.%' group by 1 order by 1",
    ),
  };
}

async function latestDiff(house: TestRuntime, key: string) {
  return diffJson(await compareVersions(house.admin, (await house.app(key)).id, {}));
}

function syncFully(house: TestRuntime) {
  return waitFor("a pass with nothing left over", async () => {
    const { pending, sources } = await house.sync({ full: true });
    const owed = await rowsOf(house, "select from apps where work > 0");
    return pending + owed.length === 0 && !sources[0]!.problem && !sources[0]!.warning;
  });
}

/** A bucket with two installations on it. `shaky` reaches it through the proxy. */
async function startPair() {
  const bucket = await createBucket();
  const proxy = await proxyStorage(bucket.settings.endpoint!);
  const clean = await startRuntime(bucket.env);
  const shaky = await startRuntime(bucket.env);
  await Promise.all([clean.sync(), shaky.sync()]);
  const source = shaky.runtime.sources[0]!;
  source.storage.close();
  source.storage = new S3Storage({ ...bucket.settings, endpoint: proxy.url }, { backoffMs: 1, stallMs: 400 });
  async function close() {
    await Promise.all([clean.close(), shaky.close()]);
    proxy.close();
  }
  return { bucket, proxy, clean, shaky, close };
}

// It compares whole indexes, so it shares its bucket with no other test.
test.skipIf(!hasTools("minio"))(
  "with a fifth of requests failing, sync ends with the same index as a clean run",
  async () => {
    const { bucket, proxy, clean, shaky, close } = await startPair();
    onTestFinished(close);
    await storeEstate(bucket.storage);
    for (let copy = 0; copy < 30; copy++) {
      // Without the usual ending, each of these must also be recognised by its first bytes.
      await bucket.storage.put(
        `small/${copy}`,
        Buffer.from(`{"version":4,"serial":${copy},"lineage":"l","resources":[]}`),
      );
    }
    await bucket.storage.delete("small/0");
    const random = seededRandom(20_240_229);
    let injected = 0;
    proxy.decide = () => (random() < 0.2 ? FAULTS[injected++ % FAULTS.length] : undefined);
    await Promise.all([syncFully(clean), syncFully(shaky)]);

    expect(injected).toBeGreaterThanOrEqual(2 * FAULTS.length);
    const index = await indexOf(clean);
    expect(index.apps).toHaveLength(34);
    expect(await indexOf(shaky)).toEqual(index);
    expect(await latestDiff(shaky, "shop-prod.tfstate")).toEqual(await latestDiff(clean, "shop-prod.tfstate"));
  },
);

describe.skipIf(!hasTools("minio"))("sync under faults", () => {
  let bucket: Bucket;
  let proxy: StorageProxy;
  let clean: TestRuntime;
  let shaky: TestRuntime;
  let close: () => Promise<void>;

  beforeAll(async () => {
    ({ bucket, proxy, clean, shaky, close } = await startPair());
  });
  afterEach(() => {
    proxy.decide = () => undefined;
  });
  afterAll(() => close());

  async function storeTwoVersions(key: string) {
    for (const name of ["01", "02"]) await bucket.storage.put(key, fixture(`estate/info/states/${name}.tfstate`));
  }

  test.each([...FAULTS.slice(1), ...QUIET_CUTS])(
    "a download that fails (%s) leaves its version waiting, never unreadable",
    async (fault) => {
      const key = `${fault}.tfstate`;
      await bucket.storage.put(key, fixture("estate/info/states/01.tfstate"));
      proxy.decide = (request) => (request.url!.split("?")[0]!.endsWith(key) ? fault : undefined);
      const status = `select status, gone from versions join apps on apps.id = app_id where key = '${key}'`;
      await shaky.sync();
      expect(await rowsOf(shaky, status)).toEqual([{ status: "pending", gone: false }]);
      expect((await shaky.app(key)).problem).toBeTruthy();

      proxy.decide = () => undefined;
      await shaky.sync();
      expect(await rowsOf(shaky, status)).toEqual([{ status: "indexed", gone: false }]);
      expect((await shaky.app(key)).problem).toBeNull();
    },
  );

  test.each([...FAULTS.slice(1), ...QUIET_CUTS])(
    "a listing that fails (%s) marks nothing deleted, and says why",
    async (fault) => {
      await storeTwoVersions(`listed-${fault}.tfstate`);
      await syncFully(shaky);
      const before = await indexOf(shaky);
      proxy.decide = () => fault;
      const { sources } = await shaky.sync({ full: true });
      expect(sources).toMatchObject([{ problem: expect.any(String), listedAt: expect.any(String) }]);
      expect(await indexOf(shaky)).toEqual(before);
    },
  );

  test("a version that the bucket has expired is marked as gone, and can be compared but not restored", async () => {
    await storeTwoVersions("expiring.tfstate");
    await syncFully(clean);
    const app = await clean.app("expiring.tfstate");
    const [oldest] = await rowsOf(clean, `select * from versions where app_id = '${app.id}' order by position limit 1`);
    const compare = async () => diffJson(await compareVersions(clean.admin, app.id, { from: oldest.id }));
    const before = await compare();
    // As a lifecycle rule does, after days.
    const expire = new DeleteObjectCommand({ Bucket: bucket.name, Key: app.key, VersionId: oldest.storage_version_id });
    await withClient(sharedMinio(), (client) => client.send(expire));
    await clean.sync({ full: true });
    expect(await rowsOf(clean, `select id, status from versions where gone and app_id = '${app.id}'`)).toEqual([
      { id: oldest.id, status: "indexed" },
    ]);
    expect(await compare()).toEqual(before);
    const rollback = { to: oldest.id, expectedHead: app.headId!, reason: "To an expired version" };
    await expect(rollBack(clean.admin, app.id, rollback, undefined)).rejects.toThrow(/no longer|expired/);
  });

  test("removing a key's newest version is audited once, and shows as an anomaly", async () => {
    const key = "taken-back.tfstate";
    const remove = (VersionId) =>
      withClient(sharedMinio(), (client) =>
        client.send(new DeleteObjectCommand({ Bucket: bucket.name, Key: key, VersionId })),
      );
    const removals = async () => {
      await clean.sync({ full: true });
      return rowsOf(
        clean,
        "select subject_label, phrase from audit_entries where action = 'state.remove' order by seq",
      );
    };
    const older = await bucket.storage.put(key, fixture("estate/info/states/01.tfstate"));
    const newer = await bucket.storage.put(key, fixture("estate/info/states/02.tfstate"));
    await clean.sync();
    await remove(newer.versionId);
    const back = {
      subject_label: expect.stringMatching(/^the newest version \(serial \d+\)$/),
      phrase: expect.stringMatching(/without review, so serial \d+ is current again$/),
    };
    expect(await removals()).toEqual([back]);
    expect(await removals()).toEqual([back]);
    const { id } = await clean.app(key);
    const [{ signs }] = await rowsOf(clean, `select signs from estate_apps where app_id = '${id}'`);
    expect(JSON.parse(signs)).toMatchObject([{ kind: "serial-backwards", detail: expect.stringContaining("removed") }]);

    const marker = await remove();
    await clean.sync();
    await remove(marker.VersionId);
    expect((await removals())[1]).toEqual({ ...back, subject_label: "the delete marker" });
    await remove(older.versionId);
    expect((await removals()).slice(2)).toEqual([{ ...back, phrase: expect.stringMatching(/so it has no state$/) }]);
    expect((await changeReport(clean.admin, { limit: 1 })).removals).toBe(3);
  });
});

test.skipIf(!hasTools("minio"))(
  "a file that exhausts a worker's memory is shown as unreadable, and the next is read",
  async () => {
    const bucket = await createBucket();
    const house = await startRuntime({ ...bucket.env, STATEHOUSE_WORKER_MEMORY_MB: "64" });
    onTestFinished(() => house.close());
    const items = Array.from({ length: 800_000 }, (_, index) => `{"number":["item ${index}"]}`).join(",");
    const resource = `{"mode":"managed","type":"t","name":"n","provider":"p","instances":[{"attributes":{"a":[${items}]}}]}`;
    await bucket.storage.put("huge.tfstate", Buffer.from(`{"version":4,"serial":1,"resources":[${resource}]}`));
    await bucket.storage.put("huge.tfstate", fixture("estate/info/states/01.tfstate"));
    await syncFully(house);
    const { id } = await house.app("huge.tfstate");
    expect(
      await rowsOf(house, `select status, problem from versions where app_id = '${id}' order by position`),
    ).toEqual([
      { status: "unreadable", problem: expect.stringContaining("Raise STATEHOUSE_WORKER_MEMORY_MB") },
      { status: "indexed", problem: null },
    ]);
  },
);
