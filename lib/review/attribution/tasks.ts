import { diffValues } from "@/lib/core/diff/values";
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
}

export interface MatchSummary {
  progress: number;
  counts: Record<Difference["kind"], number>;
  /** The gravest few. */
  differences: Difference[];
}

function plannedAddresses(packed: Uint8Array): string[] {
  const { changes } = unpackPlan(packed);
  return changes.flatMap(({ address, previousAddress }) => (previousAddress ? [address, previousAddress] : [address]));
}

function match({ plan, base, result, run }: StoredMatchInput, { hasher, rules }: TaskTools): Match {
  const parse = ({ bodies, outputs }: StoredSide): MatchInput["base"] => ({
    instances: bodies.map(parseInstance),
    outputs,
  });
  const parsed = plan ? unpackPlan(plan) : { changes: [], drift: [], outputs: [], unchanged: [], dependencies: [] };
  return matchPlan({ plan: parsed, base: parse(base), result: parse(result), run }, hasher, rules.schemas);
}

function matchStored(input: StoredMatchInput, tools: TaskTools): MatchSummary {
  const { progress, mismatches } = match(input, tools);
  const counts = { unplanned: 0, "other-value": 0, "not-applied": 0, rewritten: 0 };
  for (const { kind } of mismatches) counts[kind]++;
  const differences = mismatches.slice(0, MOST_DIFFERENCES).map(({ address, kind }) => ({ address, kind }));
  return { progress, counts, differences };
}

function explainStored(input: StoredMatchInput & { addresses: string[] }, tools: TaskTools): ExplainedDifference[] {
  const wanted = new Set(input.addresses);
  return match(input, tools)
    .mismatches.filter(({ address }) => wanted.has(address))
    .map(({ expected, actual, layout, ...difference }) => ({
      ...difference,
      rows: (expected === undefined
        ? []
        : diffValues(excusing(expected, actual, tools.hasher, layout), actual, { layout })
      )
        .slice(0, MOST_ROWS)
        .map(({ label, before, after }) => ({ label, before, after })),
    }));
}

export const attributionTasks = defineTasks({ plannedAddresses, matchStored, explainStored });
