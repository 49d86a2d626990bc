/** An app's health, from what has been read of it. Pure. */
import { plural } from "@/lib/core/text/words";
import { driftPath } from "@/lib/review/drift/links";
import { planPath } from "@/lib/review/plans/links";
import { appPath, diffPath } from "@/lib/state/apps/links";
import type { AppDetail } from "@/lib/state/apps/service";
import { type AppStatus, appStatus } from "@/lib/state/apps/status";
import { operationName } from "@/lib/state/apps/version-words";
import type { Concern, DoubtKind, Health, TroubleKind } from "./model";
import type { Signals } from "./signals";
import { MOST_UNREVIEWED, type Unreviewed } from "./unreviewed";

/** An app, and what its head says of it. */
export interface Judged {
  id: string;
  sourceId: string;
  status: AppStatus;
  resources: number | null;
  /** Why its head cannot be read. */
  problem: string | null;
  changedAt: Date | null;
}

export function judgedOf({ app, head }: Pick<AppDetail, "app" | "head">): Judged {
  const { resources = null, problem = null, storedAt: changedAt = null } = head ?? {};
  return { id: app.id, sourceId: app.sourceId, status: appStatus(app, head), resources, problem, changedAt };
}

function concern<Kind>(kind: Kind, detail: string, href: string, since: Date | string | null = null): Concern<Kind> {
  return { kind, detail, href, since: since === null ? null : new Date(since) };
}

function unreviewedInWords(write: Unreviewed): string {
  const { count, outcome, author, writer } = write;
  const by = author ? `, written by ${author}` : writer?.who ? `, written while ${writer.who} held the lock` : "";
  const version = `${write.serial === null ? "a version" : `serial ${write.serial}`}${by}`;
  const what =
    write.status === "deleted"
      ? "The state was deleted with no approved plan."
      : `${outcome === "differs" ? "The approved plan does not match" : "No approved plan accounts for"} ${version}.`;
  if (count === 1) return what;
  return `${what} It is one of ${count}${count === MOST_UNREVIEWED ? " or more" : ""} such writes.`;
}

function unreviewedOf({ id }: Judged, { unreviewed, removedAt }: Signals): Concern<TroubleKind> | undefined {
  if (unreviewed)
    return concern("unreviewed", unreviewedInWords(unreviewed), diffPath(id, unreviewed.versionId), unreviewed.at);
  const detail = "Its newest version was removed from the bucket, which made an older one current.";
  return removedAt ? concern("unreviewed", detail, `${appPath(id)}/history`, removedAt) : undefined;
}

function deletedOf(app: Judged, { deletion }: Signals): Concern<TroubleKind> | undefined {
  if (!deletion || deletion.meant) return undefined;
  const how = app.status === "empty" ? "overwritten with an empty file" : "deleted";
  const detail = `The state was ${how}, so Terraform no longer knows of ${plural(deletion.resources, "resource")}.`;
  return concern("deleted", detail, appPath(app.id), app.changedAt);
}

function lockedOf({ lock }: Signals): Concern<TroubleKind> | undefined {
  if (!lock) return undefined;
  const { who, operation } = lock.holder;
  const detail = `By ${who || "an unknown client"}${operation ? ` for ${operationName(operation)}` : ""}.`;
  return concern("locked", detail, "/locks", lock.since);
}

function failedOf({ failure }: Signals): Concern<TroubleKind> | undefined {
  if (!failure) return undefined;
  return concern("failed", failure.error ?? "The job gave no reason.", `${planPath(failure.planId)}#apply`, failure.at);
}

function unreadableOf(app: Judged): Concern<TroubleKind> | undefined {
  if (!["unreadable", "encrypted", "archived"].includes(app.status)) return undefined;
  return concern("unreadable", app.problem ?? `Its newest version is ${app.status}.`, appPath(app.id), app.changedAt);
}

function driftedOf({ id }: Judged, { drift }: Signals): Concern<TroubleKind> | undefined {
  if (!drift?.drifted) return undefined;
  const finding = drift.severity ? `, with a ${drift.severity} finding` : "";
  const detail = `${plural(drift.outside, "resource")} changed outside Terraform${finding}.`;
  return concern("drifted", detail, driftPath(id), drift.since);
}

function doubtsOf(
  { id, status }: Judged,
  { drift, unread, refusedAt }: Signals,
  sourceFails: boolean,
): Concern<DoubtKind>[] {
  const unreadWords = unread?.problem ?? "Statehouse has not finished reading its newest version.";
  const externalWords = "Statehouse cannot read its state, so it knows only of its plans, applies and drift checks.";
  return [
    sourceFails && concern("source" as const, "Its source cannot be listed, so it may have changed.", appPath(id)),
    refusedAt &&
      concern(
        "refused" as const,
        "A write was refused, so its state may lack what an apply made.",
        "/refused-writes",
        refusedAt,
      ),
    (unread || status === "pending") && concern("reading" as const, unreadWords, `${appPath(id)}/history`),
    drift?.overdue &&
      concern("overdue" as const, "Its drift checks have stopped coming.", driftPath(id), drift.checkedAt),
    drift?.incomplete &&
      !drift.overdue &&
      concern("check-failed" as const, "Its latest drift check failed or covered only a part.", driftPath(id)),
    status === "external" && concern("external" as const, externalWords, `${appPath(id)}/plans`),
    status === "new" && concern("new" as const, "It has no state yet.", `${appPath(id)}/plans`),
  ].filter((doubt) => typeof doubt === "object" && doubt !== null);
}

/** `failing` are the ids of the sources that could not be listed when they were last tried. */
export function healthOf(app: Judged, signals: Signals, failing: readonly string[]): Health {
  const stateless = app.status === "deleted" || app.status === "empty";
  // What went wrong with a state that is gone needs nobody, unless an apply has failed since.
  const failedSince = signals.failure && new Date(signals.failure.at) > (app.changedAt ?? new Date(0));
  const troubles = [
    deletedOf(app, signals),
    !stateless || failedSince ? failedOf(signals) : undefined,
    unreadableOf(app),
    ...(stateless ? [] : [unreviewedOf(app, signals), driftedOf(app, signals)]),
    lockedOf(signals),
  ].filter((trouble) => trouble !== undefined);
  const retired = stateless || (app.status === "ok" && app.resources === 0);
  // Until its history is read, nobody knows what a deleted state held.
  const doubts = doubtsOf(
    app,
    retired ? { unread: signals.unread, refusedAt: signals.refusedAt } : signals,
    !retired && failing.includes(app.sourceId),
  );
  const status = troubles[0]?.kind ?? (doubts.length > 0 ? "unknown" : retired ? "retired" : "fine");
  return { status, troubles, doubts };
}
