/** Waits for a verdict on several plan files, with one request each time for their change set. */
import pLimit from "p-limit";
import { listed, plural } from "@/lib/core/text/words";
import type { ChangeSetJson } from "@/lib/review/change-sets/json";
import { createClient } from "../../support/client";
import { gatherPlans } from "../files/gather";
import {
  askStanding,
  BAD_FILE,
  isCleared,
  isUndecided,
  NOT_APPROVED,
  printJson,
  say,
  sayRows,
  TIMED_OUT,
} from "../output";
import { pollUntilDecided } from "../poll";
import type { SavedPlan, WaitOptions } from "../saved-plan";
import { type Located, locateSet, readSet, type SetFile } from "./locate";

type File = SetFile<SavedPlan>;

function isReady({ standing }: File): boolean {
  return isCleared(standing) || standing.status === "applied";
}

/** No verdict can make up for these. */
function lostFiles(set: ChangeSetJson | undefined): string | undefined {
  return set?.obstacles.find(({ kind }) => kind === "failed-files")?.message;
}

function awaited({ set, files }: Located<SavedPlan>): string | undefined {
  const left = files.filter((file) => !isReady(file));
  if (left.length === 0 || lostFiles(set) || !left.every(({ standing }) => isUndecided(standing))) return undefined;
  return `No verdict yet for ${listed(left.map(({ label }) => label))}. ${set?.url ?? left[0]?.standing.url}`;
}

export async function waitForSet(paths: string[], options: WaitOptions): Promise<number> {
  const client = createClient();
  const { plans, faults } = await gatherPlans(paths);
  for (const fault of faults) say(fault);
  if (plans.length === 0) return BAD_FILE;
  const limit = pLimit(options.parallel);
  let known = await locateSet(client, plans, options.parallel);

  /** A file is asked about only when its plan has moved, and at the end, when the bucket must confirm its approval. */
  async function ask(): Promise<Located<SavedPlan>> {
    const setId = known.set?.id;
    const set = setId ? await readSet(client, setId) : undefined;
    let files = await limit.map(known.files, async (file): Promise<File> => {
      const member = set?.plans.find(({ id }) => id === file.standing.id);
      if (set && JSON.stringify(member) === JSON.stringify(file.member)) return file;
      return { ...file, member, standing: await askStanding(client, file.plan.sha256, undefined, "index") };
    });
    if (!files.every(isReady)) known = { set, files };
    else {
      files = await limit.map(files, async (file) => ({
        ...file,
        standing: await askStanding(client, file.plan.sha256, undefined),
      }));
      known = { set: setId ? await readSet(client, setId) : undefined, files };
    }
    return known;
  }

  const last = await pollUntilDecided({ ask, awaited, timeoutSeconds: faults.length > 0 ? 0 : options.timeout });
  const { set, files } = last;
  const timedOut = awaited(last) !== undefined && faults.length === 0;
  if (options.json && set) printJson(set);
  const left = files.filter((file) => !isReady(file));
  const lost = faults.length > 0 ? `${plural(faults.length, "file")} could not be read.` : lostFiles(set);
  if (left.length === 0 && !lost) {
    const approvers = [...new Set(files.flatMap(({ standing }) => standing.approvers ?? []))];
    say(approvers.length > 0 ? `Approved by ${listed(approvers)}.` : "No approval is needed.");
    return 0;
  }
  say([timedOut ? "No verdict in time." : "Not approved.", lost, set?.url].filter(Boolean).join(" "));
  sayRows(left.map(({ label, standing }) => [label, standing.reasons.join(" ")]));
  if (faults.length > 0) return BAD_FILE;
  return timedOut ? TIMED_OUT : NOT_APPROVED;
}
