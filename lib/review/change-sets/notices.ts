/** What webhooks are told of a set: one message for each event. One about a single plan reads as it would without a set. */

import { notifyOfEach } from "@/lib/access/notifications/queue";
import type { Actor } from "@/lib/core/permissions/access";
import { countsInWords } from "@/lib/core/report/counts";
import { appLabel } from "@/lib/core/terraform/workspace";
import { listed, plural } from "@/lib/core/text/words";
import type { Transaction } from "@/lib/platform/db/database";
import { changeSetPath } from "@/lib/review/membership/links";
import type { ChangeSetRow } from "@/lib/review/membership/tables";
import { changedOutputs } from "@/lib/review/plans/effect";
import { type Message, planApplied, reviewWanted, VERDICT_VERBS, verdictGiven } from "@/lib/review/plans/notices";
import type { PlanDetail } from "@/lib/review/plans/store";
import type { HighFinding } from "./high-findings";
import { judgeSet } from "./standing";
import type { ChangeSet } from "./store";
import { latestPlan, shortName, titleOf } from "./titles";
import { totalsOf } from "./totals";

const NAMED_FINDINGS = 3;

function nameOf(set: ChangeSetRow, covered: PlanDetail[]): string {
  const [title, short] = [titleOf(set, covered), shortName(set)];
  return title === short || set.pullRequest === null ? title : `${title} (${short})`;
}

type Covered = { plan: Pick<PlanDetail["plan"], "id">; app: Pick<PlanDetail["app"], "key"> };

function appsOf(covered: PlanDetail[]): string {
  return listed(covered.map(({ app }) => appLabel(app)));
}

/** What every webhook message about a set says of it. */
export function setMessage(set: ChangeSetRow, covered: Covered[], text: string, data: Message["data"]): Message {
  return {
    text,
    path: changeSetPath(set.id),
    data: {
      changeSetId: set.id,
      pullRequest: set.pullRequest,
      planIds: covered.map(({ plan }) => plan.id),
      apps: covered.map(({ app }) => app.key),
      ...data,
    },
  };
}

function messageOn(set: ChangeSetRow, covered: PlanDetail[], text: string, data: Message["data"]): Message {
  const { counts, findingCounts } = totalsOf(covered);
  return setMessage(set, covered, text, { ...counts, highFindings: findingCounts.high, ...data });
}

/** By rule and address, since a finding's own words may quote a value. */
function findingsSentence(covered: PlanDetail[], findings: HighFinding[]): string {
  const { high } = totalsOf(covered).findingCounts;
  if (high === 0) return "";
  const named = findings
    .filter(({ app }) => covered.some((detail) => detail.app.id === app.id))
    .slice(0, NAMED_FINDINGS)
    .map(({ rule, address, app }) => `${rule} at ${address} in ${appLabel(app)}`);
  const more = high > named.length && named.length > 0 ? ", and more" : "";
  return `. ${plural(high, "high finding")}${named.length > 0 ? ": " : ""}${named.join(", ")}${more}`;
}

export function tellReviewWanted(
  tx: Transaction,
  set: ChangeSetRow,
  waiting: PlanDetail[],
  findings: HighFinding[],
): Promise<void> {
  return notifyOfEach(tx, "review-wanted", waiting, (covered) => {
    const risks = findingsSentence(covered, findings);
    if (covered.length === 1) {
      const single = reviewWanted(covered[0]);
      return { ...single, text: single.text + risks };
    }
    const totals = countsInWords(totalsOf(covered).counts, changedOutputs(covered));
    const text = `Review wanted for ${plural(covered.length, "app")}: ${nameOf(set, covered)}. In ${appsOf(covered)}: ${totals}${risks}`;
    return messageOn(set, covered, text, { author: latestPlan(covered)?.author });
  });
}

export function tellVerdict(
  tx: Transaction,
  { set, members }: ChangeSet,
  judged: PlanDetail[],
  given: { by: Actor; verdict: keyof typeof VERDICT_VERBS },
): Promise<void> {
  const { by, verdict } = given;
  return notifyOfEach(tx, "verdict", judged, (covered) => {
    if (covered.length === 1) return verdictGiven(covered[0], by, verdict);
    const text = `${by.displayName} ${VERDICT_VERBS[verdict]} ${nameOf(set, covered)} for ${appsOf(covered)}`;
    return messageOn(set, covered, text, { verdict, reviewer: by.name, status: judgeSet(set, members).status });
  });
}

export function tellApplied(tx: Transaction, set: ChangeSetRow, applied: PlanDetail[]): Promise<void> {
  return notifyOfEach(tx, "applied", applied, (covered) => {
    if (covered.length === 1) return planApplied(covered[0]);
    const approvers = new Set(covered.flatMap(({ standing }) => standing.approvers.map(({ email }) => email)));
    const text = `Applied to ${plural(covered.length, "app")}: ${nameOf(set, covered)}. In ${appsOf(covered)}`;
    return messageOn(set, covered, text, { approvers: [...approvers], exitCode: 0, aroundGate: false });
  });
}
