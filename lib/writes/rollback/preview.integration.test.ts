import { describe, expect, onTestFinished, test } from "vitest";
import {
  bucket,
  first,
  house,
  lockBy,
  open,
  operator,
  second,
  sources,
  store,
  useInstallation,
} from "@/e2e/harness/rollbacks";
import { startRuntime } from "@/e2e/harness/runtime";
import { locksOf } from "@/lib/platform/storage/s3/testing";
import { submitPlan } from "@/lib/review/plans/upload";
import { listVersions } from "@/lib/state/browse/versions";
import { refreshApp } from "@/lib/state/sync/refresh";
import { previewJson } from "./json";
import { whyCannotLock } from "./locking";
import { impactOfDone, previewRollback } from "./preview";
import { stateText } from "./testing";

useInstallation();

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

describe("after an earlier rollback", () => {
  const [a, b, c, gone, replaced] = ["a", "b", "c", "gone", "replaced"].map((name) => `terraform_data.${name}`);
  const nothing = { orphaned: [], resurrected: [], revertedSecrets: [], importBlocks: "" };
  const apply = async (app, text: string) => {
    await sources.main.storage.put(app.key, Buffer.from(text));
    return open(app.key);
  };

  test("an undo loses nothing, and the same rollback again has the same consequences", async () => {
    const app = await store([
      stateText(1, { gone: "id-gone", replaced: "id-old", db: { id: "db", password: "first-Secret-1" } }),
      stateText(2, { b: "id-b", replaced: "id-new", db: { id: "db", password: "second-Secret-2" } }),
    ]);
    const done = await app.rollBack();
    expect(await app.preview(app.ids[1])).toMatchObject({
      ...nothing,
      comparedWith: app.ids[1],
      changes: { length: 4 },
    });
    const undone = await app.rollBack({ to: app.ids[1], expectedHead: done.versionId });
    const again = { orphaned: [b, replaced], resurrected: [gone, replaced] };
    for (const to of [app.ids[0], done.versionId!]) expect(await app.preview(to)).toMatchObject(again);
    const row = await house.app(app.key);
    expect(await impactOfDone(house.runtime, row, done)).toMatchObject(again);
    expect(await impactOfDone(house.runtime, row, undone)).toMatchObject(nothing);
  });

  test.each(["Statehouse", "a copy made by hand"])("by %s, what the last apply made still counts", async (how) => {
    const app = await store([first, second, stateText(3, { a: "id-a", b: "id-b", c: "id-c" })]);
    await (how === "Statehouse" ? app.rollBack() : apply(app, first));
    expect(await app.preview(app.ids[1])).toMatchObject({ orphaned: [c], resurrected: [] });
  });

  test.each([
    ["forced and with no lock", 2, undefined],
    ["with its serial raised by hand", 4, "state-push"],
  ])("by a state push, %s, the objects that it dropped are not called destroyed", async (_, serial, operation) => {
    const app = await store([first, second, stateText(3, { a: "id-a", b: "id-b", c: "id-c" })]);
    const taken = operation && (await sources.main.locks.take(app.key, { ...lockBy("operator@laptop"), operation }));
    await apply(app, stateText(serial, { a: "id-a" }));
    if (taken) await taken.lock.release();
    expect(await app.preview(app.ids[2])).toMatchObject(nothing);
    expect(await app.preview(app.ids[1])).toMatchObject({ orphaned: [c], resurrected: [] });
  });

  test("the answer is the same before sync has read the history", async () => {
    const idle = await startRuntime({}, { jobs: false });
    onTestFinished(() => idle.close());
    const third = stateText(3, { a: "id-a", b: "id-b", c: "id-c" });
    for (const [key, head] of Object.entries({ copied: first, pushed: stateText(2, { a: "id-a" }) })) {
      for (const text of [first, second, third, head]) await idle.store.put(`${key}.tfstate`, Buffer.from(text));
      const { app } = await refreshApp(idle.runtime, idle.runtime.sources[0]!, `${key}.tfstate`);
      const [, target] = (await listVersions(idle.admin, app.id, { limit: 2 })).items;
      expect(previewJson(await previewRollback(idle.admin, app.id, target!.version.id)), key).toMatchObject(nothing);
    }
  });

  test("an apply that ends where an old version did is no rollback", async () => {
    const app = await store([first, second, stateText(3, { a: "id-a" })]);
    expect(await app.preview(app.ids[1])).toMatchObject({ orphaned: [], resurrected: [b] });
  });

  test("what it left out still exists after the next apply", async () => {
    let app = await store([first, second]);
    await app.rollBack();
    app = await apply(app, stateText(4, { a: "id-a", b: "id-b-again" }));
    const holdingIt = await app.preview(app.ids[1]);
    expect(holdingIt).toMatchObject({ orphaned: [b], resurrected: [] });
    expect(holdingIt.importBlocks).not.toContain("state rm");
    const lackingIt = await app.preview(app.ids[0]);
    expect(lackingIt.importBlocks.match(/^.*id = .*$/gm)).toEqual(['  id = "id-b-again"', '#   id = "id-b"']);

    await app.rollBack({ to: app.ids[1] });
    expect(await app.preview(app.ids[3])).toMatchObject({ orphaned: [b], resurrected: [] });
  });

  test("what it left out is gone once it has been imported and destroyed", async () => {
    let app = await store([first, second]);
    await app.rollBack();
    await apply(app, stateText(4, { a: "id-a", c: "id-b" }));
    app = await apply(app, stateText(5, { a: "id-a" }));
    expect(await app.preview(app.ids[0])).toMatchObject(nothing);
    expect(await app.preview(app.ids[1])).toMatchObject({ orphaned: [], resurrected: [b] });
  });

  test("undoing one over another app's state orphans this app's own objects", async () => {
    const app = await store([first, second, stateText(9, { z: "id-z" }, "another-app")]);
    await app.rollBack({ confirmDifferentLineage: true });
    expect(await app.preview(app.ids[2])).toMatchObject({ orphaned: [a, b], resurrected: [] });
  });
});
