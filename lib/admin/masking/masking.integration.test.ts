import { Readable } from "node:stream";
import { eq } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { installationEnv, projectRoot, testDatabase } from "@/e2e/harness/installation";
import { onPostgres } from "@/e2e/harness/on-postgres";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { smallPlan, smallSchema, smallState } from "@/e2e/harness/states";
import { tempDir } from "@/e2e/harness/tools";
import { auditEntries } from "@/lib/access/audit/tables";
import { startBackup } from "@/lib/admin/backup/backup";
import { openBackup, restoreBackup } from "@/lib/admin/backup/restore";
import { readMigrations } from "@/lib/platform/db/migrate";
import { connectDatabase } from "@/lib/platform/db/open";
import { readSettings } from "@/lib/platform/settings/settings";
import { addComment } from "@/lib/review/plans/comments";
import { unpackPlan } from "@/lib/review/plans/packed";
import { planTasks } from "@/lib/review/plans/tasks";
import { submitPlan, submitPlanByHint } from "@/lib/review/plans/upload";
import { apps, Part } from "@/lib/state/apps/tables";
import { compareVersions } from "@/lib/state/browse/compare";
import { listResources } from "@/lib/state/browse/testing";
import { maskAndStore } from "@/lib/state/masking/mask-and-store";
import { everythingStored } from "@/lib/state/masking/testing";
import { bundleThreads } from "@/scripts/bundle.mjs";
import { getMaskingOverview, getMaskingProgress } from "./overview";
import { addMaskingRule, removeMaskingRule } from "./rules";
import { removeSchema, uploadSchemas } from "./schemas";
import { markAsSecret } from "./secrets";

let house: TestRuntime;
beforeAll(async () => {
  house = await startRuntime();
});
afterAll(() => house.close());

async function restart() {
  await house.close();
  house = await startRuntime(house.env);
}

let serial = 0;

/** Stores a version with one resource, `TYPE.a`, and gives the app's id. */
async function put(key: string, attributes: Record<string, unknown>, type = "thing", marked: string[] = []) {
  const state = smallState(++serial, { a: { attributes, marked } }).toString();
  await house.store.put(`${key}.tfstate`, Buffer.from(state.replace('"type":"thing"', `"type":"${type}"`)));
  await house.sync();
  return (await house.app(`${key}.tfstate`)).id;
}

async function headOf(appId: string) {
  await house.sync();
  return JSON.stringify(await listResources(house.admin, appId, "head", { limit: 100 }));
}

async function stored() {
  await house.sync();
  return everythingStored(house.runtime);
}

const scrubsOf = async (id: string) =>
  (await house.runtime.db.select().from(apps).where(eq(apps.id, id)))[0]!.scrubsWanted;
const entries = (action: string) => house.runtime.db.$count(auditEntries, eq(auditEntries.action, `masking.${action}`));
const upload = (bytes: Buffer) => uploadSchemas(house.admin, async () => bytes);
const sensitive = { type: "string", sensitive: true };

test("a marked value leaves every app's versions, plans and comments, once however often it is marked, and its path stays masked", async () => {
  const value = "plum-orchard-4471";
  const app = await put("marked", { label: value });
  const twin = await put("env:/staging/marked", { label: "twin-label-1", script: `run ${value} --now` });
  const { plan } = await submitPlan(house.admin, twin, smallPlan({ note: `see ${value}` }));
  await addComment(house.admin, plan.id, { body: `Is ${value} right?` });
  expect(await stored()).toContain(value);
  const before = [await entries("declare"), (await getMaskingOverview(house.admin)).declaredSecrets];

  const input = { app, value, keepMasking: { resource: "thing.a", path: "label" } };
  await Promise.all([markAsSecret(house.admin, input), markAsSecret(house.admin, input)]);
  await restart();
  expect(await stored()).not.toContain(value);
  expect(await getMaskingProgress(house.admin)).toEqual({ done: true, apps: 0, stalled: 0 });
  const after = [await entries("declare"), (await getMaskingOverview(house.admin)).declaredSecrets];
  expect(after).toEqual(before.map((count) => count + 1));

  await put("marked", { label: "next-label-2" });
  await submitPlan(house.admin, app, smallPlan({ label: "planned-label-3" }));
  expect(await stored()).not.toMatch(/next-label-2|planned-label-3/);
  expect(await headOf(twin)).toContain("twin-label-1");
});

