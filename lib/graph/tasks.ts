import type { Plan } from "@/lib/terraform/model";
import { parseInstance } from "@/lib/versions/instance-rows";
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

export function graphOfPlan(plan: string): Resource[] {
  return planResources(JSON.parse(plan) as Plan);
}
