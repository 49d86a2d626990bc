import { DeleteObjectCommand } from "@aws-sdk/client-s3";
import { expect, onTestFinished, test } from "vitest";
import { createBucket, setVersioning, sharedMinio, withClient } from "@/e2e/harness/minio";
import { startRuntime } from "@/e2e/harness/runtime";
import { smallState } from "@/e2e/harness/states";
import { hasTools } from "@/e2e/harness/tools";
import { listHistoryOf } from "./listing";
import { recordNewest } from "./record-key";

const KEY = "prod/network";

test.runIf(hasTools("minio"))("short listings keep a long history as the bucket has it", async () => {
  const bucket = await createBucket();
  const house = await startRuntime(bucket.env, { jobs: false });
  onTestFinished(() => house.close());
  const source = house.runtime.sources[0]!;
  let serial = 0;
  async function write(count: number) {
    for (let n = 0; n < count; n++) await bucket.storage.put(KEY, smallState(++serial));
  }
  const stored = async () => (await listHistoryOf(source, KEY)).histories.get(KEY) ?? [];
  async function remove(depth: number) {
    const input = { Bucket: bucket.name, Key: KEY, VersionId: (await stored())[depth].versionId };
    await withClient(sharedMinio(), (client) => client.send(new DeleteObjectCommand(input)));
  }
  const turn = (status: "Enabled" | "Suspended") => setVersioning(sharedMinio(), bucket.name, status);
  await bucket.storage.put(`${KEY}-old`, smallState(1));

  const steps: [name: string, act: () => Promise<unknown>, removedHeads: number][] = [
    ["a version without an id", () => turn("Suspended").then(() => write(1)), 0],
    ["a long history", () => turn("Enabled").then(() => write(18)), 0],
    ["one fewer than a listing", () => write(15), 0],
    ["a whole listing", () => write(16), 0],
    ["the middle removed, and a write", () => remove(4).then(() => write(1)), 0],
    ["the top removed", () => remove(0), 1],
    ["the top removed, and writes", () => remove(0).then(() => write(2)), 1],
    ["deleted and written again", () => bucket.storage.delete(KEY).then(() => write(1)), 1],
    ["deleted", () => bucket.storage.delete(KEY), 1],
    ["the marker removed", () => remove(0), 2],
    ["suspended, which replaces the oldest", () => turn("Suspended").then(() => write(2)), 2],
    ["replaced again at once", () => write(1), 2],
    ["deleted while suspended", () => bucket.storage.delete(KEY), 2],
    ["enabled again", () => turn("Enabled").then(() => write(2)), 2],
  ];
  for (const [name, act, removedHeads] of steps) {
    await act();
    await recordNewest(house.runtime, source, [KEY]);
    const { rows } = await house.runtime.pool.query(
      `select storage_version_id as "versionId", etag, id = (select head_id from apps) as head from versions
      where not gone order by position desc`,
    );
    const expected = (await stored()).map(({ versionId, etag }, at) => ({ versionId, etag, head: at === 0 }));
    expect(rows, name).toEqual(expected);
    const removals = await house.runtime.pool.query("select from audit_entries where action = 'state.remove'");
    expect(removals.rowCount, name).toBe(removedHeads);
  }
});
