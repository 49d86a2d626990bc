/** A bucket that is mostly logs. */
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@playwright/test";
import pLimit from "p-limit";
import { installationEnv } from "@/e2e/harness/installation";
import { type Bucket, createBucket } from "@/e2e/harness/minio";
import { startRuntime } from "@/e2e/harness/runtime";
import { costOf, poll } from "@/lib/state/sync/testing";
import { stateOf } from "@/lib/writes/backend/testing";
import { databases, report, time, timed } from "./measure";
import { start } from "./product";
import { counted, scaled } from "./scenario";

const POLL_SECONDS = 2;

/** Named as S3's access logs are, in a folder for each hour. */
async function addLogs({ storage }: Bucket, day: number, count: number): Promise<void> {
  await pLimit(32).map(Array(count).keys(), async (n) => {
    const id = randomBytes(8).toString("hex").toUpperCase();
    await storage.put(`logs/2026/01/${day}/${n % 24}/2026-01-${day}-${n}-${id}`, Buffer.from(`GET /${id} 200\n`));
  });
}

test("a bucket of unrelated objects", async () => {
  const bucket = await createBucket();
  const [objects, fresh] = [scaled(100_000), scaled(6000)];
  let [serial, day] = [1, 10];
  await addLogs(bucket, day, objects);
  for (const key of ["shop.tfstate", "logs/pipeline"]) await bucket.storage.put(key, Buffer.from(stateOf(serial)));
  for (const database of databases) {
    const house = await startRuntime(await installationEnv(bucket.env, database), { jobs: false });
    const first = await costOf(house.runtime, () => poll(house.runtime));
    await house.app("logs/pipeline");
    await poll(house.runtime);
    const quiet = await costOf(house.runtime, () => poll(house.runtime));
    await house.close();
    report({
      work: `A quiet pass over ${counted(objects)} unrelated objects`,
      database,
      measured: `${quiet.rows} rows, ${quiet.downloads} downloads; the first pass made ${first.downloads}`,
      target: "no ignored key reloaded",
      met: quiet.downloads === 0 && quiet.rows < 50,
    });

    const statehouse = await start({ ...house.env, STATEHOUSE_POLL_SECONDS: String(POLL_SECONDS) }, database);
    await statehouse.sync();
    await addLogs(bucket, ++day, fresh);
    const waits: number[] = [];
    for (let round = 0; round < 3; round++) {
      await bucket.storage.put("shop.tfstate", Buffer.from(stateOf(++serial)));
      const shown = async (): Promise<number> => (await statehouse.api("/apps?key=shop.tfstate")).items[0].head.serial;
      waits.push(
        await timed(async () => {
          while ((await shown()) !== serial) await sleep(50);
        }),
      );
    }
    expect(await statehouse.api("/sync")).toMatchObject({ apps: 2 });
    report({
      work: `A state write there, after ${counted(fresh)} new ones, polling every ${POLL_SECONDS} s`,
      database,
      measured: `${time(Math.max(...waits))} the slowest of ${waits.length}`,
      target: "two polls",
      met: Math.max(...waits) <= 2000 * POLL_SECONDS,
    });
    await statehouse.stop();
  }
});
