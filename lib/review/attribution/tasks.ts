import { diffValues } from "@/lib/core/diff/values";
import { skeletonsOf } from "@/lib/core/secrets/skeleton";
import { resourceOf } from "@/lib/core/terraform/address";
import type { Passphrase } from "@/lib/core/terraform/passphrase";
import { readState } from "@/lib/core/terraform/read";
import type { Value } from "@/lib/core/terraform/value";
import type { TaskTools } from "@/lib/platform/workers/task";
import { defineTasks } from "@/lib/platform/workers/task";
import { unpackPlan } from "@/lib/review/plans/packed";
import { parseInstance } from "@/lib/state/apps/instance-rows";
import type { StoredSide } from "@/lib/state/apps/tasks";
import { excusing } from "./conform";
import { type Match, type MatchInput, matchPlan } from "./match";
import type { Difference, ExplainedDifference } from "./outcomes";

const MOST_DIFFERENCES = 200;
const MOST_ROWS = 50;

export interface StoredMatchInput {
  /** The masked `Plan`, packed. Null stands for a plan that does nothing. */
  plan: Uint8Array | null;
  base: StoredSide;
  result: StoredSide;
  run: MatchInput["run"];
  skeletons?: MatchInput["skeletons"];
}

export interface MatchSummary {
  progress: number;
  counts: Record<Difference["kind"], number>;
  /** The gravest few. */
  differences: Difference[];
  unchecked: Match["unchecked"];
}

function plannedAddresses(packed: Uint8Array): string[] {
  const { changes } = unpackPlan(packed);
  return changes.flatMap(({ address, previousAddress }) => (previousAddress ? [address, previousAddress] : [address]));
}

function match({ plan, base, result, ...rest }: StoredMatchInput, { hasher, rules }: TaskTools): Match {
  const parse = ({ bodies, outputsJson }: StoredSide): MatchInput["base"] => ({
    instances: bodies.map(parseInstance),
    outputs: JSON.parse(outputsJson),
  });
  const parsed = plan ? unpackPlan(plan) : { changes: [], drift: [], outputs: [], unchanged: [] };
  return matchPlan({ plan: parsed, base: parse(base), result: parse(result), ...rest }, hasher, rules.schemas);
}

function matchStored(input: StoredMatchInput, tools: TaskTools): MatchSummary {
  const { progress, mismatches, unchecked } = match(input, tools);
  const counts = { unplanned: 0, "other-value": 0, "not-applied": 0, "filled-in": 0, rewritten: 0 };
  for (const { kind } of mismatches) counts[kind]++;
  const differences = mismatches.slice(0, MOST_DIFFERENCES).map(({ address, kind }) => ({ address, kind }));
  return { progress, counts, differences, unchecked };
}

function explainStored(input: StoredMatchInput & { addresses: string[] }, tools: TaskTools): ExplainedDifference[] {
  const wanted = new Set(input.addresses);
  return match(input, tools)
    .mismatches.filter(({ address }) => wanted.has(address))
    .map(({ expected, actual, layout, lens = tools.hasher, ...difference }) => ({
      ...difference,
      rows: (expected === undefined ? [] : diffValues(excusing(expected, actual, lens, layout), actual, { layout }))
        .slice(0, MOST_ROWS)
        .map(({ label, before, after }) => ({ label, before, after })),
    }));
}

/** Of the objects and outputs at these addresses. Their keys may be masked, so they are found by resource. */
function readSkeletons(
  { bytes, passphrase, addresses }: { bytes: Uint8Array; passphrase?: Passphrase; addresses: string[] },
  { hasher }: TaskTools,
): Map<string, Value> {
  const { instances, outputs } = readState(bytes, { passphrase });
  const wanted = new Set(addresses.map(resourceOf));
  const values = [
    ...instances.filter(({ address }) => wanted.has(resourceOf(address))).map(({ attributes }) => attributes),
    ...outputs.filter(({ name }) => wanted.has(`output.${name}`)).map(({ value }) => value),
  ];
  return skeletonsOf(values, hasher);
}

export const attributionTasks = defineTasks({ plannedAddresses, matchStored, explainStored, readSkeletons });
