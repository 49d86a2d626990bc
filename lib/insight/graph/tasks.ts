import { defineTasks } from "@/lib/platform/workers/task";
import { unpackPlan } from "@/lib/review/plans/packed";
import { parseInstance } from "@/lib/state/apps/instance-rows";
import type { Resource } from "./model";
import { planResources, stateResources } from "./resources";

function graphOfState(bodies: string[]): Resource[] {
  return stateResources(
    bodies.map((body) => {
      const { address, dependencies } = parseInstance(body);
      return { address, dependencies };
    }),
  );
}

function graphOfPlan(plan: Uint8Array): Resource[] {
  return planResources(unpackPlan(plan));
}

export const graphTasks = defineTasks({ graphOfState, graphOfPlan });
