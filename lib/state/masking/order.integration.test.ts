/** What is masked depends on the files alone: never on the order in which they are read, or on a restart. */
import { hash } from "node:crypto";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { smallState } from "@/e2e/harness/states";
import { toShown } from "@/lib/core/terraform/shown";
import { submitPlanByHint } from "@/lib/review/plans/upload";
import { apps } from "@/lib/state/apps/tables";
import { indexAll, unreadVersions } from "@/lib/state/sync/index-versions";
import { listHistories } from "@/lib/state/sync/listing";
import { databaseNow, recordHistories } from "@/lib/state/sync/record-history";
import { scrubApp } from "./scrub-app";
import { spreadNewFacts } from "./spread";
import { everythingStored } from "./testing";

const secrets = {
  license: "plum-Orchard-4471",
  markedLater: "fig-Orchard-9082",
  rotatedAway: "pear&x=Garden-63!",
  inPlan: "lime-Meadow-5820",
  address: "pg://app:Kq81-zzPw@h/db?pin=77120",
  underLaterMark: "Vb8Rw4YpLm2Qx7KqZt9",
  short: "Tr0ub4d",
  glued: "Lm2Qx7 quince harbour",
};
const [PUBLIC_NAME, ID] = ["shop-cluster-7", "Hn4Tq9Wc2Xe7Rb5Yd8"];
/** A guess takes this and the secret's first word together. */
const GLUED = `p3Jz8KvQ1xMf6GtB9w${secrets.glued}`;
const all = [...Object.values(secrets), GLUED];
const script = (...words: string[]) => ({
  attributes: { user_data: `#!/bin/sh\n${words.map((word) => `./agent ${word} --now`).join("\n")}` },
});
const output = (value: string, sensitive = false) => ({ value, type: "string", sensitive });

function consumer(serial: number, things: object) {
  const state = JSON.parse(smallState(serial, things).toString());
  const attributes = { backend: "s3", outputs: { license: secrets.license, name: PUBLIC_NAME } };
  state.resources.push({ mode: "data", type: "terraform_remote_state", name: "db", instances: [{ attributes }] });
  return Buffer.from(JSON.stringify(state));
}

const pointer = { attributes: { parent: ID } };
const files: Record<string, Buffer[]> = {
  "db.tfstate": [
    smallState(
      1,
      {},
      {
        outputs: {
          license: output(secrets.license, true),
          name: output(PUBLIC_NAME),
          phrase: output(secrets.glued, true),
        },
      },
    ),
    smallState(2, { a: { attributes: { url: secrets.address, password: secrets.short }, marked: ["url"] } }),
  ],
  "web.tfstate": [
    consumer(1, { vm: script(secrets.license, PUBLIC_NAME) }),
    smallState(2, { vm: script(secrets.license, PUBLIC_NAME, "2") }),
  ],
  "late.tfstate": [
    smallState(1, {
      vm: script(secrets.markedLater, secrets.underLaterMark),
      a: { attributes: { label: secrets.underLaterMark } },
    }),
    smallState(2, { vm: script(secrets.markedLater), a: { attributes: { label: secrets.markedLater } } }),
    smallState(3, { a: { attributes: { label: "another-Value-1" }, marked: ["label"] } }),
  ],
  "rotated.tfstate": [
    smallState(1, {
      vm: script(`password=${secrets.rotatedAway}`),
      a: { attributes: { result: secrets.rotatedAway }, marked: ["result"] },
    }),
    smallState(2, { vm: script(`password=${secrets.rotatedAway}`, "2") }),
  ],
  "ids.tfstate": [smallState(1, { pointer, owner: { attributes: { id: ID } } }), smallState(2, { pointer })],
  "copies.tfstate": [
    smallState(1, {
      vm: script(...all),
      keyed: { key: secrets.inPlan, attributes: { tags: { [secrets.license]: "x" } } },
    }),
    smallState(2, {
      vm: {
        attributes: { user_data: btoa(script(...all).attributes.user_data), sum: `is ${hash("md5", secrets.inPlan)}` },
      },
    }),
  ],
};

function planWith(after: object, marks: object = {}) {
  const change = { actions: ["create"], before: null, after, after_sensitive: marks };
  const resource_changes = [{ address: "thing.new", mode: "managed", type: "thing", name: "new", change }];
  return Buffer.from(JSON.stringify({ format_version: "1.2", resource_changes }));
}
const plans = [planWith({ input: secrets.inPlan }, { input: true }), planWith(script(...all).attributes)];

type Step = { key: string; position: number } | { plan: number } | "restart" | "spread" | "scrub";
const reads: Step[] = [
  ...Object.entries(files).flatMap(([key, versions]) => versions.map((_, position) => ({ key, position }))),
  ...plans.map((_, plan) => ({ plan })),
];

async function take(step: Exclude<Step, "restart">, { runtime, admin }: TestRuntime) {
  const stored = await runtime.db.select().from(apps);
  if (step === "spread") await spreadNewFacts(runtime);
  else if (step === "scrub")
    for (const app of stored.filter(({ scrubParts }) => scrubParts)) await scrubApp(runtime, app);
  else if ("plan" in step) await submitPlanByHint(admin, { key: `planned-${step.plan}.tfstate` }, plans[step.plan]!);
  else {
    const unread = await unreadVersions(
      runtime.db,
      stored.filter(({ key }) => key === step.key),
      "history",
    );
    await indexAll(
      runtime,
      unread.filter(({ version }) => version.position === step.position),
      runtime.workers.run,
    );
  }
}

