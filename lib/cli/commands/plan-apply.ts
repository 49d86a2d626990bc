import { applyPlan } from "../gate/apply";
import { checkApplyOptions } from "../gate/apply-options";
import { loneFile, placeLoneFile } from "../gate/files/gather";
import { askStanding, NOT_APPROVED, printJson, say, whyNot } from "../gate/output";
import type { GateOptions } from "../gate/saved-plan";
import { applySet } from "../gate/sets/apply";
import { withRunner } from "../gate/tool";
import { createClient } from "../support/client";

async function applyFile(file: string, toolArguments: string[], options: GateOptions): Promise<number> {
  const plan = await placeLoneFile(file, options);
  const client = createClient();
  const json = options.json ?? false;
  const standing = await askStanding(client, plan.sha256, options.app, "index");
  const outcome = await withRunner((runner) => applyPlan({ client, runner, plan, standing, toolArguments, json }));
  const { id, url } = standing;
  if (outcome.kind === "refused") {
    const refusal = { ...standing, status: outcome.status, reasons: outcome.reasons };
    say(`Not applied. ${whyNot(refusal)}`);
    if (json) printJson({ ...refusal, applied: false });
    return NOT_APPROVED;
  }
  if (outcome.kind === "empty") {
    say(`It changes nothing, so there is nothing to apply. ${url}`);
    if (json) printJson({ ...standing, status: "applied", reasons: [], applied: true });
    return 0;
  }
  const { exitCode, revision, approvers, reported, error } = outcome;
  const applied = exitCode === 0;
  if (error) say(`First error: ${error}`);
  if (!applied) say(`The apply failed. To try again, make a new plan, submit it and have it approved. ${url}`);
  if (json)
    printJson({
      id,
      url,
      revision,
      status: applied ? "applied" : "failed",
      approvers,
      applied,
      exitCode,
      reported,
      error,
    });
  return exitCode;
}

export function runApply(paths: string[], givenArguments: string[], options: GateOptions): Promise<number> {
  const toolArguments = checkApplyOptions(givenArguments);
  const file = loneFile(paths, options);
  return file === undefined ? applySet(paths, toolArguments, options) : applyFile(file, toolArguments, options);
}
