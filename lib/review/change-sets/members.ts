/** How the plans of one set stand to each other. Pure. */
import { groupBy } from "@/lib/core/lists/group-by";
import { compareText } from "@/lib/core/terraform/address";
import { appLabel } from "@/lib/core/terraform/workspace";
import type { Dependency } from "@/lib/review/dependencies/graph";
import { predecessors, stepsOf } from "@/lib/review/dependencies/order";
import { seesNewOutputs } from "@/lib/review/dependencies/reads";
import type { PlanRead } from "@/lib/review/dependencies/tables";
import { commitOf, sameCommit } from "@/lib/review/membership/origin";
import type { ChangeSetRow } from "@/lib/review/membership/tables";
import type { PlanDetail } from "@/lib/review/plans/store";

export interface Member extends PlanDetail {
  /** It was submitted for the set's commit. */
  current: boolean;
  /** Those of one step can be applied side by side. */
  step: number;
  /** The members that are applied before it. */
  after: PlanDetail[];
  /** The members whose apply would make it stale. */
  threats: { upstream: PlanDetail; outputs: string[] }[];
  /** The members that destroy an app which it goes on depending on. */
  needsDestroyed: PlanDetail[];
  /** The plans for its app that were applied before it took their place, oldest first. */
  appliedEarlier: PlanDetail[];
  /** It needs an app that has no plan in the set. */
  needsOthers: boolean;
}

export interface Graph {
  /** By plan. */
  reads: ReadonlyMap<string, PlanRead[]>;
  /** By app. */
  dependencies: ReadonlyMap<string, Dependency[]>;
}

export function isCurrent(set: ChangeSetRow, { revision }: Pick<PlanDetail, "revision">): boolean {
  if (set.commit === null) return revision.createdAt >= set.begunAt;
  return sameCommit(set.commit, commitOf(revision.commit));
}

/** Nothing of it is left to apply. */
export function isSettled({ standing: { status }, revision }: PlanDetail): boolean {
  return status === "applied" || status === "closed" || (status === "approved" && revision.noChanges);
}

/** By app. Where an app is being destroyed whole, whatever needs it goes first. */
function needsOf(byApp: ReadonlyMap<string, PlanDetail>, { reads, dependencies }: Graph): Map<string, string[]> {
  const needs = new Map<string, string[]>();
  const add = (appId: string, needed: string): unknown => needs.set(appId, [...(needs.get(appId) ?? []), needed]);
  const met = new Set(byApp.keys());
  for (const appId of met) {
    const plan = byApp.get(appId)?.plan;
    for (const { upstreamId, origin } of (plan ? reads.get(plan.id) : dependencies.get(appId)) ?? []) {
      met.add(upstreamId);
      if (byApp.get(upstreamId)?.revision.teardown) add(upstreamId, appId);
      else if (origin !== "former") add(appId, upstreamId);
    }
  }
  return needs;
}

function threatsTo(own: readonly PlanRead[], byApp: ReadonlyMap<string, PlanDetail>): Member["threats"] {
  const threats = new Map<PlanDetail, Set<string>>();
  for (const read of own) {
    const upstream = byApp.get(read.upstreamId);
    if (!upstream || isSettled(upstream) || upstream.revision.teardown) continue;
    const { changed, added } = upstream.revision.outputChanges;
    const wasRead = (name: string): boolean => read.outputs?.some((output) => output.name === name) ?? true;
    const outputs = seesNewOutputs(read) ? [...changed, ...added] : changed.filter(wasRead);
    if (outputs.length > 0) threats.set(upstream, new Set([...(threats.get(upstream) ?? []), ...outputs]));
  }
  return Array.from(threats, ([upstream, outputs]) => ({ upstream, outputs: [...outputs].sort() }));
}

/** `all` are its members, and the applied plans that they took over from. */
export function inOrderOfApply(set: ChangeSetRow, all: readonly PlanDetail[], graph: Graph): Member[] {
  const details = all.filter(({ plan }) => plan.member);
  const earlier = groupBy(all, ({ plan, app }) => (plan.member ? undefined : app.id));
  const byApp = new Map(details.map((detail) => [detail.app.id, detail]));
  const before = predecessors([...byApp.keys()], needsOf(byApp, graph));
  const steps = stepsOf(before);
  return details
    .map((detail): Member => {
      const { app, plan } = detail;
      const own = (graph.reads.get(plan.id) ?? []).filter(({ origin }) => origin !== "former");
      const needed = [...new Set(own.flatMap(({ upstreamId }) => byApp.get(upstreamId) ?? []))];
      const knownUnits = own.filter(({ origin }) => origin === "terragrunt").length;
      const mayYetGoStale = plan.applyState === null && plan.closedAt === null && plan.outdatedBy === null;
      return {
        ...detail,
        current: isCurrent(set, detail),
        step: steps.get(app.id) ?? 0,
        after: (before.get(app.id) ?? []).flatMap((id) => byApp.get(id) ?? []),
        threats: mayYetGoStale ? threatsTo(own, byApp) : [],
        needsDestroyed: detail.revision.teardown
          ? []
          : needed.filter((one) => one.revision.teardown && !isSettled(one)),
        appliedEarlier: earlier.get(app.id) ?? [],
        needsOthers: knownUnits < plan.unitNeeds.length || own.some(({ upstreamId }) => !byApp.has(upstreamId)),
      };
    })
    .sort((a, b) => a.step - b.step || compareText(appLabel(a.app), appLabel(b.app)));
}

/** The members that must be applied first. One that changes nothing waits only for what would give it changes. */
export function awaitedBy({ after, threats, revision }: Member): PlanDetail[] {
  const unsettled = after.filter((earlier) => !isSettled(earlier));
  return revision.noChanges ? unsettled.filter((one) => threats.some(({ upstream }) => upstream === one)) : unsettled;
}
