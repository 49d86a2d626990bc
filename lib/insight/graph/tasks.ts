import { unpackPlan } from "@/lib/review/plans/packed";
import { parseInstance } from "@/lib/state/apps/instance-rows";
import type { Resource } from "./model";
import { planResources, stateResources } from "./resources";

export function graphOfState(bodies: string[]): Resource[] {
  return stateResources(
    bodies.map((body) => {
      const { address, dependencies } = parseInstance(body);
      return { address, dependencies };
    }),
  );
}

export function graphOfPlan(plan: Uint8Array): Resource[] {
  return planResources(unpackPlan(plan));
}
