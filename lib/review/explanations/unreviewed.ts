/** The changes that can be explained, and who is known to have made them. */
import { and, eq, sql } from "drizzle-orm";
import { auditEntries } from "@/lib/access/audit/tables";
import type { User } from "@/lib/access/auth/tables";
import { storable } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import { outcomeLabels } from "@/lib/review/attribution/outcomes";
import { versionReviews } from "@/lib/review/attribution/tables";
import { historyPath, serialOf } from "@/lib/review/attribution/words";
import { diffPath } from "@/lib/state/apps/links";
import { type App, ownWrites, versions } from "@/lib/state/apps/tables";
import { removalId } from "./tables";

/** How far a write's time in the bucket may lie from Statehouse's own note of it. */
export const SAME_WRITE_SECONDS = 900;

/** Spelled out, so that the partial index is used. */
export const isRemoval = sql`${auditEntries.action} = 'state.remove'`;

export interface UnreviewedChange {
  /** For the audit log. */
  subject: { label: string; href: string };
  /** The people and tokens that Statehouse saw make it. */
  writerIds: string[];
  /** Whom the state's lock named. */
  reportedWriter?: string;
}

async function findWrite(db: Queryable, app: App, versionId: string): Promise<UnreviewedChange | undefined> {
  const near = (at: unknown): unknown =>
    sql`abs(extract(epoch from ${at} - ${versionReviews.storedAt})) < ${SAME_WRITE_SECONDS}`;
  const writerIds = sql<string[]>`array(
    select ${ownWrites.actorId} from ${ownWrites}
    where ${ownWrites.appId} = ${app.id} and ${ownWrites.contentDigest} = ${versions.contentDigest} and ${near(ownWrites.at)}
    union
    select actor_id from audit_entries
    where ${versions.status} = 'deleted' and action = 'backend.delete' and outcome = 'ok' and app_id = ${app.id}
      and ${near(auditEntries.at)})`;
  const [found] = await db
    .select({ outcome: versionReviews.outcome, version: versions, writerIds })
    .from(versionReviews)
    .leftJoin(versions, eq(versions.id, versionReviews.versionId))
    .where(and(eq(versionReviews.versionId, versionId), eq(versionReviews.appId, app.id)));
  if (!found) return undefined;
  const { outcome, version } = found;
  if (outcome !== "unreviewed") {
    const message = `Only an unreviewed change takes an explanation. This one is “${outcomeLabels[outcome]}”.`;
    throw new ServiceError("conflict", message, "not-unreviewed");
  }
  const gone = version ? "the deletion of the state" : "the write of an expired version";
  const subject =
    version && version.status !== "deleted"
      ? { label: `the write of ${serialOf(version)}`, href: diffPath(app.id, version.id) }
      : { label: gone, href: historyPath(app) };
  return { subject, writerIds: found.writerIds, reportedWriter: version?.writer?.who };
}

async function findRemoval(db: Queryable, app: App, changeId: string): Promise<UnreviewedChange | undefined> {
  const [found] = await db
    .select({ what: auditEntries.subjectLabel })
    .from(auditEntries)
    .where(and(isRemoval, eq(auditEntries.appId, app.id), eq(removalId(auditEntries.seq), changeId)));
  return found && { subject: { label: `the removal of ${found.what}`, href: historyPath(app) }, writerIds: [] };
}

export async function getUnreviewed(db: Queryable, app: App, changeId: string): Promise<UnreviewedChange> {
  const id = storable(changeId);
  const change = (await findWrite(db, app, id)) ?? (await findRemoval(db, app, id));
  if (change) return change;
  const message = "This app has no such change, or sync has yet to reach it. GET /api/v1/audit/report gives their ids.";
  throw new ServiceError("not-found", message);
}

/** Terraform names a lock's holder `user@host`, so the part before the `@` is all that can be compared. */
export function lockNames(who: string, { email, aliases }: Pick<User, "email" | "aliases">): boolean {
  const login = (name: string): string =>
    name
      .toLowerCase()
      .replace(/(?<=.)@[^@]*$/, "")
      .replace(/^.*[/\\]|^@/, "");
  return [email, ...aliases].some((handle) => login(handle) === login(who));
}
