/** A change set in a job's log, and in Markdown. */
import { totalInWords } from "@/lib/core/checks/money";
import { commentCode, commentText } from "@/lib/core/report/comment-text";
import { countsInWords } from "@/lib/core/report/counts";
import { appLabel } from "@/lib/core/terraform/workspace";
import { listed, plural } from "@/lib/core/text/words";
import type { ChangeSetJson, MemberJson } from "@/lib/review/change-sets/json";
import { stillNeeded } from "@/lib/review/change-sets/still-needed";

const LISTED_APPS = 100;

export function changesOf({
  noChanges,
  errored,
  counts,
  outputs,
}: Pick<MemberJson, "noChanges" | "errored" | "counts"> & { outputs?: number }): string {
  if (errored) return "planning failed";
  return noChanges ? "no changes" : countsInWords(counts, outputs);
}

/** The totals, and then what stands in the way. */
export function setSentences({ plans, counts, findingCounts, obstacles, cost }: ChangeSetJson): string[] {
  const changing = plans.filter(({ noChanges }) => !noChanges).length;
  const total = `${changing} of ${plural(plans.length, "app")} would change`;
  const high = findingCounts.high > 0 ? ` ${plural(findingCounts.high, "high finding")}.` : "";
  const outputs = plans.reduce((sum, plan) => sum + plan.outputs, 0);
  const goingStale = plans.filter(({ goesStale }) => goesStale.length > 0).map(({ app }) => appLabel(app));
  return [
    changing > 0 ? `${total}: ${countsInWords(counts, outputs)}.${high}` : "Nothing would change.",
    ...(cost ? [`Estimated cost: ${totalInWords(cost)}.`] : []),
    ...obstacles.map(({ message }) => message),
    ...(goingStale.length > 0
      ? [`This changes outputs that others read, so ${listed(goingStale)} must be planned again once it is applied.`]
      : []),
    ...stillNeeded(plans.map((plan) => ({ ...plan, label: appLabel(plan.app) }))),
  ];
}

/** It names apps and counts, and never a value. */
export function setMarkdown(set: ChangeSetJson): string {
  const [totals = "", ...rest] = setSentences(set).map(commentText);
  const changing = set.plans.filter(({ noChanges }) => !noChanges);
  const rows = changing
    .slice(0, LISTED_APPS)
    .map((plan) => `| ${commentCode(appLabel(plan.app))} | ${changesOf(plan)} | [${plan.status}](${plan.url}) |`);
  return [
    `### ${commentText(set.title)}`,
    `${totals} [Review it in Statehouse](${set.url})`,
    rest.map((sentence) => `- ${sentence}`).join("\n"),
    rows.length > 0 && ["| App, in order of apply | Changes | Plan |", "| --- | --- | --- |", ...rows].join("\n"),
    changing.length > rows.length && `${plural(changing.length - rows.length, "more app")} not listed.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
