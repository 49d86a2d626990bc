import { changeSignature, comparePlans } from "@/lib/core/diff/compare-plans";
import { unseenSignatures } from "@/lib/core/diff/configuration";
import { objectKey } from "@/lib/core/diff/model";
import { assessPlan } from "@/lib/core/findings/findings";
import type { AssessedDiff } from "@/lib/core/findings/model";
import { keepingFindings } from "@/lib/core/findings/reassess";
import { maskPlan } from "@/lib/core/secrets/mask-plan";
import type { Knowledge } from "@/lib/core/secrets/model";
import { type RemoteRead, remoteReadsOf } from "@/lib/core/secrets/remote-reads";
import { scrubPlan } from "@/lib/core/secrets/scrub";
import type { Plan } from "@/lib/core/terraform/model";
import { type ConfigurationPart, partKey } from "@/lib/core/terraform/outline";
import { readPlan } from "@/lib/core/terraform/read";
import { storable } from "@/lib/platform/db/columns";
import { type SentDiff, sendDiff } from "@/lib/platform/diffs/large";
import { discard } from "@/lib/platform/workers/memory";
import type { TaskTools } from "@/lib/platform/workers/task";
import { defineTasks, maskingContext } from "@/lib/platform/workers/task";
import { type Target, targetOf } from "@/lib/review/dependencies/target";
import type { Masked } from "@/lib/state/masking/mask-and-store";
import { findingsOn } from "./compared-findings";
import { type Effect, effectOf } from "./effect";
import { packPlan, unpackPlan } from "./packed";
import { packDiff, unpackWholeDiff } from "./packed-diff";
import { readSourceTrace } from "./source-trace";
import type { planRevisions } from "./tables";

type RevisionRow = typeof planRevisions.$inferSelect;

type Bodies = Pick<RevisionRow, "plan" | "diff" | "signatures">;

type Assessment = Pick<RevisionRow, "findingCounts" | "findingRules" | "unjudged">;

interface UploadedPlan {
  bytes: Uint8Array;
  knowledge: Knowledge;
  sourceDigest?: string;
  sourceOutline?: ConfigurationPart[];
  sourceTrace?: string;
}

export interface PreparedPlan extends Masked {
  remoteReads: RemoteRead<Target>[];
  fields: Bodies &
    Assessment &
    Effect &
    Pick<RevisionRow, "errored" | "terraformVersion" | "counts" | "changeCount" | "meaning" | "resourceTypes">;
}

function bodiesOf(plan: Plan, diff: AssessedDiff, { hasher }: TaskTools): Bodies {
  const unseenOf = unseenSignatures(plan, (text) => hasher.structure(text));
  const signatures = new Map(
    plan.changes.map((change) => [objectKey(change), changeSignature(change) + unseenOf(change)]),
  );
  return {
    plan: packPlan(plan),
    diff: packDiff(diff),
    signatures: diff.changes.map(({ key }) => hasher.structure(signatures.get(key) ?? key)),
  };
}

function assessmentOf({ findings, unjudged }: AssessedDiff): Assessment {
  const findingCounts = { high: 0, medium: 0, low: 0 };
  for (const { severity } of findings) findingCounts[severity]++;
  return { findingCounts, findingRules: [...new Set(findings.map(({ rule }) => rule))], unjudged: unjudged ?? null };
}

function typesIn({ changes, drift, deferred, invocations }: Plan): string[] {
  const objects = [...changes, ...drift, ...deferred.map(({ change }) => change), ...invocations];
  return [...new Set(objects.map(({ type }) => type))].map(storable);
}

/** Throws if the bytes are not a plan. */
function checkPlanUpload(bytes: Uint8Array): void {
  readPlan(bytes);
}

function readAndMask(
  { bytes, knowledge, sourceTrace }: UploadedPlan,
  tools: TaskTools,
): ReturnType<typeof maskPlan> & Pick<PreparedPlan, "remoteReads"> {
  const raw = readPlan(bytes);
  discard(bytes);
  return {
    remoteReads: remoteReadsOf(raw, tools.hasher, targetOf),
    ...maskPlan(raw, maskingContext(tools, knowledge), sourceTrace ? readSourceTrace(sourceTrace) : undefined),
  };
}

function preparePlan(input: UploadedPlan, tools: TaskTools): PreparedPlan {
  const { plan, lessons, remoteReads } = readAndMask(input, tools);
  const { hasher } = tools;
  const source = input.sourceOutline?.map((part) => ({ ...part, digest: hasher.structure(part.digest) }));
  if (plan.outline) plan.outline.source = source;
  const blocks =
    source &&
    hasher.structure(
      source
        .map((part) => partKey(part) + part.digest)
        .sort()
        .join(),
    );
  const diff = assessPlan(plan, tools.rules.schemas, tools.teamRules);
  return {
    lessons: lessons(),
    remoteReads,
    fields: {
      ...effectOf(plan),
      ...bodiesOf(plan, diff, tools),
      ...assessmentOf(diff),
      errored: plan.errored,
      terraformVersion: plan.terraformVersion && storable(plan.terraformVersion.slice(0, 50)),
      counts: diff.counts,
      changeCount: diff.changes.length,
      resourceTypes: typesIn(plan),
      meaning: { ...plan.meaning, source: input.sourceDigest && hasher.structure(input.sourceDigest), blocks },
    },
  };
}

/** Gives no bodies if the plan needs no more masking. */
function scrubStoredPlan(
  input: { packed: Uint8Array; packedDiff: Uint8Array; knowledge: Knowledge },
  tools: TaskTools,
): Masked & { bodies?: Bodies; resourceTypes: string[] } {
  const stored = unpackPlan(input.packed);
  const { scrubbed, lessons } = scrubPlan(stored, maskingContext(tools, input.knowledge));
  const resourceTypes = typesIn(stored);
  if (scrubbed === stored) return { lessons, resourceTypes };
  const fresh = assessPlan(scrubbed, tools.rules.schemas, tools.teamRules);
  const diff = keepingFindings(fresh, unpackWholeDiff(input.packedDiff), { stored, scrubbed });
  return { lessons, resourceTypes, bodies: bodiesOf(scrubbed, diff, tools) };
}

/** A `PlanComparison`, with the later plan's findings on what differs. */
function compareStoredPlans(stored: Record<"from" | "to" | "laterDiff", Uint8Array>, { rules }: TaskTools): SentDiff {
  const comparison = comparePlans(unpackPlan(stored.from), unpackPlan(stored.to), rules.schemas);
  return sendDiff(Object.assign(comparison, { findings: findingsOn(comparison, unpackWholeDiff(stored.laterDiff)) }));
}

export const planTasks = defineTasks({ checkPlanUpload, preparePlan, scrubStoredPlan, compareStoredPlans });
