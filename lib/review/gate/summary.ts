import { planMarkdown } from "@/lib/core/report/markdown";
import { appLabel } from "@/lib/core/terraform/workspace";
import type { Context } from "@/lib/platform/runtime/context";
import { getPlan, loadPlanDiff, planPath } from "@/lib/review/plans/service";

/** Masked, and short enough for a pull request comment. */
export async function summarisePlan(context: Context, planId: string, revision?: number): Promise<string> {
  const { runtime } = context;
  const detail = await getPlan(context, planId);
  const diff = await loadPlanDiff(runtime, detail, revision ?? detail.plan.revision);
  const title = `${appLabel(detail.app)}: ${detail.plan.title}`;
  return planMarkdown(diff, { title, url: runtime.settings.url + planPath(planId) });
}
