/** Applies several plan files, each as soon as those before it are done. */
import pLimit, { type LimitFunction } from "p-limit";
import { listed } from "@/lib/core/text/words";
import { createClient } from "../../support/client";
import { type ApplyJob, applyPlan } from "../apply";
import { gatherPlacedPlans } from "../files/gather";
import { BAD_FILE, NOT_APPROVED, printJson, say } from "../output";
import type { GateOptions } from "../saved-plan";
import { withRunner } from "../tool";
import type { PlacedPlan } from "../workplace";
import { locateSet, readSet, type SetFile } from "./locate";
import { couldNotRun, isDone, type Result, resultOf, summarise } from "./results";

type File = SetFile<PlacedPlan>;
type Common = Pick<ApplyJob, "client" | "runner" | "toolArguments" | "json">;

async function applyFile(common: Common, { plan, standing, label }: File, earlier: Result[]): Promise<Result> {
  if (standing.status === "applied") return { label, kind: standing.noChanges ? "empty" : "applied-before" };
  if (common.runner.signal) return { label, kind: "stopped" };
  const blocking = earlier.filter((result) => !isDone(result));
  // The server says whether a plan that changes nothing has to wait, and why one is not approved.
  if (blocking.length > 0 && standing.status === "approved" && !standing.noChanges)
    return { label, kind: "held", detail: `It comes after ${listed(blocking.map((result) => result.label))}.` };
  try {
    return resultOf(label, await applyPlan({ ...common, plan, standing, label }));
  } catch (error) {
    return common.runner.signal
      ? { label, kind: "stopped" }
      : { label, kind: "error", detail: (error as Error).message };
  }
}

/** `files` are in order of apply, so whatever one comes after has been set going by the time it is met. */
function applyInOrder(common: Common, files: File[], parallel: number): Promise<Result[]> {
  const limit = pLimit(parallel);
  const byPlan = new Map<string | undefined, Promise<Result>>();
  // The plans of several workspaces share one directory's files.
  const byDirectory = new Map<string, LimitFunction>();
  return Promise.all(
    files.map((file) => {
      const alone = byDirectory.get(file.plan.directory) ?? pLimit(1);
      byDirectory.set(file.plan.directory, alone);
      const before = Promise.all(file.member?.after.flatMap((id) => byPlan.get(id) ?? []) ?? []);
      const result = before.then((earlier) => alone(() => limit(() => applyFile(common, file, earlier))));
      // The server does not wait for a closed plan either.
      if (file.standing.status !== "closed") byPlan.set(file.standing.id, result);
      return result;
    }),
  );
}

export async function applySet(paths: string[], toolArguments: string[], options: GateOptions): Promise<number> {
  const client = createClient();
  const { plans, faults } = await gatherPlacedPlans(paths, options);
  for (const fault of faults) say(fault);
  if (plans.length === 0) return BAD_FILE;
  const { set, files } = await locateSet(client, plans, options.parallel);
  const json = options.json ?? false;
  const results = await withRunner((runner) =>
    applyInOrder({ client, runner, toolArguments, json }, files, options.parallel),
  );
  // What was applied must be told even if the server has gone away since.
  const latest = set && (await readSet(client, set.id).catch((error: Error) => void say(error.message)));
  summarise(results, { badFiles: faults.length, url: set?.url });
  if (json && latest) printJson(latest);
  if (couldNotRun(results)) return BAD_FILE;
  return faults.length === 0 && results.every(isDone) ? 0 : NOT_APPROVED;
}
