import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { onPostgres } from "@/e2e/harness/on-postgres";
import {
  bucket,
  first,
  house,
  lockBy,
  type open,
  operator,
  refused,
  restored,
  second,
  sources,
  store,
  useInstallation,
} from "@/e2e/harness/rollbacks";
import { waitFor } from "@/e2e/harness/tools";
import { StorageError } from "@/lib/platform/storage/port/storage";
import { stateDigest } from "@/lib/platform/storage/s3/state-digest";
import { locksOf, tableOf } from "@/lib/platform/storage/s3/testing";
import { ownWrites } from "@/lib/state/apps/tables";
import { listRollbacks } from "./service";
import { leaseOf, recoverRollbacks, settleAbandoned } from "./settle";
import { type Interceptor, intercepted, stateText } from "./testing";

useInstallation({ lockTable: true });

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
