import { groupBy } from "@/lib/core/lists/group-by";
import { Catalogue } from "@/lib/core/providers/catalogue";
import type { ProviderSchema } from "@/lib/core/providers/model";
import { compareIdentities } from "@/lib/core/terraform/address";
import type { Plan, PlannedChange, PlannedOutput } from "@/lib/core/terraform/model";
import { toShown } from "@/lib/core/terraform/shown";
import { provisionersOf } from "@/lib/core/terraform/trace";
import { listed, plural } from "@/lib/core/text/words";
import { addCauses } from "./causes";
import type { Change, Counts, Notice, OutputChange, PlanDiff } from "./model";
import { namedChange, noCounts } from "./objects";
import { PathSet } from "./path-set";
import { doesSomething, plannedChange } from "./planned-change";
import { shownTrace } from "./shown-trace";
import { failingCheck, isFailing } from "./state-notices";

/** `schemas` are those besides the shipped ones. */
export function diffPlan(plan: Plan, schemas?: readonly ProviderSchema[]): PlanDiff {
  const catalogue = new Catalogue(schemas);
  // Only the source says when a provisioner runs.
  const timed = (change: PlannedChange): PlannedChange =>
    plan.trace?.origin === "source"
      ? { ...change, provisioners: provisionersOf(plan.trace, change).map(({ type }) => type) }
      : change;
  const changeOf = (change: PlannedChange): Change => plannedChange(timed(change), catalogue.layout(change));
  const planned = plan.changes.filter(doesSomething).sort(compareIdentities);
  const diff: PlanDiff = {
    counts: countsOf(planned),
    changes: planned.map(changeOf),
    outputs: plan.outputs.flatMap(outputChange),
    notices: [],
    drift: [],
    deferred: plan.deferred.map(({ reason, change }) => ({ ...changeOf(change), deferredBecause: reason })),
    invocations: plan.invocations.map((invocation) => ({ ...invocation, config: toShown(invocation.config) })),
    checks: plan.checks,
    variables: plan.variables.map(({ name, value }) => ({ name, value: toShown(value) })),
  };
  if (plan.trace) diff.trace = shownTrace(plan.trace, diff);
  diff.drift = driftOf(plan, diff, catalogue);
  diff.notices = noticesOf(plan, diff);
  addCauses(plan, diff);
  return diff;
}

function countsOf(changes: PlannedChange[]): Counts {
  const counts = noCounts();
  for (const { actions, mode, importing } of changes) {
    if (importing !== undefined) counts.import++;
    if (mode !== "managed") continue;
    if (actions.includes("create")) counts.add++;
    if (actions.includes("update")) counts.change++;
    if (actions.includes("delete")) counts.destroy++;
    if (actions.includes("forget")) counts.forget++;
  }
  return counts;
}

function outputChange({ name, actions, before, after, sensitive }: PlannedOutput): OutputChange[] {
  const action = actions.join();
  if (action === "no-op") return [];
  const old = action === "create" ? undefined : { value: before, sensitive };
  const [change] = namedChange(name, old, action === "delete" ? undefined : { value: after, sensitive });
  const known = action === "create" || action === "update" || action === "delete";
  // The plan has one flag for both sides, so it does not say whether the mark came or went.
  const note = sensitive ? "Its value stays the same, and its sensitive mark changes." : "Its value stays the same.";
  return [{ ...(change ?? { name, sensitive, note, attributes: [] }), action: known ? action : "unknown" }];
}

/** Drift is relevant when the plan acts on the same object or reads what drifted. With nothing else to do, all of it is. */
function driftOf(plan: Plan, diff: PlanDiff, catalogue: Catalogue): PlanDiff["drift"] {
  const acted = new Set(diff.changes.flatMap(({ address, previousAddress }) => [address, previousAddress]));
  const read = groupBy(plan.relevantAttributes, ({ resource }) => resource);
  const drift = plan.drift
    .filter(doesSomething)
    .sort(compareIdentities)
    .map((planned) => {
      const change = plannedChange(planned, catalogue.layout(planned));
      const gone = change.action === "delete";
      const rows = change.attributes.filter((row) => !row.noise);
      const paths = [change.address, change.address.replace(/\[(\d+|".*")\]$/, ""), ""].flatMap(
        (key) => read.get(key) ?? [],
      );
      const changed = new PathSet(rows.map(({ path }) => path));
      const feeds = paths.some(({ path }) => gone || changed.overlaps(path));
      const relevant = (gone || rows.length > 0) && (diff.changes.length === 0 || acted.has(change.address) || feeds);
      return { ...change, notes: gone ? ["It was deleted outside Terraform."] : [], relevant };
    });
  return drift.sort((a, b) => Number(b.relevant) - Number(a.relevant));
}

function noticesOf(plan: Plan, diff: PlanDiff): Notice[] {
  const notices: Notice[] = [];
  const add = (level: Notice["level"], code: string, message: string): void =>
    void notices.push({ level, code, message });
  if (plan.errored)
    add("danger", "errored", "Planning failed. These changes are incomplete, and the plan cannot be applied.");
  const unknown = [...diff.changes, ...diff.outputs].filter(({ action }) => action === "unknown");
  if (unknown.length > 0) {
    const names = listed(unknown.map((item) => ("key" in item ? item.key : `output ${item.name}`)));
    add(
      "danger",
      "unknown-action",
      `This plan has an action that Statehouse does not know, on ${names}. The totals may leave it out.`,
    );
  }
  if (diff.deferred.length > 0) {
    add(
      "warning",
      "deferred",
      `This plan is incomplete: it leaves ${plural(diff.deferred.length, "change")} for a later plan.`,
    );
  } else if (plan.complete === false && !plan.errored) {
    add(
      "warning",
      "targeted",
      "This plan is targeted: it covers only part of the configuration, and other changes may be waiting.",
    );
  }
  notices.push(...plan.checks.filter(isFailing).map(failingCheck));
  if (plan.errored || diff.changes.length + diff.deferred.length > 0) return notices;
  if (diff.invocations.length > 0)
    add(
      "warning",
      "actions-only",
      `No resource changes, but applying runs ${plural(diff.invocations.length, "action")}.`,
    );
  else if (diff.drift.some(({ relevant }) => relevant))
    add(
      "info",
      "drift-only",
      "No resource changes. Applying only updates the state, to match what was changed outside Terraform.",
    );
  else if (diff.outputs.length > 0)
    add("info", "output-only", "Only outputs change. Applying saves them to the state and touches no resource.");
  else add("info", "no-changes", "No changes. Applying this plan does nothing.");
  return notices;
}
