/** The work on checks that comes before a transaction: running the policies, and reading and masking reports. */
import type { CheckContent } from "@/lib/core/checks/merge";
import type { Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import { type Runtime, shared } from "@/lib/platform/runtime/runtime";
import { createPolicyRunner, type PolicyRunner } from "@/lib/review/policies/run";
import { readPolicySettings } from "@/lib/review/policies/settings";
import type { PolicyAnswer } from "@/lib/review/policies/verdict";
import { draftAll } from "@/lib/state/masking/mask-and-store";
import { admitTyped } from "@/lib/state/masking/typed-text";
import { checkTasks, type GivenReport } from "./check-tasks";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    policyRunner: PolicyRunner;
  }
}

const MOST_REPORTS = 100;

/** It locks the app's row, so call it before a plan's row is locked. */
export type AdmitChecks = (tx: Transaction) => Promise<CheckContent[]>;

async function runPolicies(runtime: Runtime, plan: Uint8Array): Promise<PolicyAnswer | undefined> {
  const settings = readPolicySettings(runtime.settings);
  if (!settings) return undefined;
  const run = shared(runtime, "policyRunner", () => createPolicyRunner(settings, runtime.stopping));
  return run(() => runtime.workers.run(checkTasks.planForPolicies, plan));
}

/**
 * Gives a function of the masked plan, which may be called again when more secrets are known. The policies run once,
 * and only if the raw plan is given.
 */
export function checkDrafter(
  runtime: Runtime,
  appId: string,
  reports: GivenReport[] = [],
  rawPlan?: Uint8Array,
): (packed: Uint8Array) => Promise<AdmitChecks> {
  if (reports.length > MOST_REPORTS)
    throw new ServiceError("invalid", `A plan takes up to ${MOST_REPORTS} reports. Attach fewer.`, "bad-report");
  let answer: Promise<PolicyAnswer | undefined> | undefined;
  return async (packed) => {
    answer ??= rawPlan && runPolicies(runtime, rawPlan);
    const policy = await answer;
    if (reports.length === 0 && !policy) return async () => [];
    const [draft] = await draftAll(runtime, [appId], (all) =>
      Promise.all(
        all.map((knowledge) => runtime.workers.run(checkTasks.prepareReports, { reports, policy, packed, knowledge })),
      ),
    );
    if (!draft) throw new Error("The reports were not masked.");
    return async (tx) => (await admitTyped(tx, runtime, draft)).checks;
  };
}
