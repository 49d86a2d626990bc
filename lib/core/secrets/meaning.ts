/** What a plan would do, as keyed hashes of its raw parts. Order and the timestamp play no part. */
import type { Plan } from "@/lib/core/terraform/model";
import type { RawChange, RawPlan } from "@/lib/core/terraform/raw";
import { fingerprint } from "./digest";
import type { Hasher } from "./model";

/** Stored approvals are bound to a digest of the changes that pass this, so it must not change. */
export function hasAction({ actions, previousAddress, importing }: RawChange): boolean {
  return actions.join() !== "no-op" || previousAddress !== undefined || importing !== undefined;
}

export function meaningOf(plan: RawPlan, hasher: Hasher): Plan["meaning"] {
  const ofSet = (items: unknown[]): string =>
    fingerprint(items.map((item) => fingerprint(item, hasher)).sort(), hasher);
  const ofChange = (change: RawChange): unknown => ({
    ...change,
    replacePaths: change.replacePaths.map((path) => JSON.stringify(path)).sort(),
  });
  // A refresh-only plan changes no resource: applying it records the drift.
  const effective = plan.changes.filter(hasAction);
  const drift = effective.length === 0 ? plan.drift : [];
  return {
    changes: ofSet([
      ...effective.map(ofChange),
      ...drift.map((change) => ["drift", ofChange(change)]),
      ...plan.deferred.map(({ reason, change }) => ["deferred", reason, ofChange(change)]),
      ["errored", plan.errored],
    ]),
    outputs: ofSet(plan.outputs.filter(({ actions }) => actions.join() !== "no-op")),
    actions: ofSet(plan.invocations),
    variables: ofSet(plan.variables),
    configuration: fingerprint(plan.configuration, hasher),
  };
}
