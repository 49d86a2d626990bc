import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { findAll, seeing } from "@/e2e/harness/estate";
import { createBucket } from "@/e2e/harness/minio";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { hasTools } from "@/e2e/harness/tools";
import { appLabel } from "@/lib/core/terraform/workspace";
import { appChoices } from "@/lib/insight/audit/choices";
import { changeReport } from "@/lib/insight/audit/report";
import { sentenceOf } from "@/lib/insight/audit/sentence";
import { listAudit } from "@/lib/insight/audit/service";
import { compareApps } from "@/lib/insight/environments/service";
import { resource, stateOf } from "@/lib/insight/estate/testing";
import { getOverview } from "@/lib/insight/health/overview";
import { findDestinations } from "@/lib/insight/search/jump";
import { listTimeline } from "@/lib/insight/timeline/service";
import { clearanceOfFile } from "@/lib/review/gate/clearance";
import { listPlans } from "@/lib/review/plans/list";
import { resize } from "@/lib/review/plans/testing";
import { type AppHint, submitPlanByHint } from "@/lib/review/plans/upload";
import { getAppNamed } from "./named";
import { listApps } from "./service";

const state = (size: string, serial = 1) => stateOf({ lineage: size, serial }, [resource(`thing.${size}`, { size })]);

async function labels(house: TestRuntime) {
  return (await listApps(house.admin, { limit: 100 })).items.map(({ app }) => appLabel(app)).sort();
}

describe.skipIf(!hasTools("minio"))("apps of one name", () => {
  let t: TestRuntime;
  let [one, two] = ["", ""];

  beforeAll(async () => {
    const [first, second] = [await createBucket(), await createBucket()];
    [one, two] = [`s3://${first.name}`, `s3://${second.name}`];
    for (const key of ["billing", "twin", "twin/terraform", "env:/qa/billing", "trio", "trio/terraform"])
      await first.storage.put(`${key}.tfstate`, state("small"));
    for (const key of ["billing", "trio"]) await second.storage.put(`${key}.tfstate`, state("large"));
    t = await startRuntime({ ...first.env, STATEHOUSE_SOURCES: `${one},${two}` });
    await t.sync();
    await first.storage.put("billing.tfstate", state("small", 2));
    await second.storage.put("billing.tfstate", state("large", 2));
    await t.sync();
  });

  afterAll(() => t.close());

  test("each is shown with just what tells it apart, and is found by that", async () => {
    const expected = [
      ...["billing (qa)", `billing [${one}]`, `billing [${two}]`],
      ...["twin [twin.tfstate]", "twin [twin/terraform.tfstate]"],
      ...[`trio [${one}, trio.tfstate]`, `trio [${one}, trio/terraform.tfstate]`, `trio [${two}]`],
    ];
    expect(await labels(t)).toEqual(expected.sort());
    for (const label of expected) expect(appLabel(await getAppNamed(t.admin, label))).toBe(label);
    expect((await getAppNamed(t.admin, "twin.tfstate")).key).toBe("twin.tfstate");
  });

  test("Compare never guesses, and never compares an app with itself", async () => {
    const [a, b] = [`billing [${one}]`, `billing [${two}]`];
    const { diff, b: side } = await compareApps(t.admin, { a, b });
    expect(diff.changes.flatMap(({ notes }) => notes)).toEqual([`Only in ${b}.`, `Only in ${a}.`]);
    for (const vague of ["billing", "billing.tfstate", "twin"])
      await expect(compareApps(t.admin, { a, b: vague })).rejects.toMatchObject({ code: "ambiguous-app" });
    await expect(compareApps(t.admin, { a: side.app.id, b })).rejects.toThrow(`Both sides are ${b}`);
    await expect(compareApps(t.admin, { a, b: "biling" })).rejects.toThrow("no such app as biling");
  });

  test("a hidden namesake is neither offered nor in the way", async () => {
    expect((await getAppNamed(seeing(t, "twin.tfstate"), "twin")).key).toBe("twin.tfstate");
    await expect(getAppNamed(seeing(t, "twin"), "billing")).rejects.toThrow("no such app");
  });

  test("a plan goes to the app that is named, and to none on a guess", async () => {
    const [label, sha256] = [`trio [${two}]`, "a".repeat(64)];
    const plan = resize(2);
    const submit = async (hint: AppHint) => appLabel((await submitPlanByHint(t.admin, hint, plan, { sha256 })).app);
    expect(await submit({ app: label })).toBe(label);
    expect(await submit({ app: "trio", key: "trio.tfstate", source: two })).toBe(label);
    await expect(submit({ app: "trio.tfstate" })).rejects.toThrow(`"${label}" (id `);
    await expect(submit({ app: label, key: "trio.tfstate", source: one })).rejects.toThrow("is not that of");
    await expect(submit({ app: label, key: "new.tfstate", source: one })).rejects.toThrow("is not that of");
    expect(await clearanceOfFile(t.admin, sha256, label)).toMatchObject({ status: "open" });
    await expect(clearanceOfFile(t.admin, sha256, "twin")).rejects.toThrow("not been submitted");
    expect((await listPlans(t.admin, { app: label })).items).not.toEqual([]);
    expect((await listPlans(t.admin, { app: "twin" })).items).toEqual([]);
  });

  test("every filter takes the id or the shown name, and gives that app alone", async () => {
    const label = `billing [${two}]`;
    const { id } = await getAppNamed(t.admin, label);
    for (const app of [id, label]) {
      expect(await findAll(t, `app:"${app}"`)).toEqual(["billing thing.large"]);
      expect((await listTimeline(t.admin, { app, limit: 10 })).items.map((item) => item.app.id)).toEqual([id, id]);
      expect((await changeReport(t.admin, { app, limit: 10 })).items.map((row) => row.appLabel)).toEqual([
        label,
        label,
      ]);
      expect((await findDestinations(t.admin, app)).apps).toMatchObject([{ label }]);
      const { groups } = await getOverview(t.admin, { q: app, path: "", all: false, page: 1 });
      expect(groups.flatMap((group) => group.apps.map(appLabel))).toEqual([label]);
      const { items } = await listAudit(t.admin, { app, limit: 10 });
      expect(new Set(items.map(({ appId }) => appId))).toEqual(new Set([id]));
      expect(sentenceOf(items[0]!)).toContain(label);
    }
    expect(await appChoices(t.admin)).toContainEqual({ value: id, label });
  });
});

test.skipIf(!hasTools("minio"))("a label follows the sources that are added and removed", async () => {
  const buckets = [await createBucket(), await createBucket()];
  for (const { storage } of buckets) await storage.put("billing.tfstate", state("small"));
  const [one, two] = buckets.map(({ name }) => `s3://${name}`);
  let house = await startRuntime({ ...buckets[0]!.env, STATEHOUSE_SOURCES: one });
  onTestFinished(() => house.close());
  async function labelsWith(sources: string) {
    await house.close();
    house = await startRuntime({ ...house.env, STATEHOUSE_SOURCES: sources });
    await house.sync();
    return labels(house);
  }
  await house.sync();
  expect(await labels(house)).toEqual(["billing"]);
  expect(await labelsWith(`${one},${two}`)).toEqual([`billing [${one}]`, `billing [${two}]`].sort());
  expect(await labelsWith(two!)).toEqual(["billing"]);
});
