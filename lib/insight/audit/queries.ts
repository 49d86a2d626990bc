import { and, desc, eq, gte, isNull, lte, or, type SQL, sql } from "drizzle-orm";
import { permitted } from "@/lib/access/acts/visible";
import { type AuditEntry, auditEntries as entries } from "@/lib/access/audit/tables";
import { can } from "@/lib/core/permissions/access";
import { appLabel } from "@/lib/core/terraform/workspace";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { appsNamed, UNKNOWN_FILTER, unknownApp } from "@/lib/state/apps/named";
import { ACTIONS, KINDS, kindOfAction } from "./actions";
import { aboutActor, findActor, oneOf } from "./actor-filter";
import { type AuditFilter, endsOf } from "./filter";
import { type Choice, loggedApps } from "./logged";
import { endOf } from "./period";
import { loggedAppLabel } from "./sentence";

export type Position = Pick<AuditEntry, "at" | "seq">;

export const newestFirst = [desc(entries.at), desc(entries.seq)];

/** A kind that cuts across the nouns: each way in which one person lets another's work through, or takes that back. */
export const APPROVAL = "approval";
const APPROVALS = ["plan.approve", "plan.withdraw", "plan.waive", "plan.unwaive", "rollback.confirm", "state.sign-off"];

function permittedEntries({ actor }: Context): SQL {
  return permitted(actor, { key: entries.appKey, name: entries.appName });
}

export async function visibleEntries(context: Context): Promise<SQL | undefined> {
  if (can(context.actor, "view")) return undefined;
  // Patterns alone would read the whole log for someone who sees little of it, and ids use an index.
  const ids = (await loggedApps(context)).map(({ appId }) => appId);
  const own = and(isNull(entries.appId), eq(entries.actorId, context.actor.id));
  return or(and(oneOf(entries.appId, ids), permittedEntries(context)), own);
}

async function findApps(context: Context, text: string): Promise<{ condition: SQL | undefined; choice: Choice }> {
  const indexed = (await appsNamed(context, text)).map((app) => ({ value: app.id, label: appLabel(app) }));
  const logged = indexed[0]?.value === text ? [] : await loggedApps(context);
  const former = logged
    .filter((app) => [app.appId, app.appKey, loggedAppLabel(app)].includes(text))
    .map((app) => ({ value: app.appId, label: loggedAppLabel(app) }));
  const found = [...indexed, ...former];
  const ids = [...new Set(found.map(({ value }) => value))];
  if (!found[0]) throw unknownApp(text);
  const choice = ids.length === 1 ? found[0] : { value: text, label: text, hint: "all of that name" };
  return { condition: and(oneOf(entries.appId, ids), permittedEntries(context)), choice };
}

/** The log may also hold what only an earlier release recorded. */
async function requireLogged(db: Queryable, condition: SQL, problem: string): Promise<void> {
  if ((await entriesBefore(db, condition, undefined, 1)).length === 0)
    throw new ServiceError("not-found", problem, UNKNOWN_FILTER);
}

async function ofKnownKind(db: Queryable, kind: string): Promise<SQL> {
  if (kind === APPROVAL) return among(entries.action, APPROVALS);
  const condition = sql`split_part(action, '.', 1) = ${kind}`;
  const kinds = [APPROVAL, ...KINDS];
  if (!kinds.includes(kind))
    await requireLogged(db, condition, `There is no such kind as ${kind}. The kinds are ${kinds.join(", ")}.`);
  return condition;
}

async function ofKnownAction(db: Queryable, action: string): Promise<SQL> {
  const condition = eq(entries.action, action);
  if (ACTIONS.includes(action)) return condition;
  const kin = ACTIONS.filter((known) => kindOfAction(known) === kindOfAction(action));
  const choices = kin.length > 0 ? `Those of its kind are ${kin.join(", ")}` : "Give one such as plan.approve";
  await requireLogged(db, condition, `There is no such action as ${action}. ${choices}.`);
  return condition;
}

/** Who and what a filter's ids stand for. */
export type Named = Partial<Record<"app" | "actor" | "about", Choice>>;

/** The entries that match and that this actor may see. An unknown app, person, token, kind or action is a 404. */
export async function resolveFilter(
  context: Context,
  filter: AuditFilter,
): Promise<{ condition: SQL | undefined; named: Named }> {
  const { db } = context.runtime;
  const { kind, action, outcome } = filter;
  const { from, to } = endsOf(filter);
  const app = filter.app === undefined ? undefined : await findApps(context, filter.app);
  const visible = app && !filter.actor && !filter.about ? undefined : await visibleEntries(context);
  const [actor, about] = await Promise.all(
    [filter.actor, filter.about].map((text) => (text ? findActor(context, text, visible) : undefined)),
  );
  const conditions = [app ? app.condition : visible, actor?.condition];
  if (filter.about) conditions.push(aboutActor(filter.about));
  if (kind) conditions.push(await ofKnownKind(db, kind));
  if (action) conditions.push(await ofKnownAction(db, action));
  if (outcome) conditions.push(eq(entries.outcome, outcome));
  if (from) conditions.push(gte(entries.at, new Date(from)));
  if (to) conditions.push(lte(entries.at, endOf(to)));
  return { condition: and(...conditions), named: { app: app?.choice, actor: actor?.choice, about: about?.choice } };
}

export function entriesBefore(
  db: Queryable,
  condition: SQL | undefined,
  before: Position | undefined,
  limit: number,
): Promise<AuditEntry[]> {
  const older = before && sql`(at, seq) < (${before.at.toISOString()}::timestamptz, ${before.seq}::bigint)`;
  return db
    .select()
    .from(entries)
    .where(and(condition, older))
    .orderBy(...newestFirst)
    .limit(limit);
}
