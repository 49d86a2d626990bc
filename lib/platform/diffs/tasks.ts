import type { Diff } from "@/lib/core/diff/model";
import { answerDiffQuery, openDiff } from "@/lib/core/diff-view";
import { catalogueOf } from "@/lib/core/diff-view/items";
import type { Section } from "@/lib/core/diff-view/model";
import { detailOf } from "@/lib/core/diff-view/rows";
import type { AssessedDiff } from "@/lib/core/findings/model";
import { diffJson, planJson } from "@/lib/core/report/json";
import { planMarkdown } from "@/lib/core/report/markdown";
import { encodeJson } from "@/lib/platform/http/encoded";
import { defineTasks } from "@/lib/platform/workers/task";
import { overDiff } from "./consult";

export const diffTasks = defineTasks({
  openDiffScreen: overDiff((diff: Diff, query: string) => openDiff(diff, new URLSearchParams(query))),
  answerDiffScreen: overDiff((diff: Diff, query: string) =>
    encodeJson(answerDiffQuery(diff, new URLSearchParams(query)) ?? {}),
  ),
  describeChange: overDiff((diff: Diff, { section, key }: { section: Section; key: string }) => {
    const item = catalogueOf(diff).items[section].get(key);
    return item && detailOf(item);
  }),
  writeDiffJson: overDiff((diff: Diff, added: object) => encodeJson({ ...diffJson(diff), ...added })),
  writePlanJson: overDiff((diff: AssessedDiff, { checks, ...facts }: { checks: unknown }) => {
    const content = planJson(diff);
    return encodeJson({ ...facts, ...content, checks, terraformChecks: content.checks });
  }),
  writePlanMarkdown: overDiff((diff: AssessedDiff, heading: { title: string; url: string }) =>
    planMarkdown(diff, heading),
  ),
});
