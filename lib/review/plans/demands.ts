/** What an app's rule asks of one revision: how many approvals, whose, and which checks. */

import type { Person } from "@/lib/access/auth/people";
import { type Circle, isIn } from "@/lib/access/owners/ownership";
import { groupBy } from "@/lib/core/lists/group-by";
import { type AppName, can } from "@/lib/core/permissions/access";
import { listed } from "@/lib/core/text/words";
import type { CheckSummary } from "@/lib/review/check-results/summaries";
import { ANY_HIGH_FINDING, type Need, type RequiredApprover, type Reviewer, type Rule } from "./review-model";
import { amountInWords, checksNamed, findingsInWords } from "./rule-words";
import type { Revision } from "./tables";

export interface Quota {
  approvals: number;
  /** Follows "because". Absent for the rule's usual number. */
  because?: string;
}

/** A plan whose cost is not known counts as above every limit, or leaving the report out would lower the bar. */
function costQuotas(rule: Rule, cost: CheckSummary["cost"]): Quota[] {
  return rule.costApprovals.flatMap(({ above, currency, approvals }) => {
    if (cost?.currency !== currency) return { approvals, because: `no report gives its cost in ${currency}` };
    return cost.monthly > above ? { approvals, because: `it adds over ${amountInWords(above, currency)} a month` } : [];
  });
}

export function quotaOf(rule: Rule, revision: Revision, cost: CheckSummary["cost"]): Quota {
  if (revision.noChanges) return { approvals: 0 };
  const high = { approvals: rule.highFindingApprovals, because: "it has a high finding" };
  return [...(revision.findingCounts.high > 0 ? [high] : []), ...costQuotas(rule, cost)].reduce<Quota>(
    (most, quota) => (quota.approvals > most.approvals ? quota : most),
    { approvals: rule.approvals },
  );
}

/** A revision from an earlier release does not say which findings it has, so it may have any. */
function findingsMet({ findings }: RequiredApprover, { findingRules, findingCounts }: Revision): string[] {
  const { high, medium, low } = findingCounts;
  return findings.filter((name) => {
    if (name === ANY_HIGH_FINDING) return high > 0;
    return findingRules ? findingRules.includes(name) : high + medium + low > 0;
  });
}

export interface Electorate {
  app: AppName;
  owners: Circle;
  /** Those who may be asked, so without the plan's authors. */
  peopleIn(circle: Circle): Person[];
  nameOf(person: Person): string;
  /** Those whose approvals count, each with the groups that they gave it with. */
  approvers: readonly Pick<Person, "id" | "groups">[];
}

/** A rule names a group, or with null the app's owners. */
export function circleOf(group: string | null, owners: Circle): Circle {
  return group === null ? owners : { people: [], groups: [group] };
}

/** One for the owners and one for each group, however many rules ask for it. One person can meet several. */
export function needsOf(
  rule: Rule,
  revision: Revision,
  { app, owners, peopleIn, nameOf, approvers }: Electorate,
): Need[] {
  if (revision.noChanges) return [];
  const asked = rule.approvers.filter((one) => one.findings.length === 0 || findingsMet(one, revision).length > 0);
  return Array.from(
    groupBy(asked, ({ group }) => group ?? ""),
    ([name, all]) => {
      const group = name || null;
      const circle = circleOf(group, owners);
      const approvedBy = approvers.filter((person) => isIn(circle, person)).map(({ id }) => id);
      const able = approvedBy.length > 0 ? [] : peopleIn(circle).filter((one) => can(one, "review", app));
      const always = all.some(({ findings }) => findings.length === 0);
      return {
        label: group ?? "Owners",
        owners: group === null,
        group,
        findings: always ? [] : [...new Set(all.flatMap((one) => findingsMet(one, revision)))],
        approvedBy,
        candidates: able.map((one) => ({ id: one.id, name: nameOf(one) })),
      };
    },
  );
}

export function needInWords({ group, findings, candidates }: Need, approvers: readonly Reviewer[]): string {
  const whose = group === null ? "an owner’s approval" : `an approval from ${group}`;
  const because = findings.length > 0 ? `, because of ${findingsInWords(findings, "and")}` : "";
  const byPassword = candidates.filter(({ id }) => approvers.some((one) => one.id === id)).map(({ name }) => name);
  if (byPassword.length > 0)
    return `It needs ${whose}${because}. ${listed(byPassword)} can give it by approving again after a single sign-on.`;
  if (candidates.length > 0) return `It needs ${whose}${because}.`;
  const [who, page] = group === null ? ["The app has no owner", "Owners"] : [`Nobody is in ${group}`, "Groups"];
  return `It needs ${whose}${because}. ${who} who may review it and did not write it. An admin can add one under Settings → ${page}.`;
}

export function failedChecksIn({ checks }: CheckSummary): string[] {
  return checks.filter(({ status }) => status === "failed").map(({ name }) => name);
}

export function missingChecksIn(rule: Rule, revision: Revision, { checks }: CheckSummary): string[] {
  return revision.noChanges ? [] : rule.requiredChecks.filter((wanted) => !checks.some(({ name }) => name === wanted));
}

export function failedChecksInWords(names: string[]): string {
  return `The ${checksNamed(names)} failed. Fix that and submit again, or have an admin or an owner waive it.`;
}

export function missingChecksInWords(names: string[]): string {
  return `It lacks the ${checksNamed(names)}, which this app’s rule requires. Attach each with --check.`;
}
