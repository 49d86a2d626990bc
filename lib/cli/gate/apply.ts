/** Takes one plan through the gate. Anything but the server's yes, an outage included, means that nothing is applied. */
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Step } from "@/lib/core/applies/model";
import { errorsInText, terragruntErrorIn } from "@/lib/core/applies/read-errors";
import type { Tracker } from "@/lib/core/applies/tracker";
import { listed } from "@/lib/core/text/words";
import type { ApplyReport, FinishedApply, NotRunCause } from "@/lib/review/gate/progress";
import type { StartedApply } from "@/lib/review/gate/start";
import { type Client, ClientError } from "../support/client";
import type { Failure } from "./explain-failure";
import { follow } from "./follow";
import { type FileStanding, say } from "./output";
import { targetOf, withPrivateCopy } from "./saved-plan";
import type { Runner } from "./tool";
import { keepTranscript, notRunCauseIn } from "./transcript";
import { applyInvocation, type PlacedPlan, render } from "./workplace";

const START_TIMEOUT_MS = 600_000;
const PROGRESS_TIMEOUT_MS = 5000;
const REPORT_RETRY_SECONDS = [1, 2, 4, 8, 15, 30];
/** The shell's status for a command that could not be run. */
const NOT_RUN = 127;
const [STDOUT, STDERR] = [1, 2];

const NEXT_STEPS: Record<NotRunCause, string> = {
  locked: "The state's lock could not be taken. The approval was not used: run this again once the lock is free.",
  stale: "The state has changed since this was planned. Plan again.",
  "other-providers": "The providers here are not the plan's. The approval was not used: run `init` with its lock file.",
  "other-variables":
    "A variable here differs from the plan's. The approval was not used: run this with the environment that planned it, TF_WORKSPACE included.",
  "not-started": "The tool was not started. The approval was not used: run this again.",
};

export interface ApplyJob {
  client: Client;
  runner: Runner;
  plan: PlacedPlan;
  standing: FileStanding;
  toolArguments: string[];
  json: boolean;
  /** Goes before each line of output, where several plans are applied at once. */
  label?: string;
}

export type Outcome =
  | { kind: "refused"; status: string; reasons: string[] }
  | { kind: "empty" }
  | {
      kind: "ran";
      exitCode: number;
      revision: number;
      approvers: string[];
      reported: boolean;
      interrupted: boolean;
      /** The first, masked, in one line. */
      error?: string;
    };

async function report(client: Client, applyId: string, body: ApplyReport): Promise<FinishedApply | undefined> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await client.request(`/applies/${applyId}/finish`, { body, timeoutMs: 30_000 });
    } catch (error) {
      const passing = error instanceof ClientError && error.passing;
      // A firewall may refuse the errors' text, and the outcome matters more.
      if (!passing && (body.errors || body.progress))
        return report(client, applyId, { ...body, errors: undefined, progress: undefined });
      const wait = passing ? REPORT_RETRY_SECONDS[attempt] : undefined;
      const next = wait ? `Trying again in ${wait} s.` : "Statehouse will show this apply as failed.";
      say(`The outcome was not reported: ${(error as Error).message} ${next}`);
      if (!wait) return undefined;
      await sleep(wait * 1000);
    }
  }
}

/** In the order in which the server keeps them. It is read once the tool is under way, so that it delays nothing. */
async function changesIn(rendered: Uint8Array): Promise<Step[]> {
  const [{ readPlan }, { hasAction }] = await Promise.all([
    import("@/lib/core/terraform/read"),
    import("@/lib/core/secrets/meaning"),
  ]);
  return readPlan(rendered).changes.filter(hasAction);
}

/** Errors that could not be masked are not sent. */
async function explain(
  said: string,
  tracker: Tracker,
  failure: Failure,
): Promise<Pick<ApplyReport, "errors" | "errorCount">> {
  try {
    const printed = [...tracker.errors, ...errorsInText(said)];
    const found = (printed.length > 0 ? printed : terragruntErrorIn(said)).map((error) => tracker.place(error));
    if (found.length === 0) return {};
    const { maskedErrors } = await import("./explain-failure");
    return { errors: await maskedErrors(found, failure), errorCount: found.length };
  } catch {
    say("The errors could not be masked, so they were not sent. They are in this log.");
    return {};
  }
}

