/** From what the database has of a change to what the report says of it. */
import { type Actor, recordedKind } from "@/lib/core/permissions/access";
import { pullRequestNumber } from "@/lib/core/repository/pull-request";
import { isExternal } from "@/lib/core/terraform/external-state";
import { type RuleSpan, ruleAt } from "@/lib/insight/access-history/rules";
import { parsedOr } from "@/lib/insight/access-history/spans";
import { statusOf } from "@/lib/review/check-results/summaries";
import { explanationJson } from "@/lib/review/explanations/json";
import { versionLabel } from "@/lib/state/apps/version-words";
import type { Change } from "./change";
import type { ChangeRow } from "./report-query";

type Part<Field extends keyof Change> = Pick<Change, Field>;

function iso(time: Date | string): string {
  return new Date(time).toISOString();
}

function whatOf(row: ChangeRow): Part<"removed" | "versionId" | "version" | "indexed" | "serial" | "counts"> {
  const { id, app, version, removed, removalDetails } = row;
  const unread = isExternal(app) ? "plan file only, state not read" : "expired version";
  const summary = version?.summary?.afterArchived ? null : version?.summary;
  return {
    removed: removed !== null,
    versionId: parsedOr<{ removedVersionId?: string }>(removalDetails, {}).removedVersionId ?? id,
    version: removed ? `removal of ${removed}` : version ? versionLabel(version) : unread,
    indexed: version !== null,
    serial: version?.serial ?? null,
    counts: summary ? { add: summary.add, change: summary.change, destroy: summary.destroy } : null,
  };
}

function pullRequestOf({ plan, pullRequestNumber: ofSet }: ChangeRow): string | null {
  const number = ofSet ?? pullRequestNumber(plan?.ref ?? "");
  return plan?.pullRequest ?? (number === null ? null : `#${number}`);
}

function approvalsOf({ rollback, confirmedAt, review, gated, approvals }: ChangeRow): Change["approvals"] {
  if (rollback?.confirmer) return [{ by: rollback.confirmer.actor.name, at: confirmedAt && iso(confirmedAt) }];
  return ((review ?? gated)?.approvers ?? []).map((by) => {
    const given = approvals?.find(({ emails }) => emails.includes(by));
    return { by, at: given ? iso(given.at) : null };
  });
}

function checksOf({ checks }: ChangeRow): Part<"checks" | "waivers"> {
  const waived = (checks ?? []).filter(({ waiverId }) => waiverId !== null);
  return {
    checks: (checks ?? []).map((check) => ({ name: check.name, status: statusOf(check) })),
    waivers: waived.map(({ name, waiver }) => ({ check: name, ...waiver, at: iso(waiver.at) })),
  };
}

function rollbackOf({ rollback }: ChangeRow): Change["rollback"] {
  if (!rollback) return null;
  const { id, to, restored, requester, createdAt } = rollback;
  return { id, to, restored, requestedBy: requester.actor.name, requestedAt: iso(createdAt) };
}

/** Statehouse saw who stored it, or whose apply through the gate it came from. Failing both, the lock's word is all there is. */
function writerOf(row: ChangeRow): Part<"writer" | "writerVerified" | "writerKind" | "reportedWriter"> {
  const { own, gated, rollback, version } = row;
  const stored = own && own.actorName !== gated?.actor.name ? { name: own.actorName, kind: row.ownWriterKind } : null;
  const known = rollback?.requester.actor ?? stored ?? gated?.actor;
  const reportedWriter = version?.writer?.who ?? null;
  return {
    writer: known?.name ?? reportedWriter,
    writerVerified: known !== undefined,
    writerKind: known ? recordedKind(known) : null,
    reportedWriter,
  };
}

export function changeOf(row: ChangeRow, rules: RuleSpan[], reader: Actor): Change {
  const { id, storedAt, outcome, app, plan, review, submitted, rollback, explanation } = row;
  const approvals = approvalsOf(row);
  // A rule is asked when an apply or rollback begins, which may be long before its state is stored.
  const askedAt = row.gated?.startedAt ?? rollback?.createdAt ?? storedAt;
  return {
    id,
    storedAt: iso(storedAt),
    app: app.key,
    appId: app.id,
    appName: app.name,
    appLabel: app.label,
    external: isExternal(app),
    ...whatOf(row),
    outcome,
    planId: row.planId,
    revision: row.revision,
    planTitle: plan?.title ?? review?.planTitle ?? null,
    planAuthor: row.author,
    pullRequest: pullRequestOf(row),
    commit: submitted?.commit ?? null,
    ciUrl: submitted?.ciUrl ?? null,
    approvers: approvals.map(({ by }) => by),
    approvals,
    rule: outcome === "before-statehouse" ? null : ruleAt(rules, app, askedAt),
    ...checksOf(row),
    rollback: rollbackOf(row),
    explanation: explanation && explanationJson(explanation, reader, app),
    aroundGate: review?.aroundGate ?? false,
    ...writerOf(row),
    reason: rollback?.reason ?? row.own?.reason ?? null,
  };
}
