/** A set's status line and comment on its pull request. Pure. */

import { groupBy } from "@/lib/core/lists/group-by";
import { commentCode, commentText } from "@/lib/core/report/comment-text";
import { countsInWords } from "@/lib/core/report/counts";
import { appLabel } from "@/lib/core/terraform/workspace";
import { listed, plural } from "@/lib/core/text/words";
import type { WantedState } from "@/lib/review/forges/clients/model";
import { changedOutputs } from "@/lib/review/plans/effect";
import { planPath } from "@/lib/review/plans/links";
import type { PlanResult } from "@/lib/review/plans/model";
import { outputsNamed } from "@/lib/review/plans/outdated";
import type { Lack } from "@/lib/review/plans/review-model";
import { checksSection } from "./comment-checks";
import { coverageOfPlans, type HighFinding } from "./high-findings";
import type { Member } from "./members";
import { type Obstacle, type ObstacleKind, outcomeOfAll } from "./model";
import { type SetStanding, shortCommit } from "./standing";
import { stillNeeded } from "./still-needed";
import type { ChangeSet } from "./store";
import { totalsOf } from "./totals";

const LISTED_APPS = 100;
const LISTED_WARNINGS = 5;
const FAILURES: ObstacleKind[] = [
  "set-closed",
  "failed-files",
  "failed",
  "changes-requested",
  "errored",
  "failed-check",
  "stale",
  "closed",
];

const APPLIED_WORDS: Record<PlanResult, string> = {
  "as-approved": "Applied",
  differs: "Applied, but the result differs",
  unverified: "Applied, not verified",
  "no-state": "Applied, but no state was stored",
};

const LACKING: Partial<Record<Lack, string>> = {
  errored: "Planning failed",
  "failed-check": "Check failed",
  "missing-check": "Check missing",
  threads: "Threads to resolve",
};

function failureOf({ obstacles }: SetStanding): Obstacle | undefined {
  return obstacles.find(({ kind }) => FAILURES.includes(kind));
}

export function stateOf(standing: SetStanding): WantedState {
  if (standing.green) return "success";
  return failureOf(standing) ? "failure" : "pending";
}

function changing(members: Member[]): Member[] {
  return members.filter(({ revision }) => !revision.noChanges);
}

function totalsLine(members: Member[]): string {
  const some = changing(members);
  if (some.length === 0) return members.length === 0 ? "No plans." : `No changes in ${plural(members.length, "app")}.`;
  return `${plural(new Set(some.map(({ app }) => app.id)).size, "app")}: ${countsInWords(totalsOf(some).counts, changedOutputs(some))}.`;
}

/** A result that is in doubt is never told as plainly applied. */
function appliedWords(members: Member[]): string {
  const { result } = outcomeOfAll(
    members.map(({ plan, revision }) => ({ noChanges: revision.noChanges, result: plan.result })),
  );
  return APPLIED_WORDS[result ?? "as-approved"];
}

function readyWord({ members }: ChangeSet): string {
  const some = changing(members);
  if (some.length === 0) return "Nothing to apply";
  const applied = appliedWords(members);
  if (some.every(({ standing }) => standing.status === "applied")) return applied;
  if (applied !== APPLIED_WORDS["as-approved"]) return `Partly ${applied.toLowerCase()}`;
  return members.some(({ standing }) => standing.approvers.length > 0) ? "Approved" : "No approval needed";
}

export function descriptionOf(found: ChangeSet, standing: SetStanding): string {
  return (failureOf(standing) ?? standing.obstacles[0])?.message ?? `${readyWord(found)}. ${totalsLine(found.members)}`;
}

function statusWords(member: Member): string {
  const { standing, current } = member;
  const { status, approvers, approvalsNeeded } = standing;
  if (status === "applied") return appliedWords([member]);
  if (!current) return "Earlier commit";
  if (status === "approved") return approvers.length > 0 ? "Approved" : "No approval needed";
  if (status === "open") {
    const counted = approvalsNeeded > 1 && approvers.length < approvalsNeeded;
    const approval = counted ? `${approvers.length} of ${approvalsNeeded} approvals` : "Needs approval";
    return LACKING[standing.lacks[0] ?? "approval"] ?? approval;
  }
  return {
    "changes-requested": "Changes requested",
    stale: "Stale",
    applying: "Applying",
    failed: "Apply failed",
    closed: "Closed",
  }[status];
}

function isWorthARow({ revision, standing }: Member): boolean {
  return !revision.noChanges || !["approved", "applied"].includes(standing.status);
}

