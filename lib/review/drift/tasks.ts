import { objectKey } from "@/lib/core/diff/model";
import { keepingFindings } from "@/lib/core/findings/reassess";
import type { Knowledge, Lessons, MaskingContext } from "@/lib/core/secrets/model";
import { scrubPlan } from "@/lib/core/secrets/scrub";
import { compareIdentities } from "@/lib/core/terraform/address";
import type { PlannedChange } from "@/lib/core/terraform/model";
import { readPlan } from "@/lib/core/terraform/read";
import { storable } from "@/lib/platform/db/columns";
import { defineTasks, maskingContext, type TaskTools } from "@/lib/platform/workers/task";
import { packPlan, unpackPlan } from "@/lib/review/plans/packed";
import { packDiff, unpackWholeDiff } from "@/lib/review/plans/packed-diff";
import type { Masked } from "@/lib/state/masking/mask-and-store";
import { attributesOf, type Listed } from "./attributes";
import type { DriftedAttribute } from "./model";
import { assessChanges, assessDrift, planOf } from "./reading/findings";
import { type Aside, MOST_ASIDE, type Problem } from "./reading/model";
import { type FromFile, type Reading, readCheck } from "./reading/read-check";
import type { Verdicts } from "./reading/verdicts";

/** What a check found, as it is stored. */
export interface Found {
  plan: Uint8Array;
  outsideDiff: Uint8Array;
  unappliedDiff: Uint8Array;
  attributes: DriftedAttribute[];
  aside: Aside[];
  resourceTypes: string[];
  verdicts: Verdicts;
}

type Stored = Pick<Found, "plan" | "attributes" | "aside" | "verdicts">;

interface Contents extends Listed {
  unapplied: PlannedChange[];
  aside: Aside[];
}

const NOTHING: Contents = { drift: [], unapplied: [], attributes: [], aside: [] };

function unpacked({ plan, attributes, aside }: Stored): Contents {
  const { drift, changes } = unpackPlan(plan);
  return { drift, unapplied: changes, attributes, aside };
}

/** Masks it with what is known now. A secret may be a key, so addresses and paths go through masking too. */
function scrubbed(contents: Contents, context: MaskingContext): Contents & Masked {
  const { drift, unapplied, attributes, aside } = contents;
  const relevantAttributes = [...attributes, ...aside].map(({ address, path }) => ({ resource: address, path }));
  const { scrubbed: plan, lessons } = scrubPlan({ ...planOf(unapplied), drift, relevantAttributes }, context);
  const renamed = <Place>(places: Place[], start: number): Place[] =>
    places.map((place, index) => {
      const { resource: address, path } = plan.relevantAttributes[start + index] ?? {};
      return { ...place, address, path };
    });
  const names = { attributes: renamed(attributes, 0), aside: renamed(aside, attributes.length) };
  return { drift: plan.drift, unapplied: plan.changes, ...names, lessons };
}

function packedPlan({ drift, unapplied }: Contents): Uint8Array {
  return packPlan({ ...planOf(unapplied), drift });
}

export interface PreparedCheck extends Masked {
  /** Undefined if the plan tells nothing. */
  found?: Found;
  unapplied: number | null;
  problem: Problem | null;
  plannedAt: Date;
  /** A refresh of this state with these providers reports something each time. */
  provesRefresh: boolean;
}

interface UploadedCheck {
  bytes: Uint8Array;
  knowledge: Knowledge;
  file: FromFile;
  stored?: Stored;
  /** An earlier refresh of this very state reported what any refresh would. */
  mustReport: boolean;
  now: Date;
}

/** A plan that covers a part adds to what was known, and clears nothing. */
function added(reading: Reading, earlier: Contents): Contents {
  const objects = new Map([...earlier.drift, ...reading.drift].map((object) => [objectKey(object), object]));
  return { ...earlier, drift: [...objects.values()].sort(compareIdentities), attributes: [] };
}

function gravityIn({ attributes }: Contents): (object: PlannedChange, path: DriftedAttribute["path"]) => boolean {
  const grave = attributes.filter(({ severity }) => severity === "high" || severity === "medium");
  const keys = new Set(grave.map((attribute) => JSON.stringify([objectKey(attribute), attribute.path])));
  return (object, path) => keys.has(JSON.stringify([objectKey(object), path]));
}

function prepareDriftCheck(
  { bytes, knowledge, file, stored, mustReport, now }: UploadedCheck,
  tools: TaskTools,
): PreparedCheck {
  const context = maskingContext(tools, knowledge);
  const raw = readPlan(bytes);
  const earlier = stored ? scrubbed(unpacked(stored), context) : NOTHING;
  const verdicts = stored?.verdicts ?? {};
  const reading = readCheck(raw, file, { drift: earlier.drift, verdicts, isGrave: gravityIn(earlier) }, context, tools);
  const problem = reading.problem ?? (mustReport && raw.drift.length === 0 ? "not-refreshed" : null);
  // A runner's clock may be ahead, and a plan from the future would shut out those that follow.
  const stamped = new Date(raw.timestamp ?? Number.NaN);
  const plannedAt = stamped < now && stamped.getTime() > 0 ? stamped : now;
  const facts = { problem, plannedAt, provesRefresh: reading.rewritten, unapplied: reading.unapplied?.length ?? null };
  // Only what is stored belongs in the sketch, which would otherwise grow with each night's plan.
  const taught = (grams: Lessons["grams"]): Lessons => ({ ...reading.lessons, grams });
  if (problem && reading.drift.length === 0) return { ...facts, lessons: taught(new Int32Array()) };

  const whole = {
    ...NOTHING,
    drift: reading.drift,
    unapplied: reading.unapplied ?? [],
    aside: reading.aside.slice(0, MOST_ASIDE),
  };
  const contents = scrubbed(problem ? added(reading, earlier) : whole, context);
  const outside = assessDrift(contents.drift, tools);
  const found = {
    plan: packedPlan(contents),
    outsideDiff: packDiff(outside),
    unappliedDiff: packDiff(assessChanges(contents.unapplied, tools)),
    attributes: attributesOf(contents.drift, outside.findings, earlier, plannedAt.toISOString(), tools),
    aside: contents.aside,
    verdicts: problem ? { ...verdicts, ...reading.verdicts } : reading.verdicts,
    resourceTypes: [...new Set([...contents.drift, ...contents.unapplied].map(({ type }) => storable(type)))],
  };
  return { ...facts, found, lessons: taught(contents.lessons.grams) };
}

/** Its attributes keep their ids and its findings their weight, so masking it further tells nobody anything. */
function scrubStoredDrift(
  { found, knowledge }: { found: Found; knowledge: Knowledge },
  tools: TaskTools,
): Masked & { found: Found } {
  const stored = unpacked(found);
  const contents = scrubbed(stored, maskingContext(tools, knowledge));
  const again = (part: "drift" | "unapplied", assess: typeof assessDrift, packed: Uint8Array): Uint8Array => {
    const plans = { stored: planOf(stored[part]), scrubbed: planOf(contents[part]) };
    return packDiff(keepingFindings(assess(contents[part], tools), unpackWholeDiff(packed), plans));
  };
  const { attributes, aside, lessons } = contents;
  const outsideDiff = again("drift", assessDrift, found.outsideDiff);
  const unappliedDiff = again("unapplied", assessChanges, found.unappliedDiff);
  return { lessons, found: { ...found, plan: packedPlan(contents), outsideDiff, unappliedDiff, attributes, aside } };
}

export const driftTasks = defineTasks({ prepareDriftCheck, scrubStoredDrift });
