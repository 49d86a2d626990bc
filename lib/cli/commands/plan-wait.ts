import { listed } from "@/lib/core/text/words";
import { loneFile } from "../gate/files/gather";
import { askStanding, isCleared, isUndecided, NOT_APPROVED, printJson, say, TIMED_OUT, whyNot } from "../gate/output";
import { pollUntilDecided } from "../gate/poll";
import { loadSavedPlan, type WaitOptions } from "../gate/saved-plan";
import { waitForSet } from "../gate/sets/wait";
import { createClient } from "../support/client";

async function waitForFile(file: string, options: WaitOptions): Promise<number> {
  const { sha256 } = await loadSavedPlan(file);
  const client = createClient();
  const standing = await pollUntilDecided({
    ask: () => askStanding(client, sha256, options.app),
    awaited: (latest) => (isUndecided(latest) ? whyNot(latest) : undefined),
    timeoutSeconds: options.timeout,
  });
  const timedOut = isUndecided(standing);
  if (options.json) printJson({ ...standing, timedOut });
  if (isCleared(standing)) {
    if (standing.noChanges) say("It changes nothing, so it needs no approval.");
    else say(standing.approvers?.length ? `Approved by ${listed(standing.approvers)}.` : "Approved.");
    return 0;
  }
  say(`${timedOut ? "No verdict in time." : "Not approved."} ${whyNot(standing)}`);
  return timedOut ? TIMED_OUT : NOT_APPROVED;
}

export function runWait(paths: string[], options: WaitOptions): Promise<number> {
  const file = loneFile(paths, options);
  return file === undefined ? waitForSet(paths, options) : waitForFile(file, options);
}
