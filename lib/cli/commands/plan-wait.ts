import { setTimeout as sleep } from "node:timers/promises";
import { listed } from "@/lib/core/text/words";
import { askStanding, type FileStanding, NOT_APPROVED, printLine, say, TIMED_OUT, whyNot } from "../gate/output";
import { type GateOptions, loadSavedPlan } from "../gate/saved-plan";
import { ClientError, createClient } from "../support/client";

export interface WaitOptions extends GateOptions {
  /** Seconds. */
  timeout: number;
}

function isUndecided({ status, errored }: FileStanding): boolean {
  return status === "open" && !errored;
}

/** Once the server has answered, an outage does not end the wait. */
export async function runWait(file: string, options: WaitOptions): Promise<number> {
  const { sha256 } = await loadSavedPlan(file);
  const client = createClient();
  const started = Date.now();
  const left = (): number => started + options.timeout * 1000 - Date.now();
  let standing = await askStanding(client, sha256, options.app);
  let lastSaid = "";
  let outage: string | undefined;
  while (isUndecided(standing) && left() > 0) {
    const news = outage ? `Still waiting. ${outage}` : `Waiting. ${whyNot(standing)}`;
    if (news !== lastSaid) say(news);
    lastSaid = news;
    await sleep(Math.max(0, Math.min(left(), Date.now() - started < 60_000 ? 1000 : 5000)));
    try {
      standing = await askStanding(client, sha256, options.app);
      outage = undefined;
    } catch (error) {
      if (!(error instanceof ClientError && error.passing)) throw error;
      outage = error.message;
    }
  }

  const timedOut = isUndecided(standing);
  if (options.json) printLine(JSON.stringify({ ...standing, timedOut }, null, 2));
  if (standing.status === "approved") {
    say(standing.approvers?.length ? `Approved by ${listed(standing.approvers)}.` : "Approved.");
    return 0;
  }
  say(`${timedOut ? "No verdict in time." : "Not approved."} ${whyNot(standing)}`);
  return timedOut ? TIMED_OUT : NOT_APPROVED;
}
