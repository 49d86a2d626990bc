import { typeFamily } from "@/lib/core/diff/object-identity";
import { realObject } from "@/lib/core/diff/real-object";
import { recognitionOf } from "@/lib/core/diff/recognition";
import { groupBy } from "@/lib/core/lists/group-by";
import type { Instance } from "@/lib/core/terraform/model";
import { ownNameHash, ownNames } from "@/lib/insight/estate/whole-values";
import { defineTasks } from "@/lib/platform/workers/task";
import { parseInstance } from "@/lib/state/apps/instance-rows";

/** They narrow the estate to the instances that have one of these ids or ARNs. The first own name is the address. */
function hashesOfOwnIds(bodies: string[]): number[] {
  return [...new Set(bodies.flatMap((body) => ownNames(parseInstance(body)).slice(1).map(ownNameHash)))];
}

/** An object made again under its old ARN counts, since Terraform would find it by that. */
function signOf(instance: Instance): string | undefined {
  return realObject({ ...instance, type: typeFamily(instance) }) ?? (recognitionOf(instance) || undefined);
}

function matchAcrossApps(input: {
  ours: string[];
  theirs: { appId: string; body: string }[];
}): { address: string; appId: string }[] {
  const holders = groupBy(input.theirs, ({ body }) => signOf(parseInstance(body)));
  return input.ours.map(parseInstance).flatMap((instance) => {
    const appIds = new Set(holders.get(signOf(instance) ?? "")?.map(({ appId }) => appId));
    return [...appIds].map((appId) => ({ address: instance.address, appId }));
  });
}

export const restoreTasks = defineTasks({ hashesOfOwnIds, matchAcrossApps });
