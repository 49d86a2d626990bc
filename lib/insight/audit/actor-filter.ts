/** From what someone typed to the entries of a person or token. */
import { and, desc, eq, or, type SQL, sql } from "drizzle-orm";
import { type AuditEntry, auditEntries as entries } from "@/lib/access/audit/tables";
import { type Token, tokens, users } from "@/lib/access/auth/tables";
import { can } from "@/lib/core/permissions/access";
import { asToken } from "@/lib/core/permissions/token-name";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { query, read } from "@/lib/platform/db/reads";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { UNKNOWN_FILTER } from "@/lib/state/apps/named";
import { type Choice, choiceOfActor, choiceOfPersonalToken, type LoggedActor, loggedActors } from "./logged";
import { personPath } from "./sentence";

export interface FoundActor {
  /** Their own entries. */
  condition: SQL;
  choice: Choice;
}

/** One value is compared with `=`, which lets its index give the order too. */
export function oneOf(column: typeof entries.appId | typeof entries.actorId, ids: string[]): SQL {
  const [only, ...others] = ids;
  if (only === undefined) return sql`false`;
  return others.length === 0 ? eq(column, only) : among(column, ids);
}

/** The pattern repeats the condition of a partial index, which is otherwise not used. */
export function aboutActor(id: string): SQL {
  return sql`${entries.subjectHref} = ${personPath(id)} and subject_href like '/audit/people/%'`;
}

/** What it does is recorded as its owner's. An earlier release noted only its name. */
function withPersonalToken({ id, name, ownerId }: Pick<Token, "id" | "name" | "ownerId">): SQL {
  const holds = (text: string): SQL => sql`strpos(${entries.details}, ${text}) > 0`;
  const byName = sql`${holds(`"personal token":${JSON.stringify(name)}`)} and not ${holds('"personalTokenId":')}`;
  return sql`(${entries.actorId} = ${ownerId} and (${holds(`"personalTokenId":"${id}"`)} or ${byName}))`;
}

function readNewest(
  db: Queryable,
  where: SQL | undefined,
): Promise<(LoggedActor & Pick<AuditEntry, "subjectLabel">)[]> {
  const { actorId, actorKind, actorName, subjectLabel, at, seq } = entries;
  const select = query.select({ actorId, actorKind, actorName, subjectLabel }).from(entries).where(where);
  return read(db, select.orderBy(desc(at), desc(seq)).limit(1));
}

/**
 * `text` is an id or a name. A person's address means that person, whatever a token is called. Someone with access to
 * only some apps knows only of the people and tokens in the `visible` entries.
 */
export async function findActor(context: Context, text: string, visible: SQL | undefined): Promise<FoundActor> {
  const { actor, runtime } = context;
  const { db } = runtime;
  const { id, name, personal, ownerId } = tokens;
  const [[own], [about], [person], held] = await Promise.all([
    readNewest(db, and(visible, eq(entries.actorId, text))),
    readNewest(db, and(visible, aboutActor(text))),
    read(
      db,
      query
        .select({ id: users.id, email: users.email })
        .from(users)
        .where(or(eq(users.id, text), eq(users.email, text))),
    ),
    read(
      db,
      query
        .select({ id, name, personal, ownerId, owner: users.email })
        .from(tokens)
        .leftJoin(users, eq(users.id, ownerId))
        .where(or(eq(id, text), eq(name, text))),
    ),
  ]);
  if (own) return { condition: eq(entries.actorId, text), choice: choiceOfActor(own) };

  const token = held.find((candidate) => candidate.id === text);
  const named = person || token ? [] : await loggedActors(db);
  const namesakes = named.filter(({ actorName }) => actorName === text || actorName === asToken(text));
  const ids = person ? [person.id] : namesakes.map(({ actorId }) => actorId);
  const personally = person ? [] : held.filter((candidate) => candidate.personal).map(withPersonalToken);
  const condition = or(oneOf(entries.actorId, ids), ...personally) as SQL;

  const isKnown =
    about ||
    person?.id === actor.id ||
    [actor.id, actor.name].includes(text) ||
    (can(actor, "view") && (person || held.length > 0));
  if (!isKnown && (await readNewest(db, and(visible, condition))).length === 0) {
    const message = `The audit log has no person or token ${text}. Give an id, an email address or a token's name.`;
    throw new ServiceError("not-found", message, UNKNOWN_FILTER);
  }
  if (token?.personal) return { condition, choice: choiceOfPersonalToken(token, token.owner) };
  if (token) return { condition, choice: choiceOfActor({ actorId: text, actorKind: "token", actorName: token.name }) };
  const label = person?.email ?? (text === actor.id ? actor.name : (about?.subjectLabel ?? text));
  const hint = can(actor, "view") && ids.length + personally.length > 1 ? "all of that name" : undefined;
  return { condition, choice: { value: text, label, hint } };
}
