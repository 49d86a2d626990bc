/** The apps, people and tokens that the log knows of. It outlives a source, so it knows apps that the index does not. */
import { type SQL, sql } from "drizzle-orm";
import { permitted } from "@/lib/access/acts/visible";
import type { AuditEntry } from "@/lib/access/audit/tables";
import type { Token } from "@/lib/access/auth/tables";
import { adminTokenActor } from "@/lib/core/permissions/access";
import type { Queryable } from "@/lib/platform/db/database";
import type { Context } from "@/lib/platform/runtime/context";
import { labelOfApp } from "@/lib/state/apps/namesakes";
import { markedActorLabel } from "./sentence";

export type LoggedApp = { appId: string; appKey: string; appName: string; qualifiedLabel?: string };
export type LoggedActor = Pick<AuditEntry, "actorId" | "actorKind" | "actorName">;

export interface Choice {
  value: string;
  label: string;
  /** Tells two of one name apart. */
  hint?: string;
}

/** `found` is the newest entry for each value of an indexed key. It hops through the index, which `distinct` would read whole. */
function newestOfEach(key: SQL, columns: SQL): SQL {
  const first = (condition: SQL): SQL =>
    sql`(select ${key} as hop, ${columns} from audit_entries where ${key} ${condition} order by ${key} desc, at desc, seq desc limit 1)`;
  return sql`with recursive found as (
    ${first(sql`is not null`)}
    union all
    select following.* from found, lateral ${first(sql`< found.hop`)} following)`;
}

/** Those that the reader may see. */
export async function loggedApps({ runtime, actor }: Context): Promise<LoggedApp[]> {
  const { rows } = await runtime.db.execute<LoggedApp>(sql`
    ${newestOfEach(sql`app_id`, sql`app_key, app_name`)}
    select hop as "appId", app_key as "appKey", app_name as "appName",
      (select ${labelOfApp} from apps where id = hop and qualifier is not null) as "qualifiedLabel"
    from found where ${permitted(actor, { key: sql`app_key`, name: sql`app_name` })}`);
  return rows;
}

/** Everyone, whoever is asking: never show it without checking that. */
export async function loggedActors(db: Queryable): Promise<LoggedActor[]> {
  const columns = sql`actor_id as "actorId", actor_kind as "actorKind", actor_name as "actorName"`;
  return (await db.execute<LoggedActor>(sql`${newestOfEach(sql`actor_id`, columns)} select * from found`)).rows;
}

/** Enough of a token's id to tell two of one name apart. */
export function shortId(id: string): string {
  return id.slice(0, 6);
}

export function tokenIdOf({ actorKind, actorId }: LoggedActor): string | undefined {
  return actorKind === "token" && actorId !== adminTokenActor.id ? shortId(actorId) : undefined;
}

export function choiceOfActor(actor: LoggedActor): Choice {
  const id = tokenIdOf(actor);
  return { value: actor.actorId, label: markedActorLabel(actor), hint: id && `id ${id}` };
}

export function choiceOfPersonalToken({ id, name }: Pick<Token, "id" | "name">, owner: string | null): Choice {
  return { value: id, label: `${name} (personal token of ${owner})`, hint: `id ${shortId(id)}` };
}
