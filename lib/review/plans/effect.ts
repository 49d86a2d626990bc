/** What applying a plan would do, as far as approval and the order of apply care. Pure. */
import type { Plan } from "@/lib/core/terraform/model";

export interface OutputChanges {
  /** Or removed. */
  changed: string[];
  added: string[];
}

export interface Effect {
  noChanges: boolean;
  /** It destroys all that the app has. */
  teardown: boolean;
  outputChanges: OutputChanges;
  plannedAt: Date | null;
}

export function effectOf(plan: Plan): Effect {
  const { changes, unchanged, drift, deferred, invocations } = plan;
  // The data source of a `check` block is read in every plan.
  const writes = changes.filter(({ mode, actions }) => mode !== "data" || !actions.includes("read"));
  const outputs = plan.outputs.filter(({ actions }) => !actions.includes("no-op"));
  const named = (added: boolean): string[] =>
    outputs.filter(({ actions }) => actions.includes("create") === added).map(({ name }) => name);
  // A plan records no mode, but only a refresh-only one lists none of the objects that it leaves alone.
  const recordsDrift = drift.length > 0 && unchanged.length === 0;
  const work = writes.length + outputs.length + deferred.length + invocations.length;
  const plannedAt = Date.parse(plan.timestamp ?? "");
  return {
    noChanges: work === 0 && !recordsDrift && !plan.errored,
    teardown:
      writes.length > 0 &&
      unchanged.length === 0 &&
      plan.complete !== false &&
      writes.every(({ actions }) => actions.join() === "delete") &&
      plan.outputs.every(({ actions }) => actions.join() === "delete"),
    outputChanges: { changed: named(false), added: named(true) },
    plannedAt: plannedAt > 0 && plannedAt < Date.parse("9999") ? new Date(plannedAt) : null,
  };
}

/** How many outputs these plans add, change or remove. */
export function changedOutputs(plans: readonly { revision: Pick<Effect, "outputChanges"> }[]): number {
  return plans.reduce((sum, { revision: { outputChanges } }) => sum + Object.values(outputChanges).flat().length, 0);
}
