/** From a scheduled job's plan to what it found. */
import { type Cause, objectKey } from "@/lib/core/diff/model";
import { diffPlan } from "@/lib/core/diff/plans";
import { groupBy } from "@/lib/core/lists/group-by";
import { Catalogue } from "@/lib/core/providers/catalogue";
import { maskPlan } from "@/lib/core/secrets/mask-plan";
import type { Lessons, MaskingContext } from "@/lib/core/secrets/model";
import { compareIdentities } from "@/lib/core/terraform/address";
import type { Plan, PlannedChange } from "@/lib/core/terraform/model";
import { asRaw, type RawChange, type RawInstance, type RawPlan } from "@/lib/core/terraform/raw";
import type { TaskTools } from "@/lib/platform/workers/task";
import { configuredIn, type Lifecycles } from "./configured";
import { assessChanges } from "./findings";
import type { Problem } from "./model";
import { changedOutside, type Outside, type Surroundings } from "./outside";
import { hasExpired } from "./read-only";
import { type Earlier, withRecordedDrift } from "./recorded";
import { accountantOf, mayAccountFor } from "./repeats";
import { notYetApplied } from "./unapplied";
import { memoryOf, type Verdicts } from "./verdicts";

/** What the plan file tells, and its JSON does not. */
export interface FromFile {
  mode?: "normal" | "refresh-only" | "destroy";
  targeted?: boolean;
  refreshed?: boolean;
  lifecycles?: Lifecycles;
}

export interface Reading extends Outside {
  /** Null for a refresh-only plan. */
  unapplied: PlannedChange[] | null;
  problem: Problem | null;
  lessons: Lessons;
  verdicts: Verdicts;
}

const FOUND = "found";

function isManaged({ mode }: { mode: string }): boolean {
  return mode === "managed";
}

/** The objects of the refreshed state. Their copies come before those of the planned values. */
function refreshedIn(raw: RawPlan): RawInstance[] {
  const created = new Set(raw.changes.filter(({ actions }) => actions.join() === "create").map(objectKey));
  const copies = raw.copies.filter((copy) => isManaged(copy) && !created.has(objectKey(copy)));
  return [...groupBy(copies, objectKey).values()].flatMap((same) => same.slice(0, 1));
}

/** As an entry of the plan, so that it is masked with the rest. */
function asFound({
  address,
  deposed,
  module,
  mode,
  type,
  name,
  key,
  provider,
  attributes,
  marks,
}: RawInstance): RawChange {
  return {
    ...{ address, module, mode, type, name, provider, ...(key !== undefined && { key }), ...(deposed && { deposed }) },
    ...{ actions: [FOUND], before: asRaw(null), after: attributes, marksBefore: [], marksAfter: marks },
    ...{ replacePaths: [], provisioners: [] },
  };
}

function problemOf(raw: RawPlan, refreshed: RawInstance[], file: FromFile): Problem | null {
  if (raw.errored) return "errored";
  if (file.mode === "destroy") return "destroy";
  if (file.refreshed === false) return "not-refreshed";
  if (raw.deferred.length > 0) return "deferred";
  // OpenTofu's JSON does not say that a plan is targeted, but a whole plan has a word on every object.
  const planned = new Set(raw.changes.filter(isManaged).map(objectKey));
  const skips = planned.size > 0 && refreshed.some((object) => !planned.has(objectKey(object)));
  return (file.targeted ?? skips) || raw.complete === false ? "targeted" : null;
}

function surroundingsOf(
  plan: Plan,
  found: PlannedChange[],
  file: FromFile,
  tools: TaskTools,
): Omit<Surroundings, "memory"> {
  const changes = new Map(plan.changes.map((change) => [objectKey(change), change]));
  const unchanged = new Set(plan.unchanged);
  return {
    catalogue: new Catalogue(tools.rules.schemas),
    configured: configuredIn(plan, file.lifecycles),
    account: accountantOf(found),
    changeOf: (object) => changes.get(objectKey(object)) ?? (unchanged.has(object.address) ? "no-op" : undefined),
    alarming(objects) {
      const high = assessChanges(objects, tools).findings.filter(({ severity }) => severity === "high");
      const byObject = [...groupBy(high, objectKey)];
      return new Map(byObject.map(([key, own]) => [key, new Set(own.map(({ path = [] }) => String(path[0])))]));
    },
  };
}

export function readCheck(
  raw: RawPlan,
  file: FromFile,
  earlier: Earlier,
  context: MaskingContext,
  tools: TaskTools,
): Reading {
  const refreshed = refreshedIn(raw);
  const [isWanted, drifted] = [
    mayAccountFor(new Set([...raw.drift, ...earlier.drift].map(({ type }) => type.replace(/^aws_default_/, "aws_")))),
    new Set(earlier.drift.map(({ type }) => type)),
  ];
  const wanted = refreshed.filter(({ type }) => isWanted(type) || drifted.has(type));
  const { plan, lessons } = maskPlan({ ...raw, drift: [...raw.drift, ...wanted.map(asFound)] }, context);
  const entries = groupBy(plan.drift.filter(isManaged), ({ actions }) => actions.join());
  const found = entries.get(FOUND) ?? [];
  const hasObjects = refreshed.length + raw.drift.length > 0;
  const refreshOnly = file.mode ? file.mode === "refresh-only" : hasObjects && !raw.changes.some(isManaged);
  const memory = memoryOf(plan, tools.hasher, refreshOnly ? earlier.verdicts : undefined);
  const around = { ...surroundingsOf(plan, found, file, tools), memory };
  const gone = (entries.get("delete") ?? []).filter((object) => !hasExpired(object));
  // A move is the configuration's doing, and is among the changes.
  const own = [...(entries.get("update") ?? []), ...gone].map(
    ({ previousAddress: _moved, reason: _reason, ...object }) => object,
  );
  const reported = withRecordedDrift(own, found, earlier, around).sort(compareIdentities);

  const causes = (): Map<string, Cause | undefined> =>
    new Map(diffPlan({ ...plan, drift: reported }, tools.rules.schemas).changes.map(({ key, cause }) => [key, cause]));
  return {
    ...changedOutside(reported, around),
    unapplied: refreshOnly ? null : notYetApplied(plan.changes, reported, around, causes),
    problem: problemOf(raw, refreshed, file),
    lessons: lessons(),
    verdicts: memory.verdicts,
  };
}