/** Ids and digests are left out, since each installation has a hash key of its own. */
async function indexAfter(steps: Step[]) {
  let house = await startRuntime({}, { jobs: false });
  try {
    for (const [key, versions] of Object.entries(files))
      for (const bytes of versions) await house.store.put(key, bytes);
    const source = house.runtime.sources[0]!;
    await recordHistories(
      house.runtime,
      source,
      Object.keys(files),
      await listHistories(source),
      await databaseNow(house.runtime.db),
    );
    for (const step of steps) {
      if (step !== "restart") await take(step, house);
      else house = await house.close().then(() => startRuntime(house.env, { jobs: false }));
    }
    house = await house.close().then(() => startRuntime(house.env));
    await house.sync();
    const { rows } = await house.runtime.pool.query(
      "select key, address, body from instances join apps on apps.id = app_id",
    );
    const lines = rows.map(
      ({ key, address, body }) => `${key} ${address} ${JSON.stringify(toShown(JSON.parse(body).attributes))}`,
    );
    return {
      lines: lines.map((line) => line.replace(/sensitive [\da-f]{12}/g, "stand-in")).sort(),
      dump: await everythingStored(house.runtime),
    };
  } finally {
    await house.close();
  }
}

test("the index comes out the same in any order, with restarts anywhere", { timeout: 300_000 }, async () => {
  const expected = await indexAfter(plans.map((_, plan) => ({ plan })));
  for (const shown of [`./agent ${PUBLIC_NAME} --now`, `"parent":"${ID}"`])
    expect(expected.lines.join()).toContain(shown);
  const steps: Step[] = [...reads, "restart", "spread", "spread", "spread", "scrub", "scrub"];
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(steps, { minLength: steps.length }), async (order) => {
      // The last spread leaves the final restart no lost probe to make up for by scrubbing everything.
      const { lines, dump } = await indexAfter([...order, "spread"]);
      expect([...all, "Garden-63", "pin=77120", "quince"].filter((secret) => dump.includes(secret))).toEqual([]);
      expect(lines).toEqual(expected.lines);
    }),
    { seed: 13, numRuns: 4, endOnFailure: true, examples: [[reads], [reads.toReversed()]] },
  );
});

test("a secret that is new in every plan and version orders no work on the past", async () => {
  const house = await startRuntime();
  onTestFinished(() => house.close());
  const background = vi.spyOn(house.runtime.workers, "background");
  for (let n = 1; n <= 8; n++) {
    const [token, password] = ["token", "password"].map((name) => `k8s.${hash("sha256", name + n, "base64url")}`);
    await house.store.put(
      "eks.tfstate",
      smallState(n, { [`db${n}`]: { attributes: { result: password }, marked: ["result"] }, vm: script(`${n}`) }),
    );
    await submitPlanByHint(
      house.admin,
      { key: "eks.tfstate" },
      planWith({ token, ...script(`${n}`).attributes }, { token: true }),
    );
    await house.sync();
  }
  expect(background.mock.calls.map(([task]) => task.name)).toContain("probeSketches");
  expect(await house.app("eks.tfstate")).toMatchObject({ scrubsWanted: 0 });
});

test("a file that was being masked while a secret was spread is masked again before it is stored", async () => {
  const house = await startRuntime({}, { jobs: false });
  onTestFinished(() => house.close());
  const { workers } = house.runtime;
  const { run } = workers;
  let overtaken = false;
  vi.spyOn(workers, "run").mockImplementation(async (task, input) => {
    const result = await run(task, input);
    if (task.name !== "preparePlan" || overtaken) return result;
    overtaken = true;
    await take({ plan: 0 }, house);
    await take("spread", house);
    return result;
  });
  await take({ plan: 1 }, house);
  expect(overtaken).toBe(true);
  expect(await everythingStored(house.runtime)).not.toContain(secrets.inPlan);
});

test.each([
  ["the guess", 1, 0],
  ["the secret", 0, 1],
])("a secret and a guess that covers a part of it meet, though %s is overtaken by the other", async (_, slow, fast) => {
  const house = await startRuntime({}, { jobs: false });
  onTestFinished(() => house.close());
  const pair = [planWith({ input: secrets.glued }, { input: true }), planWith(script(GLUED).attributes)];
  const submit = (n: number) => submitPlanByHint(house.admin, { key: `planned-${n}.tfstate` }, pair[n]!);
  const { run } = house.runtime.workers;
  let overtaken = false;
  vi.spyOn(house.runtime.workers, "run").mockImplementation(async (task, input) => {
    const result = await run(task, input);
    if (task.name !== "preparePlan" || overtaken) return result;
    overtaken = true;
    await submit(fast);
    return result;
  });
  await submit(slow);
  await take("spread", house);
  await take("scrub", house);
  const stored = await everythingStored(house.runtime);
  expect(stored).toContain("./agent ");
  expect(stored).not.toContain("quince");
});

test("an app whose source is no longer configured is scrubbed too", async () => {
  const house = await startRuntime();
  onTestFinished(() => house.close());
  await house.store.put("former.tfstate", smallState(1, { vm: script(secrets.inPlan) }));
  await house.sync();
  await house.runtime.db.update(apps).set({ sourceId: "s3://former" });
  await house.store.delete("former.tfstate");
  await take({ plan: 0 }, house);
  await expect.poll(() => everythingStored(house.runtime)).not.toContain(secrets.inPlan);
});
