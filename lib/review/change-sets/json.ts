import * as z from "zod";
import { countsSchema } from "@/lib/core/diff/schemas";
import { repositoryName } from "@/lib/core/repository/address";
import { commitUrl, pullRequestUrl, repositoryUrl } from "@/lib/core/repository/links";
import type { Context } from "@/lib/platform/runtime/context";
import { totalCostSchema } from "@/lib/review/check-results/json";
import { forgeFor } from "@/lib/review/forges/locate";
import { changeSetPath } from "@/lib/review/membership/links";
import { changedOutputs } from "@/lib/review/plans/effect";
import { planSchema, planSummary } from "@/lib/review/plans/json";
import { planStatuses } from "@/lib/review/plans/model";
import { withEarlierApplies } from "./comment";
import { costOfSet } from "./comment-checks";
import type { Member } from "./members";
import { obstacleSchema } from "./model";
import type { SeenSet } from "./service";
import { latestPlan, titleOf } from "./titles";
import { totalsOf } from "./totals";

const link = z.string().nullable();

const memberSchema = planSchema
  .pick({ id: true, url: true, app: true, revision: true, status: true, counts: true, findingCounts: true })
  .extend(planSchema.pick({ noChanges: true, errored: true, sha256: true, standing: true, staleBy: true }).shape)
  .extend({
    outputs: z.int().describe("How many outputs it changes."),
    current: z.boolean().describe("It was submitted for the set's commit."),
    step: z.int().describe("Plans of one step can be applied side by side. The first is 0."),
    after: z.array(z.string()).describe("The ids of the plans that are applied before it."),
    appliedEarlier: z
      .array(planSchema.pick({ id: true, counts: true, result: true }))
      .describe("This set's earlier plans for the app, which were applied before this one was made."),
    goesStale: z
      .array(z.object({ plan: z.string(), outputs: z.array(z.string()) }))
      .describe("The plans whose apply changes outputs that this one may have read."),
    needsDestroyed: z.array(z.string()).describe("The plans that destroy an app which this one goes on depending on."),
  });

export const changeSetSchema = z.object({
  id: z.string(),
  url: z.string(),
  ref: z.string(),
  title: z.string(),
  author: z.string().nullable(),
  repository: z.object({ name: z.string(), url: link }).nullable(),
  pullRequest: z.object({ number: z.int(), url: link, merged: z.boolean() }).nullable(),
  commit: z.object({ id: z.string(), url: link }).nullable(),
  ciUrl: link,
  status: z.enum(planStatuses),
  complete: z.boolean().describe("The pipeline has said that the commit's plans are all there."),
  canMerge: z.boolean().describe("It is complete, and every plan is approved, applied or changes nothing."),
  obstacles: z.array(obstacleSchema).describe("What stands in the way."),
  coversEverything: z.boolean().describe("False if it has plans that you may not see."),
  counts: countsSchema,
  findingCounts: planSchema.shape.findingCounts,
  cost: totalCostSchema.nullable().describe("What its plans add each month. Null if none has an estimate."),
  plans: z.array(memberSchema).describe("In order of apply."),
});

export type MemberJson = z.infer<typeof memberSchema>;
export type ChangeSetJson = z.infer<typeof changeSetSchema>;

function memberJson(context: Context, member: Member): MemberJson {
  const { id, url, app, revision, status, counts, findingCounts, noChanges, errored, sha256, standing, staleBy } =
    planSummary(context, member);
  return {
    ...{ id, url, app, revision, status, counts, findingCounts, noChanges, errored, sha256, standing, staleBy },
    outputs: changedOutputs([member]),
    current: member.current,
    step: member.step,
    after: member.after.map(({ plan }) => plan.id),
    appliedEarlier: member.appliedEarlier.map(({ plan, revision }) => ({
      id: plan.id,
      counts: revision.counts,
      result: plan.result,
    })),
    goesStale: member.threats.map(({ upstream, outputs }) => ({ plan: upstream.plan.id, outputs })),
    needsDestroyed: member.needsDestroyed.map(({ plan }) => plan.id),
  };
}

async function linksOf(
  { runtime }: Context,
  { set, members }: SeenSet,
): Promise<Pick<ChangeSetJson, "repository" | "pullRequest" | "commit">> {
  const { pullRequest: number, commit, merged } = set;
  const connected = set.repository ? await forgeFor(runtime.db, set.repository) : null;
  const [repository, kind] = [connected?.url ?? set.repository ?? "", connected?.forge.kind];
  const given = members.find(({ plan }) => plan.pullRequest)?.plan.pullRequest ?? null;
  return {
    repository: repository ? { name: repositoryName(repository), url: repositoryUrl(repository) } : null,
    pullRequest: number === null ? null : { number, merged, url: pullRequestUrl(repository, number, kind) ?? given },
    commit: commit === null ? null : { id: commit, url: commitUrl(repository, commit, kind) },
  };
}

export async function changeSetJson(context: Context, seen: SeenSet): Promise<ChangeSetJson> {
  const { set, members, standing } = seen;
  const latest = latestPlan(members);
  return {
    id: set.id,
    url: context.runtime.settings.url + changeSetPath(set.id),
    ref: set.ref,
    title: titleOf(set, members),
    author: latest?.author ?? null,
    ...(await linksOf(context, seen)),
    ciUrl: latest?.ciUrl ?? null,
    status: standing.status,
    complete: set.complete,
    canMerge: standing.green,
    obstacles: standing.obstacles,
    coversEverything: seen.whole,
    ...totalsOf(members),
    cost: costOfSet(withEarlierApplies(seen).members),
    plans: members.map((member) => memberJson(context, member)),
  };
}
