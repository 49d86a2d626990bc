import { DeleteObjectCommand } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { storeEstate } from "@/e2e/harness/installation";
import { type Bucket, createBucket, sharedMinio, withClient } from "@/e2e/harness/minio";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { hasTools } from "@/e2e/harness/tools";
import { rebuildIndex } from "./rebuild";
import { getSystemStatus } from "./system";

const SECRET = "plum-Orbit-7731-lantern";

function state(serial: number, attributes: object, outputs: object = {}) {
  const resources = [{ mode: "managed", type: "t", name: "n", provider: "p", instances: [{ attributes }] }];
  return Buffer.from(JSON.stringify({ version: 4, serial, lineage: "l", outputs, resources }));
}

describe.skipIf(!hasTools("minio"))("rebuilding the index", () => {
  let bucket: Bucket;
  let house: TestRuntime;
  const rows = async (query: string) => (await house.runtime.pool.query(query)).rows;
  const index = async () => ({
    apps: await rows("select id, head_id, state_id, mask_paths from apps order by id"),
    versions: await rows("select * from versions order by id"),
    contents: await rows("select * from version_contents order by version_id"),
    instances: await rows("select * from instances order by app_id, id"),
    changes: await rows("select * from version_changes order by version_id, address, deposed"),
    secrets: await rows("select digest, kind, app_id from facts order by 1, 2, 3"),
    writes: await rows("select seq from audit_entries where action like 'state.%' order by seq"),
  });

  beforeAll(async () => {
    bucket = await createBucket();
    house = await startRuntime(bucket.env);
    await storeEstate(bucket.storage, ["network", "shop-dev"]);
    // Only the version that expires shows this value to be a secret.
    const note = `see ${SECRET} here`;
    await bucket.storage.put("a.tfstate", state(1, { note }, { note: { value: note, type: "string" } }));
    await house.sync();
    const { versionId } = await bucket.storage.put("a.tfstate", state(2, { password: SECRET }));
    await bucket.storage.put("a.tfstate", state(3, { copy: SECRET }));
    await house.sync();
    const expire = new DeleteObjectCommand({ Bucket: bucket.name, Key: "a.tfstate", VersionId: versionId });
    await withClient(sharedMinio(), (client) => client.send(expire));
    await house.sync({ full: true });
  });
  afterAll(() => house.close());

  test("only an admin may rebuild", async () => {
    await expect(rebuildIndex(await house.person("operator"))).rejects.toMatchObject({ status: 403 });
  });

  test("a rebuild mends the index, and keeps ids, expired versions and every mask", async () => {
    const before = await index();
    expect(JSON.stringify(before)).not.toContain(SECRET);
    const { id } = await house.app("shop-dev.tfstate");
    await rows(`delete from instances where app_id = '${id}'`);
    await rows(`delete from version_changes where app_id = '${id}'`);
    await rows(`update versions set status = 'unreadable', serial = null where app_id = '${id}' and position = 0`);
    await rows(
      `update version_contents set manifest = '' where version_id = (select head_id from apps where id = '${id}')`,
    );

    expect((await rebuildIndex(house.admin)).index.toRead).toBeGreaterThan(0);
    // A second one, while the first is under way.
    await rebuildIndex(house.admin);
    await house.sync();

    expect((await getSystemStatus(house.admin)).index).toMatchObject({ apps: 3, gone: 1, toRead: 0 });
    const after = await index();
    expect(JSON.stringify(after)).not.toContain(SECRET);
    expect(after).toEqual(before);
    expect(await rows("select from audit_entries where action = 'system.rebuild' and outcome = 'ok'")).toHaveLength(2);
  });
});
