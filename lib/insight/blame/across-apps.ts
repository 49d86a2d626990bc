import { type AppMove, movesAt } from "@/lib/insight/moves/service";
import type { Context } from "@/lib/platform/runtime/context";
import { type ObjectName, type Step, stepsOf } from "./steps";

export interface FollowedStep extends Step {
  /** The object left this app here, or came to it from another, which then holds the step's `beforeId`. */
  move?: AppMove;
}

/** Newest first. Where the object came from another app, its steps go on there. */
export async function stepsAcrossApps(
  context: Context,
  appId: string,
  name: ObjectName,
  upTo: number,
  visited: ReadonlySet<string> = new Set(),
): Promise<FollowedStep[]> {
  const steps = await stepsOf(context.runtime.db, appId, name, upTo);
  const passages = steps.filter(({ object }) => object !== null);
  const moves = await movesAt(context, passages);
  const followed: FollowedStep[] = [];
  for (const step of steps) {
    const move = step.object === null ? undefined : moves[passages.indexOf(step)];
    if (!move || step.action === "delete" || visited.has(step.versionId)) {
      followed.push({ ...step, move });
      continue;
    }
    const { from } = move;
    const origin = { address: from.address, deposed: null };
    return [
      ...followed,
      { ...step, move, beforeId: from.instanceId },
      ...(await stepsAcrossApps(context, from.appId, origin, from.position - 1, new Set([...visited, step.versionId]))),
    ];
  }
  return followed;
}