function tableOf(members: Member[], publicUrl: string): string[] {
  const shown = members.filter(isWorthARow);
  if (shown.length === 0) return [];
  const rows = shown.slice(0, LISTED_APPS).map((member) => {
    const { add, change, destroy } = member.revision.counts;
    const link = `[${statusWords(member)}](${publicUrl}${planPath(member.plan.id)})`;
    return `| ${commentCode(appLabel(member.app))} | ${add} | ${change} | ${destroy} | ${link} |`;
  });
  const notes = [
    shown.length > rows.length && `${plural(shown.length - rows.length, "more app")} not listed.`,
    members.length > shown.length && `No changes in ${plural(members.length - shown.length, "other app")}.`,
  ].filter(Boolean);
  const head = ["| App, in order of apply | Add | Change | Destroy | Plan |", "| --- | --: | --: | --: | --- |"];
  return [[...head, ...rows].join("\n"), notes.join(" ")];
}

function bullets(lines: string[], total = lines.length): string {
  const more = total > lines.length ? [`and ${total - lines.length} more`] : [];
  return [...lines, ...more].map((line) => `- ${line}`).join("\n");
}

function warningsOf(members: Member[]): string {
  const threats = members.flatMap(({ app, threats }) => threats.map((threat) => ({ ...threat, reader: app })));
  const lines = Array.from(groupBy(threats, ({ upstream }) => upstream.app.id).values(), (group) => {
    const upstream = group[0] ? appLabel(group[0].upstream.app) : "";
    const outputs = outputsNamed([...new Set(group.flatMap((threat) => threat.outputs))].sort());
    const readers = listed(group.map(({ reader }) => appLabel(reader)));
    return commentText(`Applying ${upstream} changes ${outputs}, so ${readers} must then be planned again.`);
  });
  return lines.length === 0
    ? ""
    : `**One apply will not finish this**\n\n${bullets(lines.slice(0, LISTED_WARNINGS), lines.length)}`;
}

function strandedOf(members: Member[]): string {
  const lines = stillNeeded(
    members.map(({ plan, app, needsDestroyed }) => ({
      id: plan.id,
      label: appLabel(app),
      needsDestroyed: needsDestroyed.map((upstream) => upstream.plan.id),
    })),
  ).map(commentText);
  return lines.length === 0
    ? ""
    : `**Destroyed while still needed**\n\n${bullets(lines.slice(0, LISTED_WARNINGS), lines.length)}`;
}

function failuresOf(members: Member[], firstErrors: ReadonlyMap<string, string> | undefined): string {
  const lines = members.flatMap(({ plan, app }) => {
    const error = firstErrors?.get(plan.id);
    return error ? `${commentCode(appLabel(app))}: ${commentCode(error)}` : [];
  });
  return lines.length === 0
    ? ""
    : `**Why the apply failed**\n\n${bullets(lines.slice(0, LISTED_WARNINGS), lines.length)}`;
}

function headline(found: ChangeSet, standing: SetStanding): string {
  if (found.set.closedAt) return "Closed";
  if (standing.green) return readyWord(found);
  if (standing.status === "applied" && found.set.merged) return appliedWords(found.members);
  return found.set.merged ? "Merged, but not all applied" : "Not ready to merge";
}

/**
 * An app that is planned again after its apply has a new plan in the set, most often an empty one. What the pull request
 * did to it must still be told.
 */
export function withEarlierApplies({ set, members }: ChangeSet): ChangeSet {
  const told = members.flatMap((member) => {
    const earlier = member.appliedEarlier.map((detail) => ({ ...member, ...detail, threats: [], needsDestroyed: [] }));
    return earlier.length > 0 && !isWorthARow(member) ? earlier : [...earlier, member];
  });
  return { set, members: told };
}

interface Extras {
  findings: HighFinding[];
  /** By plan. */
  firstErrors?: ReadonlyMap<string, string>;
  publicUrl: string;
  url: string;
}

/** Everyone who can read the pull request reads this, so it names apps, addresses and rules. Only an error quotes values. */
export function commentOf(
  found: ChangeSet,
  standing: SetStanding,
  { findings, firstErrors, publicUrl, url }: Extras,
): string {
  const { set, members } = found;
  const { high } = totalsOf(members).findingCounts;
  const named = findings.map(
    ({ app, rule, address }) => `${commentCode(rule)} at ${commentCode(address)} in ${commentCode(appLabel(app))}`,
  );
  return [
    `### Statehouse: ${headline(found, standing)}`,
    `${totalsLine(members)}${set.commit ? ` For commit ${commentCode(shortCommit(set.commit))}.` : ""} [Review it in Statehouse](${url})`,
    bullets(standing.obstacles.map(({ message }) => commentText(message))),
    failuresOf(members, firstErrors),
    high > 0 && `**${plural(high, "high finding")}**\n\n${bullets(named, high)}`,
    coverageOfPlans(members),
    ...tableOf(members, publicUrl),
    checksSection(members),
    warningsOf(members),
    strandedOf(members),
  ]
    .filter(Boolean)
    .join("\n\n");
}
