import type { TaskTools } from "@/lib/platform/workers/task";
import { defineTasks } from "@/lib/platform/workers/task";
import { parseInstance } from "@/lib/state/apps/instance-rows";
import { compareEnvironments, type EnvironmentSide } from "./compare";

export type StoredEnvironment = Omit<EnvironmentSide, "instances"> & { bodies: string[] };

/** As JSON, which crosses to the main thread far quicker than the objects would. */
function compareStoredEnvironments({ a, b }: Record<"a" | "b", StoredEnvironment>, { rules }: TaskTools): string {
  const parse = ({ bodies, ...side }: StoredEnvironment): EnvironmentSide => ({
    ...side,
    instances: bodies.map(parseInstance),
  });
  return JSON.stringify(compareEnvironments(parse(a), parse(b), rules.schemas));
}

export const environmentTasks = defineTasks({ compareStoredEnvironments });
