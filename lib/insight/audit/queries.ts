import { and, desc, eq, gte, isNull, lte, or, type SQL, sql } from "drizzle-orm";
import { permitted } from "@/lib/access/acts/visible";
import { type AuditEntry, auditEntries as entries } from "@/lib/access/audit/tables";
import { tokens, users } from "@/lib/access/auth/tables";
import { can } from "@/lib/core/permissions/access";
import { asToken } from "@/lib/core/permissions/token-name";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { appsNamed, UNKNOWN_FILTER, unknownApp } from "@/lib/state/apps/named";
import { qualifiedLabels } from "@/lib/state/apps/namesakes";
import { ACTIONS, KINDS, kindOfAction } from "./actions";
import { type AuditFilter, endOf, requireInOrder } from "./filter";
import { loggedAppLabel, personPath } from "./sentence";

export type LoggedApp = { appId: string; appKey: string; appName: string; qualifiedLabel?: string };
export type LoggedActor = Pick<AuditEntry, "actorId" | "actorKind" | "actorName">;
export type Position = Pick<AuditEntry, "at" | "seq">;

const kindOf = sql`split_part(action, '.', 1)`;
export const newestFirst = [desc(entries.at), desc(entries.seq)];

/** The newest entry for each value of an indexed key. It hops through the index, which `distinct` would read whole. */
async function newestOfEach<Row extends Record<string, unknown>>(
  db: Queryable,
  key: SQL,
  columns: SQL,
): Promise<Row[]> {
  const first = (condition: SQL): SQL =>
    sql`(select ${key} as hop, ${columns} from audit_entries where ${key} ${condition} order by ${key} desc, at desc, seq desc limit 1)`;
  const { rows } = await db.execute(sql`
    with recursive found as (
      ${first(sql`is not null`)}
      union all
      select following.* from found, lateral ${first(sql`< found.hop`)} following
    ) select * from found`);
  return rows as Row[];
}

export async function loggedApps({ runtime, actor }: Context): Promise<LoggedApp[]> {
  const columns = sql`app_id as "appId", app_key as "appKey", app_name as "appName"`;
  const apps = await newestOfEach<LoggedApp>(runtime.db, sql`app_id`, columns);
  const visible = apps.filter(({ appKey, appName }) => can(actor, "view", { key: appKey, name: appName }));
  const labels = await qualifiedLabels(
    runtime.db,
    visible.map(({ appId }) => appId),
  );
  return visible.map((app) => ({ ...app, qualifiedLabel: labels.get(app.appId) }));
}

/** The log outlives a source, so it knows apps that the index does not. */
async function loggedAppsNamed(context: Context, text: string | undefined): Promise<LoggedApp[]> {
  const logged = await loggedApps(context);
  if (text === undefined) return logged;
  const ids = (await appsNamed(context, text)).map(({ id }) => id);
  const named = logged.filter(
    (app) => ids.includes(app.appId) || [app.appId, app.appKey, loggedAppLabel(app)].includes(text),
  );
  if (ids.length + named.length === 0) throw unknownApp(text);
  return named;
}

/** Everyone, whoever is asking: never show it without checking that. */
export function loggedActors(db: Queryable): Promise<LoggedActor[]> {
  const columns = sql`actor_id as "actorId", actor_kind as "actorKind", actor_name as "actorName"`;
  return newestOfEach<LoggedActor>(db, sql`actor_id`, columns);
}

export async function loggedKinds(db: Queryable): Promise<string[]> {
  return (await newestOfEach<{ kind: string }>(db, kindOf, sql`${kindOf} as kind`)).map(({ kind }) => kind).sort();
}

/** One value is compared with `=`, which lets its index give the order too. */
function oneOf(column: typeof entries.appId | typeof entries.actorId, ids: string[]): SQL {
  const [only, ...others] = ids;
  if (only === undefined) return sql`false`;
  return others.length === 0 ? eq(column, only) : among(column, ids);
}

