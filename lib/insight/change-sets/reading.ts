/** What of each plan a reviewer is shown. Pure. */
import type { Member } from "@/lib/review/change-sets/members";
import type { StandingVerdict } from "@/lib/review/plans/review-model";

export interface PlanReading {
  planId: string;
  revision: number;
  /** Only what differs from this revision is shown. */
  since?: number;
  /** Nothing is shown, since the reader's verdict was on these very changes. */
  reviewed: boolean;
}

function lastVerdictOn({ plan, standing }: Member, readerId: string): StandingVerdict | undefined {
  return standing.verdicts.find(({ id, planId }) => id === readerId && planId === plan.id);
}

export function wholeReading({ plan }: Member): PlanReading {
  return { planId: plan.id, revision: plan.revision, reviewed: false };
}

function readingSince(member: Member, own: StandingVerdict | undefined): PlanReading {
  const whole = wholeReading(member);
  if (!own) return whole;
  if (own.lapsed === null) return { ...whole, reviewed: true };
  // A verdict that lapsed on the same changes, as after a failed apply, leaves no difference to show.
  return own.revision < member.revision.sameSince ? { ...whole, since: own.revision } : whole;
}

/** Undefined unless a push has brought something that the reader has not seen since they gave a verdict. */
export function sinceReview(members: readonly Member[], readerId: string): PlanReading[] | undefined {
  const judged = members.map((member) => ({ member, own: lastVerdictOn(member, readerId) }));
  const times = judged.flatMap(({ own }) => (own ? Date.parse(own.at) : []));
  if (times.length === 0) return undefined;
  const last = Math.max(...times);
  const hasNews = judged.some(({ member: { plan, revision }, own }) => {
    if (plan.applyState || plan.closedAt) return false;
    if (own) return own.lapsed !== null && own.revision < revision.sameSince && !revision.noChanges;
    return !revision.noChanges && revision.createdAt.getTime() > last;
  });
  const readings = judged.map(({ member, own }) => readingSince(member, own));
  // Where every plan would be shown whole, the page must not say that it leaves something out.
  return hasNews && readings.some(({ reviewed, since }) => reviewed || since) ? readings : undefined;
}
