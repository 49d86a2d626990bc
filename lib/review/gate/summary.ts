import { checkSentences } from "@/lib/core/checks/sentences";
import { commentText } from "@/lib/core/report/comment-text";
import { appLabel } from "@/lib/core/terraform/workspace";
import { consult } from "@/lib/platform/diffs/consult";
import { diffTasks } from "@/lib/platform/diffs/tasks";
import type { Context } from "@/lib/platform/runtime/context";
import { loadCheckSummaries } from "@/lib/review/check-results/summaries";
import { getPlan, loadPlanDiff, planPath } from "@/lib/review/plans/service";

/** Masked, and short enough for a pull request comment. */
export async function summarisePlan(context: Context, planId: string, revision?: number): Promise<string> {
  const { runtime } = context;
  const detail = await getPlan(context, planId);
  const diff = await loadPlanDiff(runtime, detail, revision ?? detail.plan.revision);
  const title = `${appLabel(detail.app)}: ${detail.plan.title}`;
  const shown = { planId, revision: revision ?? detail.plan.revision };
  const said = checkSentences((await loadCheckSummaries(runtime.db, [shown]))(planId)).map(commentText);
  const markdown = await consult(runtime, diffTasks.writePlanMarkdown, diff, {
    title,
    url: runtime.settings.url + planPath(planId),
  });
  // Below the title, where a long plan cannot push it out of sight.
  return said.length > 0 ? markdown.replace("\n\n", () => `\n\n${said.join(" ")}\n\n`) : markdown;
}