async function visibleInApps(context: Context, app: string | undefined): Promise<SQL | undefined> {
  const { actor } = context;
  if (app === undefined && can(actor, "view")) return undefined;
  // Patterns alone would read the whole log for someone who sees little of it, and ids use an index.
  const ids = (await loggedAppsNamed(context, app)).map(({ appId }) => appId);
  const ofApps = and(oneOf(entries.appId, ids), permitted(actor, { key: entries.appKey, name: entries.appName }));
  return app === undefined ? or(ofApps, and(isNull(entries.appId), eq(entries.actorId, actor.id))) : ofApps;
}

/** A person's address means that person, whatever a token is called. */
async function byActor(db: Queryable, actor: string): Promise<SQL> {
  const named = (await loggedActors(db)).filter(
    ({ actorId, actorName }) => actorId === actor || actorName === actor || actorName === asToken(actor),
  );
  const isPerson = (await db.$count(users, eq(users.email, actor))) > 0;
  const ids = named.filter(({ actorKind }) => !isPerson || actorKind === "user").map(({ actorId }) => actorId);
  return oneOf(entries.actorId, ids);
}

/** The pattern repeats the condition of a partial index, which is otherwise not used. */
function aboutActor(id: string): SQL {
  return sql`${entries.subjectHref} = ${personPath(id)} and subject_href like '/audit/people/%'`;
}

/** Someone with access to only some apps knows only of the people and tokens in entries that they may read. */
async function requireKnownActor(context: Context, text: string, asActor: SQL): Promise<void> {
  const {
    actor,
    runtime: { db },
  } = context;
  if (text === actor.id || text === actor.name) return;
  const visible = await visibleInApps(context, undefined);
  for (const condition of [asActor, aboutActor(text)])
    if ((await entriesBefore(db, and(visible, condition), undefined, 1)).length > 0) return;
  if (can(actor, "view")) {
    if ((await db.$count(users, or(eq(users.id, text), eq(users.email, text)))) > 0) return;
    if ((await db.$count(tokens, or(eq(tokens.id, text), eq(tokens.name, text)))) > 0) return;
  }
  const message = `The audit log has no person or token ${text}. Give an id, an email address or a token's name.`;
  throw new ServiceError("not-found", message, UNKNOWN_FILTER);
}

async function ofKnownActor(context: Context, text: string): Promise<SQL> {
  const condition = await byActor(context.runtime.db, text);
  await requireKnownActor(context, text, condition);
  return condition;
}

async function aboutKnownActor(context: Context, id: string): Promise<SQL> {
  await requireKnownActor(context, id, eq(entries.actorId, id));
  return aboutActor(id);
}

/** The log may also hold what only an earlier release recorded. */
async function requireLogged(db: Queryable, condition: SQL, problem: string): Promise<void> {
  if ((await entriesBefore(db, condition, undefined, 1)).length === 0)
    throw new ServiceError("not-found", problem, UNKNOWN_FILTER);
}

async function ofKnownKind(db: Queryable, kind: string): Promise<SQL> {
  const condition = sql`${kindOf} = ${kind}`;
  if (!KINDS.includes(kind))
    await requireLogged(db, condition, `There is no such kind as ${kind}. The kinds are ${KINDS.join(", ")}.`);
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

/** The entries that match and that this actor may see. An unknown app, person, token, kind or action is a 404. */
export async function matching(context: Context, filter: AuditFilter): Promise<SQL | undefined> {
  const { actor, about, kind, action, outcome, from, to } = filter;
  requireInOrder(filter);
  const conditions = [await visibleInApps(context, filter.app)];
  if (actor) conditions.push(await ofKnownActor(context, actor));
  if (about) conditions.push(await aboutKnownActor(context, about));
  if (kind) conditions.push(await ofKnownKind(context.runtime.db, kind));
  if (action) conditions.push(await ofKnownAction(context.runtime.db, action));
  if (outcome) conditions.push(eq(entries.outcome, outcome));
  if (from) conditions.push(gte(entries.at, new Date(from)));
  if (to) conditions.push(lte(entries.at, endOf(to)));
  return and(...conditions);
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
