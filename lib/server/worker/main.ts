import { getPriority, setPriority } from "node:os";
import { resourceLimits } from "node:worker_threads";
import { move, transferableSymbol, valueSymbol, workerData } from "piscina";
import { createHasher } from "@/lib/core/secrets/hasher";
import { limitParsing } from "@/lib/core/terraform/exact-json";
import { isUnreadable } from "@/lib/core/terraform/unreadable";
import { isServiceError } from "@/lib/platform/process/errors";
import { collectIfCrowded } from "@/lib/platform/workers/memory";
import type { TaskReply, WorkerSettings } from "@/lib/platform/workers/pool";
import { openRules, type SharedRules } from "@/lib/platform/workers/shared-rules";
import { movableParts } from "@/lib/platform/workers/transfer";
import { tasks } from "./tasks";

/** Lets pages go first when the cores are busy. Only Linux gives a thread a priority of its own. */
function yieldToRequests(): void {
  try {
    if (process.platform === "linux") setPriority(Math.min(19, getPriority() + 5));
  } catch {
    // A sandbox may forbid it.
  }
}

limitParsing(resourceLimits.maxOldGenerationSizeMb ?? Number.POSITIVE_INFINITY);

const settings: WorkerSettings = workerData;
if (!settings.urgent) yieldToRequests();
const hasher = createHasher(settings.hashKey);

interface TaskRequest {
  name: string;
  input: never;
  rules: SharedRules;
}

async function replyTo({ name, input, rules }: TaskRequest): Promise<TaskReply> {
  const task = tasks.find((known) => known.name === name);
  if (!task) throw new Error(`The worker has no task ${name}.`);
  try {
    return { result: await task.work(input, { hasher, ...openRules(rules) }) };
  } catch (error) {
    if (isServiceError(error)) return { refusal: { kind: error.kind, message: error.message, code: error.code } };
    if (!isUnreadable(error)) throw error;
    return {
      refusal: {
        kind: ["too-large", "out-of-memory"].includes(error.code) ? "too-large" : "invalid",
        message: error.message,
        code: error.code,
      },
    };
  }
}

export default async function runTask(request: TaskRequest): Promise<unknown> {
  const reply = await replyTo(request);
  collectIfCrowded();
  return move({ [transferableSymbol]: movableParts(reply), [valueSymbol]: reply } as never);
}
