import { DeleteObjectCommand } from "@aws-sdk/client-s3";
import pLimit from "p-limit";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import {
  type Bucket,
  createBucket,
  createUser,
  READ_ONLY,
  setVersioning,
  sharedMinio,
  withClient,
} from "@/e2e/harness/minio";
import { onPostgres } from "@/e2e/harness/on-postgres";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { smallState } from "@/e2e/harness/states";
import { hasTools } from "@/e2e/harness/tools";
import { StorageError } from "@/lib/platform/storage/port/storage";
import { appJson } from "@/lib/state/apps/json";
import { listApps } from "@/lib/state/apps/service";
import { compareVersions } from "@/lib/state/browse/compare";
import { versionJson } from "@/lib/state/browse/version-json";
import { listVersions } from "@/lib/state/browse/versions";

const sized = (serial: number) => smallState(serial, { a: { attributes: { id: "a", size: serial } } });

describe.skipIf(!hasTools("minio", "mc"))("a read-only key on MinIO", () => {
  let house: TestRuntime;
  let bucket: Bucket;
  let plain: Bucket;

  const appsNamed = async (start: string) =>
    (await listApps(house.admin, { limit: 1000 })).items.map(appJson).filter(({ key }) => key.includes(start));
  const history = async (key: string) =>
    (await listVersions(house.admin, (await house.app(key)).id, { limit: 2000, deletions: true })).items.map(
      versionJson,
    );

  beforeAll(async () => {
    const minio = sharedMinio();
    [bucket, plain] = [await createBucket(minio), await createBucket(minio, { versioning: false })];
    house = await startRuntime({
      ...bucket.as(await createUser(minio, READ_ONLY)).env,
      STATEHOUSE_SOURCES: `s3://${bucket.name},s3://${plain.name}/team`,
      AWS_ENDPOINT_URL_S3: minio.endpoint,
      AWS_REGION: "made-up",
    });
  });
  afterAll(() => house.close());

  test("states are apps whatever their key, and nothing else is", async () => {
    const objects = {
      "kinds/shop.tfstate": sized(1),
      "kinds/no suffix +%é": sized(1),
      "env:/staging/kinds/shop.tfstate": sized(1),
      "kinds/shop.tfstate.backup": sized(1),
      "kinds/notes.json": Buffer.from('{"version": 4}'),
      "kinds/dump.tar": Buffer.alloc(6_000_000, 1),
      "kinds/corrupt.tfstate": sized(1).subarray(0, 90),
      "kinds/huge.tfstate": Buffer.alloc(6_000_000, 1),
      "kinds/emptied.tfstate": smallState(2),
    };
    for (const [key, bytes] of Object.entries(objects)) await bucket.storage.put(key, bytes);
    const get = vi.spyOn(house.store, "get");
    await house.sync();
    expect(
      (await appsNamed("kinds/")).map(({ name, workspace, status, resources }) => [name, workspace, status, resources]),
    ).toEqual([
      ["kinds/shop", "staging", "ok", 1],
      ["kinds/corrupt", "default", "unreadable", null],
      ["kinds/emptied", "default", "ok", 0],
      ["kinds/huge", "default", "unreadable", null],
      ["kinds/no suffix +%é", "default", "ok", 1],
      ["kinds/shop", "default", "ok", 1],
    ]);
    expect(get.mock.calls.filter(([key, options]) => /dump|huge/.test(key) && !options?.firstBytes)).toEqual([]);
    await expect(compareVersions(house.admin, (await house.app("kinds/corrupt.tfstate")).id, {})).rejects.toThrow(
      /cannot be read/,
    );

    get.mockClear();
    await house.sync();
    // The audit checkpoint is kept on a schedule of its own.
    expect(get.mock.calls.filter(([key]) => !key.startsWith(".statehouse/audit/"))).toEqual([]);
    get.mockRestore();
  });

  test("a held lock is shown, and a past one names the writer", async () => {
    const lock = (Who: string) =>
      Buffer.from(JSON.stringify({ ID: Who, Who, Operation: "OperationTypeApply", Created: "2026-01-02T03:04:05Z" }));
    await bucket.storage.put("locked.tfstate.tflock", lock("ci@runner"));
    await bucket.storage.put("locked.tfstate", sized(1));
    await bucket.storage.delete("locked.tfstate.tflock");
    await bucket.storage.get("locked.tfstate");
    await bucket.storage.put("locked.tfstate", sized(2));
    await bucket.storage.get("locked.tfstate");
    await bucket.storage.put("locked.tfstate.tflock", lock("operator@laptop"));
    await house.sync();
    expect((await appsNamed("locked"))[0]?.lock).toMatchObject({
      who: "operator@laptop",
      since: new Date("2026-01-02T03:04:05Z"),
    });
    expect((await history("locked.tfstate")).map(({ writer }) => writer)).toEqual([
      null,
      { who: "ci@runner", operation: "OperationTypeApply", verified: false },
    ]);
    await bucket.storage.delete("locked.tfstate.tflock");
    await house.sync();
    expect((await appsNamed("locked"))[0]?.lock).toBeNull();
  });

  test("the head is the newest in storage order; deleted and expired versions stay in history", async () => {
    const key = "lives.tfstate";
    const { versionId } = await bucket.storage.put(key, sized(9));
    await bucket.storage.put(key, sized(2));
    await house.sync();
    expect((await appsNamed("lives"))[0]?.head?.serial).toBe(2);

    await bucket.storage.delete(key);
    await withClient(sharedMinio(), (client) =>
      client.send(new DeleteObjectCommand({ Bucket: bucket.name, Key: key, VersionId: versionId })),
    );
    await house.sync();
    expect((await appsNamed("lives"))[0]?.status).toBe("deleted");
    const [marker, second, first] = await history(key);
    expect([marker?.status, second?.gone, first?.gone]).toEqual(["deleted", false, true]);
    const diff = await compareVersions(house.admin, (await house.app(key)).id, { from: first?.id, to: second?.id });
    expect(diff.changes[0]?.attributes).toMatchObject([{ path: ["size"], before: 9, after: 2 }]);
  });

  test("without versioning, each state that was seen is kept, even the same one twice", async () => {
    for (const serial of [1, 2, 1]) {
      await plain.storage.put("team/plain.tfstate", sized(serial));
      await house.sync();
    }
    await plain.storage.put("other/plain.tfstate", sized(1));
    const versioning = async () => (await house.sync()).sources.find(({ id }) => id.endsWith("/team"))?.versioning;
    expect(await versioning()).toBe("off");
    expect((await appsNamed("plain")).map(({ name }) => name)).toEqual(["plain"]);
    expect((await history("team/plain.tfstate")).map(({ serial, gone }) => [serial, gone])).toEqual([
      [1, false],
      [2, true],
      [1, true],
    ]);

    await setVersioning(sharedMinio(), plain.name, "Enabled");
    await plain.storage.put("team/plain.tfstate", sized(3));
    await setVersioning(sharedMinio(), plain.name, "Suspended");
    await plain.storage.put("team/plain.tfstate", sized(4));
    expect(await versioning()).toBe("suspended");
    expect((await history("team/plain.tfstate")).map(({ serial }) => serial)).toEqual([4, 3, 1, 2, 1]);
  });

  test("where versions cannot be listed, heads are still read, with a warning", async () => {
    const source = house.runtime.sources[1]!;
    const refuse = vi.spyOn(source.storage, "listVersions").mockImplementation(() => {
      throw new StorageError("forbidden", "Allow s3:ListBucketVersions.");
    });
    await plain.storage.put("team/heads.tfstate", sized(5));
    const { sources } = await house.sync();
    refuse.mockRestore();
    expect(sources.find(({ id }) => id === source.id)?.warning).toMatch(/ListBucketVersions/);
    expect((await appsNamed("team/")).map(({ head }) => head?.serial)).toEqual([5, 4]);
    expect(await history("team/plain.tfstate")).toHaveLength(5);
  });

  test("the stamp changes for an update that commits with an earlier time than another's", async () => {
    const { stamp } = await house.sync();
    await house.runtime.pool.query(
      "update apps set updated_at = updated_at - interval '1 hour' where id = (select id from apps order by updated_at limit 1)",
    );
    expect((await house.sync()).stamp).not.toBe(stamp);
  });

  test("a bucket that is back stops being reported as down before its backlog is read", async () => {
    const { pool } = house.runtime;
    const listed = vi.spyOn(house.store, "listVersions").mockImplementation(() => {
      throw new StorageError("unavailable", "It is down.");
    });
    await bucket.storage.put("backlog", sized(1));
    await pool.query("update sources set full_requested = true");
    await house.sync();
    const problem = async () =>
      (await pool.query("select problem from sources where id = $1", [house.runtime.sources[0]!.id])).rows[0].problem;
    expect(await problem()).toBe("It is down.");

    const seen: unknown[] = [];
    const got = vi.spyOn(house.store, "get").mockImplementation(async (key, options) => {
      if (key === "backlog") seen.push(await problem());
      return bucket.storage.get(key, options);
    });
    listed.mockRestore();
    await house.sync();
    got.mockRestore();
    expect(seen[0]).toBeNull();
  });

  // Slow, and about the bucket rather than the database.
  onPostgres(
    "past a thousand keys and a thousand versions nothing is cut, and a quiet pass lists only heads",
    async () => {
      await pLimit(8).map(Array.from({ length: 1001 }).keys(), (n) =>
        bucket.storage.put(n % 50 ? `many/${n}.bak` : `many/${n}.tfstate`, sized(1)),
      );
      for (let serial = 1; serial <= 1001; serial++) await bucket.storage.put("zz-long.tfstate", sized(serial));
      await house.sync();
      expect(await appsNamed("many/")).toHaveLength(21);
      const long = await history("zz-long.tfstate");
      expect(long.map(({ serial }) => serial)).toEqual(Array.from({ length: 1001 }, (_, n) => 1001 - n));
      expect(long.slice(0, -1).every(({ counts }) => counts?.change === 1)).toBe(true);

      const listed = vi.spyOn(house.store, "listVersions");
      await house.sync();
      expect(listed).not.toHaveBeenCalled();
      await bucket.storage.put("many/0.tfstate", sized(2));
      await bucket.storage.delete("many/50.tfstate");
      await house.sync();
      expect(listed.mock.calls.map(([prefix]) => prefix).sort()).toEqual(
        ["many/0.tfstate", "many/50.tfstate"].flatMap((key) => [key, `${key}.tflock`]),
      );
      expect((await history("many/0.tfstate"))[0]?.serial).toBe(2);
      expect((await history("many/50.tfstate"))[0]?.status).toBe("deleted");
    },
  );
});
