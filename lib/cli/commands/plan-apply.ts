import { setTimeout as sleep } from "node:timers/promises";
import { listed } from "@/lib/core/text/words";
import type { ApplyReport, NotRunCause } from "@/lib/review/gate/progress";
import type { StartedApply } from "@/lib/review/gate/start";
import { checkApplyOptions } from "../gate/apply-options";
import { askStanding, type FileStanding, NOT_APPROVED, printLine, say, whyNot } from "../gate/output";
import { type GateOptions, loadSavedPlan, type SavedPlan, targetOf, withPrivateCopy } from "../gate/saved-plan";
import { chooseTool, type Runner, withRunner } from "../gate/tool";
import { keepTranscript, notRunCauseIn } from "../gate/transcript";
import { type Client, ClientError, createClient } from "../support/client";

const START_TIMEOUT_MS = 600_000;
const REPORT_RETRY_SECONDS = [1, 2, 4, 8, 15, 30];
/** The shell's status for a command that could not be run. */
const NOT_RUN = 127;
const [STDOUT, STDERR] = [1, 2];

const NEXT_STEPS: Record<NotRunCause, string> = {
  locked: "The state's lock could not be taken. The approval was not used: run this again once the lock is free.",
  stale: "The state has changed since this was planned. Plan again.",
  "other-providers": "The providers here are not the plan's. The approval was not used: run `init` with its lock file.",
  "not-started": "The tool was not started. The approval was not used: run this again.",
};

interface Job {
  client: Client;
  plan: SavedPlan;
  standing: FileStanding;
  toolArguments: string[];
  json: boolean;
}

function refused(standing: FileStanding, json: boolean): number {
  say(`Not applied. ${whyNot(standing)}`);
  if (json) printLine(JSON.stringify({ ...standing, applied: false }, null, 2));
  return NOT_APPROVED;
}

async function report(client: Client, applyId: string, body: ApplyReport): Promise<boolean> {
  for (let attempt = 0; ; attempt++) {
    try {
      await client.request(`/applies/${applyId}/finish`, { body, timeoutMs: 30_000 });
      return true;
    } catch (error) {
      const wait = error instanceof ClientError && error.passing ? REPORT_RETRY_SECONDS[attempt] : undefined;
      const next = wait ? `Trying again in ${wait} s.` : "Statehouse will show this apply as failed.";
      say(`The outcome was not reported: ${(error as Error).message} ${next}`);
      if (!wait) return false;
      await sleep(wait * 1000);
    }
  }
}

/** A heartbeat that fails stops nothing: interrupting an apply does more harm than a wrong status. */
async function applyWithHeartbeat(job: Job, runner: Runner, copy: string, apply: StartedApply): Promise<ApplyReport> {
  const { client, plan, toolArguments, json } = job;
  const beat = (): unknown =>
    client.request(`/applies/${apply.id}/heartbeat`, { method: "POST", timeoutMs: 10_000 }).catch(() => {});
  const heartbeat = setInterval(beat, apply.heartbeatSeconds * 1000);
  const ownBackend = targetOf(plan, client.url).name !== undefined;
  const env = ownBackend ? { TF_HTTP_USERNAME: "statehouse", TF_HTTP_PASSWORD: apply.credential } : undefined;
  const stdout = json ? STDERR : STDOUT;
  const errorsOnStdout = toolArguments.some((option) => /^--?json(=true)?$/.test(option));
  const transcript = keepTranscript(errorsOnStdout ? stdout : STDERR, `${copy}.log`);
  const outputs = errorsOnStdout ? [transcript.sink, STDERR] : [stdout, transcript.sink];
  const stoppedAlready = runner.signal !== undefined;
  // With "--" before it, an option in TF_CLI_ARGS that lacks its value cannot take the file's name for one.
  const exitCode = await runner
    .run(["apply", ...toolArguments, "--", copy], ["inherit", ...outputs], env)
    .catch((error: Error) => void say(error.message));
  const said = await transcript.close();
  clearInterval(heartbeat);
  if (exitCode === undefined || stoppedAlready) return { exitCode: exitCode ?? NOT_RUN, notRun: "not-started" };
  return { exitCode, notRun: exitCode === 0 ? undefined : notRunCauseIn(said) };
}

async function applyCopy(job: Job, runner: Runner, copy: string): Promise<number> {
  const { client, plan, standing, json } = job;
  const { sha256, lineage, serial } = plan;
  let apply: StartedApply;
  try {
    apply = await client.request(`/plans/${standing.id}/apply`, {
      query: { sha256, lineage, serial, providers: JSON.stringify(plan.providers), ...targetOf(plan, client.url) },
      body: await runner.show(copy),
      timeoutMs: START_TIMEOUT_MS,
    });
  } catch (error) {
    if (!(error instanceof ClientError) || error.status !== 409) throw error;
    return refused({ ...standing, status: error.code, reasons: [error.message] }, json);
  }
  const { id, url } = standing;
  const { revision, approvers } = apply;
  say(`Applying revision ${revision}${approvers.length > 0 ? `, approved by ${listed(approvers)}` : ""}. ${url}`);
  const { exitCode, notRun } = await applyWithHeartbeat(job, runner, copy, apply);
  const reported = await report(client, apply.id, { exitCode, notRun, signal: runner.signal });
  if (notRun && reported) return refused({ ...standing, status: notRun, reasons: [NEXT_STEPS[notRun]] }, json);
  const applied = exitCode === 0;
  const status = applied ? "applied" : "failed";
  if (!applied) say("The apply failed, and the approval is spent. Plan again, and submit the new plan.");
  if (json) printLine(JSON.stringify({ id, url, revision, status, approvers, applied, exitCode, reported }, null, 2));
  return exitCode;
}

/** Anything but the server's yes, an outage included, means that nothing is applied. */
export async function runApply(file: string, toolArguments: string[], options: GateOptions): Promise<number> {
  checkApplyOptions(toolArguments);
  const plan = await loadSavedPlan(file);
  const client = createClient();
  const tool = chooseTool(options.tool, plan.madeBy);
  const json = options.json ?? false;
  // A plan that is not approved goes to the gate all the same, so that the refusal is audited.
  const standing = await askStanding(client, plan.sha256, options.app, "index");
  if (!standing.id) return refused(standing, json);
  const job = { client, plan, standing, toolArguments, json };
  return withRunner(tool, (runner) => withPrivateCopy(plan, (copy) => applyCopy(job, runner, copy)));
}