test("a value that would mask too much is refused or must be confirmed, and no message holds it", async () => {
  const value = "acme-retail-platform";
  const things = Object.fromEntries(
    Array.from({ length: 11 }, (_, n) => [`r${n}`, { attributes: { name: `${value}-${n}` } }]),
  );
  await house.store.put("wide.tfstate", smallState(1, things));
  await house.sync();
  const app = (await house.app("wide.tfstate")).id;
  for (const common of ["true", "eu-west-1", "production", "arn:aws:iam::123456789012:root", "a (sensitive) b"])
    await expect(markAsSecret(house.admin, { app, value: common }), common).rejects.toThrow(
      "cannot be masked everywhere",
    );
  await expect(markAsSecret(house.admin, { app, value })).rejects.toMatchObject({ code: "widespread" });
  const keepMasking = { resource: "thing.r0", path: `tags.${value}` };
  await expect(markAsSecret(house.admin, { app, value, keepMasking })).rejects.toThrow("holds the value itself");
  expect(await headOf(app)).toContain(value);
  await markAsSecret(house.admin, { app, value, evenIfWidespread: true });
  expect(await stored()).not.toContain(value);
});

test("removing a mask rule shows only what nothing else makes secret", async () => {
  const attributes = { pin: 48213977, list: ["only-by-rule-1", "also-declared-2", "marked-elsewhere-3"] };
  const app = await put("ruled", attributes);
  const ids = [];
  for (const path of ["pin", "list"])
    ids.push((await addMaskingRule(house.admin, { kind: "mask", app, resource: "thing.a", path })).id);
  expect(await stored()).not.toMatch(/48213977|only-by-rule-1|also-declared-2|marked-elsewhere-3/);
  await put("marker", { input: "marked-elsewhere-3" }, "thing", ["input"]);
  await markAsSecret(house.admin, { app, value: "also-declared-2" });
  for (const id of ids) await removeMaskingRule(house.admin, id);
  await restart();
  expect(await headOf(app)).toMatch(/only-by-rule-1.*48213977|48213977.*only-by-rule-1/);
  expect(await stored()).not.toMatch(/also-declared-2|marked-elsewhere-3/);
  await expect(removeMaskingRule(house.admin, ids[0]!)).rejects.toMatchObject({ kind: "not-found" });
});

test("an exemption holds in its own app or for its type, and masks again when it is removed", async () => {
  const [first, second, third] = ["q7Zp2Lx9Vb4Nc8Rt1Kw5", "m3Hd8Sy1Fg6Jq9Wu2Xe7", "b5Tn1Ck7Pz3Mv8Ya4Lr6"] as const;
  const app = await put("gadgets", { handle: first }, "gadget");
  const twin = await put("env:/staging/gadgets", { handle: second }, "gadget");
  const other = await put("widgets", { handle: third }, "widget");
  const untouched = await scrubsOf(other);
  const rule = { kind: "not-generated", app, resource: "gadget.a", path: "handle" } as const;
  const shown = async () => {
    const all = await stored();
    return [first, second, third].filter((value) => all.includes(value));
  };
  expect(await shown()).toEqual([]);
  for (const everyApp of [false, true, false]) {
    const { id } = await addMaskingRule(house.admin, { ...rule, everyApp });
    expect(await addMaskingRule(house.admin, { ...rule, everyApp })).toEqual({ id });
    if (everyApp) await restart();
    expect(await shown()).toEqual(everyApp ? [first, second] : [first]);
    await submitPlan(house.admin, everyApp ? twin : app, smallPlan({ handle: everyApp ? second : first }, "gadget"));
    await removeMaskingRule(house.admin, id);
    expect(await shown()).toEqual([]);
  }
  expect(await scrubsOf(other)).toBe(untouched);
});

test("a schema masks the apps that hold its types, in versions or only in plans, and is replaced by address", async () => {
  const app = await put("own", { wire: "first-wire-value", fuse: "second-fuse-value" }, "acme_box");
  const other = await put("foreign", { wire: "foreign-wire-text" });
  await submitPlan(house.admin, other, smallPlan({ wire: "foreign-plan-text" }));
  await submitPlanByHint(
    house.admin,
    { key: "only-planned.tfstate" },
    smallPlan({ wire: "planned-wire-value" }, "acme_box"),
  );
  await house.sync();
  const untouched = await scrubsOf(other);
  const schema = smallSchema("acme_box", { wire: sensitive });
  expect((await upload(schema)).apps).toBe(2);
  expect((await upload(schema)).apps).toBe(0);
  expect(await stored()).not.toMatch(/first-wire-value|planned-wire-value/);
  expect(await scrubsOf(other)).toBe(untouched);
  await restart();

  const { providers } = await upload(smallSchema("acme_box", { fuse: sensitive }));
  const listed = (await getMaskingOverview(house.admin)).schemas.filter(({ address }) => address.endsWith("acme_box"));
  expect(listed).toMatchObject([{ types: 1, sensitivePaths: 1, sets: 0 }]);
  expect(await headOf(app)).toContain("first-wire-value");
  expect(await stored()).not.toContain("second-fuse-value");
  await removeSchema(house.admin, providers[0]!.id);
  expect(await headOf(app)).toContain("second-fuse-value");
});