async function runTool(job: ApplyJob, copy: string, rendered: Uint8Array, apply: StartedApply): Promise<ApplyReport> {
  const { client, runner, plan, toolArguments: options, json } = job;
  const credential = targetOf(plan, client.url).name === undefined ? undefined : apply.credential;
  const printsJson = options.some((option) => /^--?json(=true)?$/.test(option));
  const label = printsJson ? undefined : job.label;
  const onAzure = plan.target.backend === "azurerm";
  const stdout = keepTranscript(json ? STDERR : STDOUT, `${copy}.out`, { label, hideSas: onAzure && printsJson });
  const stderr = keepTranscript(STDERR, `${copy}.log`, { label, hideSas: onAzure });
  const startedAt = Date.now();
  const stopFollowing = follow({
    file: `${copy}.out`,
    changes: () => changesIn(rendered),
    send: (body) => client.request(`/applies/${apply.id}/progress`, { body, timeoutMs: PROGRESS_TIMEOUT_MS }),
  });
  let exitCode: number | undefined;
  try {
    const invocation = await applyInvocation(runner, plan, { copy, options, credential });
    if (!runner.signal)
      exitCode = await runner.run(invocation, [job.label ? "ignore" : "inherit", stdout.sink, stderr.sink]);
    // Terragrunt may give up, or skip the unit, before it comes to the tool.
    if (invocation.toolPidFile && !existsSync(invocation.toolPidFile)) exitCode = undefined;
  } catch (error) {
    say((error as Error).message);
  }
  const [printed, said] = await Promise.all([stdout.close(), stderr.close()]);
  const followed = await stopFollowing();
  if (exitCode === undefined) return { exitCode: NOT_RUN, notRun: "not-started" };
  if (exitCode === 0) return { exitCode, progress: followed?.lastReport() };
  const notRun = notRunCauseIn(printsJson ? printed : said);
  if (notRun || !followed) return { exitCode, notRun };
  const why = await explain(said, followed.tracker, { runner, plan, rendered, options, credential, startedAt });
  return { exitCode, ...why, progress: followed.lastReport() };
}

async function applyCopy(job: ApplyJob, copy: string): Promise<Outcome> {
  const { client, runner, plan, standing, label } = job;
  const { sha256, lineage, serial } = plan;
  const rendered = await render(runner, plan, copy);
  const apply = await client.request<StartedApply>(`/plans/${standing.id}/apply`, {
    query: { sha256, lineage, serial, providers: JSON.stringify(plan.providers), ...targetOf(plan, client.url) },
    body: rendered,
    timeoutMs: START_TIMEOUT_MS,
  });
  const { revision, approvers } = apply;
  const approved = approvers.length > 0 ? `, approved by ${listed(approvers)}` : "";
  say(`Applying revision ${revision}${label ? ` to ${label}` : ""}${approved}. ${standing.url}`);
  // A heartbeat that fails stops nothing: interrupting an apply does more harm than a wrong status.
  const beat = (): unknown =>
    client.request(`/applies/${apply.id}/heartbeat`, { method: "POST", timeoutMs: 10_000 }).catch(() => {});
  const heartbeat = setInterval(beat, apply.heartbeatSeconds * 1000);
  const ending = await runTool(job, copy, rendered, apply).finally(() => clearInterval(heartbeat));
  const { exitCode, notRun, errors: [first] = [] } = ending;
  const { signal } = runner;
  const answer = await report(client, apply.id, { ...ending, signal });
  if (notRun && answer) return { kind: "refused", status: notRun, reasons: [NEXT_STEPS[notRun]] };
  // The server's is masked further.
  const error =
    answer?.firstError ?? (first && (await import("@/lib/core/applies/bound-errors")).errorInOneLine(first));
  return {
    kind: "ran",
    exitCode,
    revision,
    approvers,
    reported: Boolean(answer),
    interrupted: signal !== undefined,
    error,
  };
}

/** A plan that is not approved goes to the gate all the same, so that the refusal is audited. */
export async function applyPlan(job: ApplyJob): Promise<Outcome> {
  const { client, plan, standing } = job;
  if (!standing.id) return { kind: "refused", status: standing.status, reasons: standing.reasons };
  try {
    if (!standing.noChanges) return await withPrivateCopy(plan, (copy) => applyCopy(job, copy));
    await client.request(`/plans/${standing.id}/pass`, { body: { sha256: plan.sha256 } });
    return { kind: "empty" };
  } catch (error) {
    if (!(error instanceof ClientError) || error.status !== 409) throw error;
    return { kind: "refused", status: error.code, reasons: [error.message] };
  }
}
