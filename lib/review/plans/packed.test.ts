import { expect, test } from "vitest";
import { fixture } from "@/e2e/harness/installation";
import { foldChanges } from "@/lib/core/diff/fold";
import { diffValues } from "@/lib/core/diff/values";
import { assessPlan } from "@/lib/core/findings/findings";
import { createHasher } from "@/lib/core/secrets/hasher";
import { maskPlan } from "@/lib/core/secrets/mask-plan";
import { NO_KNOWLEDGE } from "@/lib/core/secrets/model";
import { readPlan } from "@/lib/core/terraform/read";
import { readSettings } from "@/lib/platform/settings/settings";
import { packPlan, unpackPlan } from "./packed";
import { packDiff, unpackDiff } from "./packed-diff";

const sample = maskPlan(readPlan(fixture("estate/shop-prod/plans/pending-1.plan.json")), {
  hasher: createHasher(new Uint8Array(32)),
  rules: readSettings({}).masking,
  appRules: {},
  knowledge: NO_KNOWLEDGE,
}).plan;

test.each([0, 1, 250, 251, 600])(
  "a plan of %i changes and its diff are unpacked as they were packed",
  async (length) => {
    const changes = Array.from({ length }, (_, at) => {
      const change = sample.changes[at % sample.changes.length];
      return { ...change, address: `module.m[${at}].${change.address}`, module: `module.m[${at}].${change.module}` };
    });
    const plan = { ...sample, changes, terraformVersion: "\u0000 \ud800 é" };
    expect(unpackPlan(packPlan(plan))).toEqual(plan);
    const diff = assessPlan(plan);
    const { value } = await unpackDiff(packDiff(diff));
    expect(JSON.parse(JSON.stringify(value))).toEqual(diff);
    expect(foldChanges(value.changes)).toEqual(foldChanges(diff.changes));
  },
);

test("a change of indentation that was stored as only whitespace is unpacked as a change", async () => {
  const diff = assessPlan(sample);
  const rows = diffValues({ code: "if a:\n  b()\n  c()\n" }, { code: "if a:\n  b()\nc()\n" });
  const attributes = rows.map((row) => ({ ...row, only: "whitespace" as const }));
  const { value } = await unpackDiff(packDiff({ ...diff, changes: [{ ...diff.changes[0]!, attributes }] }));
  expect(value.changes[0]!.attributes).toEqual(rows);
});