test("the diff takes an uploaded schema's word for what is a set", async () => {
  await put("ordered", { steps: ["a", "b"] }, "acme_flow");
  const app = await put("ordered", { steps: ["b", "a"] }, "acme_flow");
  const diffAs = async (kind: string) => {
    await upload(smallSchema("acme_flow", { steps: { type: [kind, "string"] } }));
    await house.sync();
    return (await compareVersions(house.admin, app, {})).changes.flatMap(({ attributes }) => attributes);
  };
  expect(await diffAs("list")).toMatchObject([{ only: "order" }]);
  expect(await diffAs("set")).toEqual([]);
});

test("any other file is refused without being quoted", async () => {
  for (const file of ["", "hunter2 is not JSON", "null", smallState(1, { a: { attributes: { password: "hunter2" } } })])
    await expect(upload(Buffer.from(file))).rejects.toThrow(/^This is not a provider schema(?!.*hunter2)/);
});

test("a file that is being masked while the rules change is masked again, even in an app that they did not concern", async () => {
  const app = await put("racing", { id: "a" });
  const { runtime } = house;
  let attempts = 0;
  const kept = await maskAndStore(
    runtime,
    Part.plans,
    app,
    async (knowledge) => {
      const bytes = smallPlan({ wire: "racing-wire-value" }, "acme_race");
      const prepared = await runtime.workers.run(planTasks.preparePlan, { bytes, knowledge });
      if (++attempts === 1) await upload(smallSchema("acme_race", { wire: sensitive }));
      return prepared;
    },
    async (_tx, { fields }) => JSON.stringify(unpackPlan(fields.plan)),
  );
  expect(kept).toContain("wire");
  expect(kept).not.toContain("racing-wire-value");
});

onPostgres("another replica masks under a rule at once", async () => {
  const app = await put("replicated", { id: "a" });
  const replica = await startRuntime(house.env, { jobs: false });
  await submitPlan(replica.admin, app, smallPlan({ dial: 1 }));
  await addMaskingRule(house.admin, { kind: "mask", app, resource: "thing.a", path: "dial" });
  await house.sync();
  await submitPlan(replica.admin, app, smallPlan({ dial: 73310942 })).finally(replica.close);
  expect(await stored()).not.toContain("73310942");
});

test("rules, schemas and marked values come through a backup", async () => {
  const app = await put("saved", { id: "a" });
  await addMaskingRule(house.admin, { kind: "mask", app, resource: "acme_safe.a", path: "dial" });
  await upload(smallSchema("acme_safe", { wire: sensitive }));
  await markAsSecret(house.admin, { app, value: "saved-marked-value" });
  await house.sync();
  const { runtime, admin } = house;
  const overview = await getMaskingOverview(admin);
  const lines: string[] = await Readable.from((await startBackup(runtime, admin)).result).toArray();
  const dist = tempDir("threads", `${projectRoot}/.tools`);
  await bundleThreads(dist);
  const env = { ...(await installationEnv({}, testDatabase)), STATEHOUSE_SECRET: runtime.secret };
  const target = await connectDatabase(readSettings(env), dist, () => {});
  const backup = await openBackup(Readable.from([Buffer.from(lines.join(""))]), readMigrations(dist), {
    current: runtime.secret,
  });
  await restoreBackup(target.pool, backup, admin).finally(() => target.close());
  const restored = await startRuntime(env);
  try {
    expect(await getMaskingOverview(restored.admin)).toEqual(overview);
    const plan = smallPlan({ dial: 55102938, wire: "saved-wire-value", note: "a saved-marked-value" }, "acme_safe");
    await submitPlanByHint(restored.admin, { key: "saved.tfstate" }, plan);
    expect(await everythingStored(restored.runtime)).not.toMatch(/55102938|saved-wire-value|saved-marked-value/);
  } finally {
    await restored.close();
  }
});

test("only an admin may use any control", async () => {
  const app = await put("guarded", { id: "a" });
  const operator = await house.person("operator");
  const attempts = [
    () => markAsSecret(operator, { app, value: "operator-value-1" }),
    () => addMaskingRule(operator, { kind: "not-generated", app, resource: "thing.a", path: "id" }),
    () => removeMaskingRule(operator, "any"),
    () => uploadSchemas(operator, async () => smallSchema("acme_no", {})),
    () => removeSchema(operator, "any"),
    () => getMaskingOverview(operator),
  ];
  for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ kind: "forbidden" });
  expect(await stored()).not.toContain("operator-value-1");
});
