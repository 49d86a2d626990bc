import pLimit from "p-limit";
import { compareText } from "@/lib/core/terraform/address";
import { plural } from "@/lib/core/text/words";
import type { SubmittedCheck } from "@/lib/review/drift/json";
import { linesAbout } from "../drift/report";
import { sendPlanFile, sendPlanJson } from "../drift/send";
import { gatherPlacedPlans, loneFile, placeLoneFile } from "../gate/files/gather";
import { BAD_FILE, printJson, printLine, say } from "../gate/output";
import { isPlanFile } from "../gate/plan-file";
import { faultOfFile, type GateOptions } from "../gate/saved-plan";
import { originAt } from "../gate/submission";
import { withRunner } from "../gate/tool";
import { ClientError, createClient } from "../support/client";
import { loadInput, nameOf } from "../support/input";

interface DriftOptions extends GateOptions {
  exitCode?: boolean;
}

const NOT_CLEAN = 1;

function tell(check: SubmittedCheck, { json }: DriftOptions): void {
  for (const line of linesAbout(check)) say(line);
  if (!json) printLine(check.url);
}

function statusOf(checks: SubmittedCheck[], { exitCode }: DriftOptions): number {
  return exitCode && checks.some(({ drifted, result }) => drifted !== false || result === "incomplete") ? NOT_CLEAN : 0;
}

async function sendLoneFile(path: string, options: DriftOptions): Promise<SubmittedCheck> {
  const [client, bytes, { app }] = [createClient(), await loadInput(path), options];
  if (isPlanFile(bytes)) {
    const plan = await placeLoneFile(path, options);
    const origin = await originAt(plan.unit ?? plan.directory, options);
    return withRunner((runner) => sendPlanFile({ client, runner, origin, app }, plan));
  }
  if (!app)
    throw new Error(
      `${nameOf(path)}: This is not a saved plan file. Make one with \`plan -out\`, or name the app of a plan's JSON with --app KEY.`,
    );
  return sendPlanJson({ client, origin: await originAt(undefined, options), app }, bytes);
}

async function submitMany(paths: string[], options: DriftOptions): Promise<number> {
  const client = createClient();
  const { plans, faults } = await gatherPlacedPlans(paths, options);
  for (const fault of faults) say(fault);
  const origin = await originAt(plans[0]?.unit ?? plans[0]?.directory ?? paths[0], options);
  const items: SubmittedCheck[] = [];
  // What holds for every file is said once.
  let refusal: ClientError | undefined;
  await withRunner((runner) =>
    pLimit(options.parallel).map(plans, async (plan) => {
      if (runner.signal || refusal) return;
      try {
        const check = await sendPlanFile({ client, runner, origin }, plan);
        items.push(check);
        tell(check, options);
      } catch (error) {
        if (error instanceof ClientError && (error.status === 401 || error.code === "not-mainline")) refusal = error;
        else {
          faults.push(faultOfFile(plan.path, error));
          say(faultOfFile(plan.path, error));
        }
      }
    }),
  );
  if (refusal) throw refusal;
  if (options.json) printJson({ items: items.sort((a, b) => compareText(a.app.key, b.app.key)), faults });
  if (faults.length === 0 && items.length === plans.length) return statusOf(items, options);
  if (items.length > 0) say(`${plural(items.length, "plan was", "plans were")} sent, and the rest were not.`);
  return BAD_FILE;
}

export async function runDriftSubmit(paths: string[], options: DriftOptions): Promise<number> {
  const file = loneFile(paths, options);
  if (file === undefined) return submitMany(paths, options);
  const check = await sendLoneFile(file, options);
  tell(check, options);
  if (options.json) printJson(check);
  return statusOf([check], options);
}
