import { cached } from "@/lib/platform/runtime/cache";
import type { Context } from "@/lib/platform/runtime/context";
import { getPlan, loadPackedPlan, type PlanDetail } from "@/lib/review/plans/service";
import { loadBodies, pick } from "@/lib/state/apps/version-store";
import { contentsOf, openVersion } from "@/lib/state/browse/resources";
import type { GraphQuery, GraphView, Resource } from "./model";
import { graphTasks } from "./tasks";
import { viewGraph } from "./view";

function sized(resources: Resource[]): { value: Resource[]; size: number } {
  return { value: resources, size: resources.length * 300 };
}

export async function getAppGraph(
  context: Context,
  appId: string,
  query: GraphQuery & { version?: string },
): Promise<GraphView> {
  const { runtime } = context;
  const { app, version } = await openVersion(context, appId, query.version || "head");
  const resources = await cached(runtime, `graph ${version.id} ${app.scrubsDone}`, async () => {
    const { ids } = await contentsOf(runtime.db, version);
    return sized(
      await runtime.workers.run(graphTasks.graphOfState, pick(await loadBodies(runtime.db, app.id, ids), ids)),
    );
  });
  return viewGraph(resources, query);
}

export async function getPlanGraph(
  context: Context,
  planId: string,
  query: GraphQuery & { revision?: number },
): Promise<{ detail: PlanDetail; revision: number; view: GraphView }> {
  const { runtime } = context;
  const detail = await getPlan(context, planId);
  const revision = query.revision ?? detail.plan.revision;
  const resources = await cached(runtime, `graph ${planId} ${revision} ${detail.app.scrubsDone}`, async () =>
    sized(await runtime.workers.run(graphTasks.graphOfPlan, await loadPackedPlan(runtime.db, planId, revision))),
  );
  return { detail, revision, view: viewGraph(resources, query) };
}
