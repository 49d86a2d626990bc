import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  bucket,
  dynamo,
  first,
  house,
  lockBy,
  open,
  operator,
  refused,
  restored,
  second,
  sources,
  store,
  useInstallation,
} from "@/e2e/harness/rollbacks";
import { tempDir, uniqueName } from "@/e2e/harness/tools";
import { locksOf } from "@/lib/platform/storage/s3/testing";
import { submitPlan } from "@/lib/review/plans/upload";
import { listLocks, releaseLock } from "@/lib/state/locks/service";
import { importDirectory } from "@/lib/writes/import/directory";
import { importApp } from "@/lib/writes/import/service";

useInstallation({ lockTable: true });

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

test("a release that comes too late lists whoever holds the lock now", async () => {
  for (const kind of locksOf(sources.main)) {
    const app = await store([first]);
    const [early, late] = [lockBy("early@runner"), lockBy("late@runner")];
    await kind.acquire(app.key, early);
    await house.sync();
    await kind.release(app.key, early.id);
    await kind.acquire(app.key, late);
    await expect(releaseLock(operator, { app: app.id, id: early.id, reason: "stuck" })).rejects.toThrow("late@runner");
    expect((await listLocks(operator)).filter((held) => held.app.id === app.id)).toMatchObject([{ id: late.id }]);
  }
});

test("warns of an app that takes no lock, and our own locks and digest do not end the warning", async () => {
  const key = `${uniqueName("unlocked")}.tfstate`;
  for (const text of [first, second]) await bucket.storage.put(key, Buffer.from(text));
  const app = await open(key);
  expect((await app.preview()).warnings).toMatchObject([{ code: "no-lock" }, { code: "lock-table-unknown" }]);
  await app.rollBack();
  expect((await app.preview(app.ids[1])).warnings).toMatchObject([{ code: "no-lock" }, { code: "lock-table-unknown" }]);
});

describe("an app's lock table", () => {
  const plan = '{"format_version":"1.2","terraform_version":"1.9.0","planned_values":{},"resource_changes":[]}';
  const submit = (app, meta: object) => submitPlan(operator, app.id, Buffer.from(plan), meta);
  const doubt = async (app) => (await app.preview()).warnings.find(({ code }) => code === "lock-table-unknown");

  test("is in doubt until a plan file says, or Terraform is seen to use the source's", async () => {
    const app = await store([first, second], sources.plain);
    await submit(app, {});
    expect((await doubt(app)).message).toMatch(new RegExp(`lockTable.*${app.key}-md5`));
    await submit(app, { backend: "s3" });
    expect(await doubt(app)).toBeUndefined();
    expect((await (await store([first, second])).preview()).warnings).toEqual([]);
  });

  test.each(["plain", "main"] as const)("refuses the rollback while the %s source lacks it", async (source) => {
    const app = await store([first, second], sources[source]);
    await submit(app, { backend: "s3", lockStore: "their-locks" });
    await submit(app, {});
    expect((await app.preview()).refusal).toEqual({
      code: "lock-table",
      message: expect.stringContaining("their-locks"),
    });
    await expect(app.rollBack()).rejects.toMatchObject(refused("lock-table"));
    expect([await app.text(), await app.locks()]).toEqual([second, []]);

    await submit(app, { backend: "s3" });
    expect((await doubt(app)).message).toContain("their-locks");
    await app.rollBack();
    expect(await app.text()).toBe(restored);
  });

  test("refuses an import over the state too", async () => {
    const app = await store([first], sources.plain);
    await submit(app, { backend: "s3", lockStore: "their-locks" });
    const file = join(tempDir("import"), app.key);
    writeFileSync(file, second);
    const { apps } = await importDirectory(file, {}, (options, local) =>
      importApp(house.admin, { ...options, source: sources.plain.id }, async () => local, "local"),
    );
    expect(apps).toMatchObject([{ status: "failed", error: expect.stringContaining("their-locks") }]);
    expect(await app.text()).toBe(first);
  });

  test("may be the source's own, by name or ARN", async () => {
    const app = await store([first, second]);
    const { name } = dynamo!.lockTable;
    for (const lockStore of [name, `arn:aws:dynamodb:us-east-1:123456789012:table/${name}`]) {
      await submit(app, { backend: "s3", lockStore });
      expect(await app.preview()).toMatchObject({ refusal: null, warnings: [] });
    }
  });
});
