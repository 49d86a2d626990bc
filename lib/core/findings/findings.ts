import { overlaps } from "@/lib/core/diff/equality";
import { type Change, objectKey, type PlanDiff } from "@/lib/core/diff/model";
import { diffPlan } from "@/lib/core/diff/plans";
import type { ProviderSchema } from "@/lib/core/providers/model";
import type { Plan } from "@/lib/core/terraform/model";
import { listed } from "@/lib/core/text/words";
import { dataLoss, dependentsIn } from "./data-loss";
import { openedIngress } from "./ingress";
import type { AssessedDiff, Finding } from "./model";
import { widenedPolicies } from "./policies";
import { renames } from "./renames";
import { type Detail, findingOn } from "./select";
import { riskySettings } from "./settings";
import { undoneDrift } from "./undone-drift";

const SEVERITIES: Finding["severity"][] = ["high", "medium", "low"];

/** The stage after the diff. Rules read the diff, and never change it. */
export function assessPlan(plan: Plan, schemas?: readonly ProviderSchema[]): AssessedDiff {
  const diff = diffPlan(plan, schemas);
  return { ...diff, findings: findingsOf(plan, diff) };
}

/** What in a plan deserves a reviewer's eye, the most severe first. */
function findingsOf(plan: Plan, diff: PlanDiff): Finding[] {
  const drift = new Map(diff.drift.map((change) => [change.key, change]));
  const provisioners = new Map(plan.changes.map((change) => [objectKey(change), change.provisioners]));
  const dependentsOf = dependentsIn(plan);
  const destroyedBuckets = new Set(
    diff.changes.filter(({ type, action }) => type === "aws_s3_bucket" && action === "delete").map(bucketOf),
  );
  const findings = diff.changes
    .filter(({ mode }) => mode === "managed")
    .flatMap((change) => {
      // Nothing is exposed by an object that only leaves the state, or whose bucket goes with it.
      const exposes =
        change.attributes.length > 0 && !(change.action === "delete" && destroyedBuckets.has(bucketOf(change)));
      const details = [
        ...dataLoss(change, dependentsOf),
        ...(exposes ? [...openedIngress(change), ...widenedPolicies(change), ...riskySettings(change)] : []),
        ...undoneDrift(change, drift.get(change.key)),
        ...provisioning(provisioners.get(change.key) ?? []),
      ];
      return details.map((detail) => findingOn(change, atRow(change, detail)));
    });
  const all = [...findings, ...renames(plan.changes), ...invocations(plan)];
  return SEVERITIES.flatMap((severity) => all.filter((finding) => finding.severity === severity));
}

function bucketOf({ before }: Change): unknown {
  return typeof before === "object" && before !== null && "bucket" in before ? before.bucket : undefined;
}

/** A rule names a place in the object; a link needs the row that shows it. */
function atRow({ attributes }: Change, { path, ...detail }: Detail): Detail {
  if (!path) return detail;
  for (let length = path.length; length > 0; length--) {
    const near = attributes.filter((row) => overlaps(row.path, path.slice(0, length)));
    const row = near.find((found) => found.path === path) ?? near.find(({ op }) => op !== "remove") ?? near[0];
    if (row) return { ...detail, path: row.path };
  }
  return detail;
}

function provisioning(types: string[]): Detail[] {
  if (types.length === 0) return [];
  const message = `Runs a provisioner (${listed([...new Set(types)])}) during the apply. The plan cannot show what it does.`;
  return [{ rule: "runs-provisioner", severity: "medium", message }];
}

function invocations(plan: Plan): Finding[] {
  return plan.invocations
    .filter(({ deferredBecause }) => !deferredBecause)
    .map(({ address, trigger }) => {
      const message = `Runs this action during the apply (${trigger}). The plan cannot show its effects.`;
      return { rule: "runs-action", severity: "medium", address, message };
    });
}
