import { type SentDiff, sendDiff } from "@/lib/platform/diffs/large";
import type { TaskTools } from "@/lib/platform/workers/task";
import { defineTasks } from "@/lib/platform/workers/task";
import { parseInstance } from "@/lib/state/apps/instance-rows";
import { compareEnvironments, type EnvironmentSide } from "./compare";

export type StoredEnvironment = Omit<EnvironmentSide, "instances" | "outputs"> & {
  bodies: string[];
  outputsJson: string;
};

function compareStoredEnvironments({ a, b }: Record<"a" | "b", StoredEnvironment>, { rules }: TaskTools): SentDiff {
  const parse = ({ bodies, outputsJson, ...side }: StoredEnvironment): EnvironmentSide => ({
    ...side,
    instances: bodies.map(parseInstance),
    outputs: JSON.parse(outputsJson),
  });
  return sendDiff(compareEnvironments(parse(a), parse(b), rules.schemas));
}

export const environmentTasks = defineTasks({ compareStoredEnvironments });
