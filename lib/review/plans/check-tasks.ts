import { readReport } from "@/lib/core/checks/formats/read-report";
import { type CheckContent, mergeChecks } from "@/lib/core/checks/merge";
import { POLICY_CHECK } from "@/lib/core/checks/model";
import { type Outcome, prepareChecks } from "@/lib/core/checks/prepare";
import { coversSeveralPlans } from "@/lib/core/checks/report";
import { groupBy } from "@/lib/core/lists/group-by";
import type { Knowledge } from "@/lib/core/secrets/model";
import { decodeBytes } from "@/lib/core/terraform/bytes";
import { isUnreadable } from "@/lib/core/terraform/unreadable";
import { ServiceError } from "@/lib/platform/process/errors";
import { defineTasks, maskingContext, type TaskTools } from "@/lib/platform/workers/task";
import { type PolicyAnswer, readVerdict } from "@/lib/review/policies/verdict";
import type { Masked } from "@/lib/state/masking/mask-and-store";
import { unpackPlan } from "./packed";

/** A tool's file, unread. */
export interface GivenReport {
  name?: string;
  bytes: Uint8Array;
}

export interface PreparedChecks extends Masked {
  /** One for each name. */
  checks: CheckContent[];
}

function outcomeOf({ name, bytes }: GivenReport, index: number, all: GivenReport[]): Outcome {
  const which = all.length > 1 ? `Report ${index + 1}: ` : "";
  try {
    const report = readReport(bytes, name);
    if (!coversSeveralPlans(report)) return report;
  } catch (error) {
    if (!isUnreadable(error)) throw error;
    throw new ServiceError(error.code === "too-large" ? "too-large" : "invalid", which + error.message, "bad-report");
  }
  const message = "The report covers several plans. Make one for each, or let `plan submit --check` divide it.";
  throw new ServiceError("invalid", which + message, "bad-report");
}

function prepareReports(
  input: {
    reports: GivenReport[];
    policy?: PolicyAnswer;
    packed: Uint8Array;
    knowledge: Knowledge;
  },
  tools: TaskTools,
): PreparedChecks {
  const outcomes = input.reports.map(outcomeOf);
  if (input.policy) outcomes.push({ name: POLICY_CHECK, tool: "opa", parts: [readVerdict(input.policy)] });
  const context = maskingContext(tools, input.knowledge);
  const { checks, lessons } = prepareChecks(outcomes, unpackPlan(input.packed), context);
  const merged = Array.from(groupBy(checks, ({ name }) => name).values(), (same) => same.reduce(mergeChecks));
  return { checks: merged, lessons };
}

/** Unmasked, for opa, which reads neither gzip nor UTF-16 nor a log around the JSON. */
function planForPolicies(bytes: Uint8Array): Uint8Array {
  return new TextEncoder().encode(decodeBytes(bytes));
}

export const checkTasks = defineTasks({ prepareReports, planForPolicies });
