import { appLabel } from "@/lib/core/terraform/workspace";
import { listed, plural } from "@/lib/core/text/words";
import { changeSetPath } from "@/lib/review/membership/links";
import type { ChangeSetRow } from "@/lib/review/membership/tables";
import type { PlanRow } from "@/lib/review/plans/tables";
import type { Member } from "./members";

/** The plan whose title, author and links stand for the set. */
export function latestPlan(members: readonly Pick<Member, "plan" | "revision">[]): PlanRow | undefined {
  return members.toSorted((a, b) => b.revision.createdAt.getTime() - a.revision.createdAt.getTime())[0]?.plan;
}

/** "#101", or else the ref. */
export function shortName({ pullRequest, ref }: Pick<ChangeSetRow, "pullRequest" | "ref">): string {
  return pullRequest === null ? ref : `#${pullRequest}`;
}

/** A set has no title of its own, so editing or redacting a plan's leaves no copy behind. */
export function titleOf(set: ChangeSetRow, members: readonly Pick<Member, "plan" | "revision">[]): string {
  const title = latestPlan(members)?.title;
  return title && title !== set.ref ? title : shortName(set);
}

/** For an act or an audit entry, which holds no typed text. */
export function aboutSet({ id }: Pick<ChangeSetRow, "id">): { subject: { label: string; href: string } } {
  return { subject: { label: `change set ${id}`, href: changeSetPath(id) } };
}

/** "3 apps: a, b and c", of those that have changes if any do. */
export function appsInWords(members: readonly Pick<Member, "app" | "revision" | "appliedEarlier">[]): string {
  const changing = members.filter(({ revision, appliedEarlier }) => !revision.noChanges || appliedEarlier.length > 0);
  const named = changing.length > 0 ? changing : members;
  const count =
    named.length < members.length ? `${named.length} of ${members.length} apps` : plural(named.length, "app");
  return `${count}: ${listed(
    named.map(({ app }) => appLabel(app)),
    3,
  )}`;
}
