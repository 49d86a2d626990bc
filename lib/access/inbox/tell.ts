/** Writes people's notifications. Each function runs in the act's own transaction. */
import { and, eq, inArray, isNull, type SQL, sql } from "drizzle-orm";
import type { Person } from "@/lib/access/auth/people";
import { queueMails } from "@/lib/access/mail/queue";
import { groupBy } from "@/lib/core/lists/group-by";
import { inBatches } from "@/lib/core/lists/in-batches";
import { type AppName, can } from "@/lib/core/permissions/access";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { randomId } from "@/lib/platform/runtime/ids";
import type { Settings } from "@/lib/platform/settings/settings";
import type { Asked, NotificationKind } from "./kinds";
import { mailPreferences, type NotificationRow, notifications } from "./tables";

const ROWS_PER_INSERT = 1000;

export interface Topic {
  plan: { id: string };
  app: AppName;
}

/** Why one person is told, and of which plans. */
export interface Reason {
  person: Person;
  kind: NotificationKind;
  topics: readonly Topic[];
}

/** News of an app is about no plan. */
type AnyReason = Omit<Reason, "topics"> & { topics: readonly (Partial<Topic> & Pick<Topic, "app">)[] };

export type Occasion = Partial<
  Pick<NotificationRow, "changeSetId" | "commentId" | "reviewIds" | "verdict" | "asked" | "appId" | "news">
> & {
  /** Whoever acted, and is therefore not told. */
  by?: { id: string; displayName: string };
};

export function planIdsOf(topics: readonly Topic[]): SQL {
  return sql`${sql.param(topics.map(({ plan }) => plan.id))}::text[]`;
}

/** One notification for each person, under the first of their reasons. It is mailed if they want any of them by mail. */
export async function tell(
  tx: Transaction,
  settings: Settings,
  { by, ...occasion }: Occasion,
  all: AnyReason[],
): Promise<void> {
  const reasons = all
    .map((reason) => ({ ...reason, topics: reason.topics.filter(({ app }) => can(reason.person, "view", app)) }))
    .filter(({ person, topics }) => person.id !== by?.id && topics.length > 0);
  const byPerson = groupBy(reasons, ({ person }) => person.id);
  if (byPerson.size === 0) return;
  const rows = Array.from(byPerson, ([userId, own]) => {
    const { kind, topics } = own[0] as AnyReason;
    const planIds = topics.flatMap(({ plan }) => plan?.id ?? []);
    return { ...occasion, id: randomId(), userId, kind, planIds, actor: by?.displayName };
  });
  for (const batch of inBatches(rows, ROWS_PER_INSERT)) await tx.insert(notifications).values(batch);
  const chosen = await tx
    .select()
    .from(mailPreferences)
    .where(among(mailPreferences.userId, [...byPerson.keys()]));
  const muted = new Map(chosen.map(({ userId, muted }) => [userId, muted]));
  const wanted = rows.filter(({ userId }) =>
    byPerson.get(userId)?.some(({ kind }) => !muted.get(userId)?.includes(kind)),
  );
  await queueMails(
    tx,
    settings,
    wanted.map(({ id, userId }) => ({ userId, purpose: "notification", notificationId: id })),
  );
}

/** Tidying is a courtesy, so it passes over a row that another act holds rather than risk a deadlock. */
export function unreadWhere(tx: Transaction, ...conditions: SQL[]): SQL {
  const free = tx
    .select({ id: notifications.id })
    .from(notifications)
    .where(and(isNull(notifications.readAt), ...conditions))
    .for("update", { skipLocked: true });
  return inArray(notifications.id, free);
}

/** Before the same is said again, so that ten pushes leave one notification. */
export async function dropUnread(tx: Transaction, reasons: readonly Reason[], topics: readonly Topic[]): Promise<void> {
  if (reasons.length === 0) return;
  const theirs = among(
    notifications.userId,
    reasons.map(({ person }) => person.id),
  );
  const kinds = inArray(notifications.kind, ["needed", "owned"]);
  const onlyOfThese = sql`${notifications.planIds} <@ ${planIdsOf(topics)}`;
  await tx.delete(notifications).where(unreadWhere(tx, theirs, kinds, onlyOfThese));
}

/** A notification that is left with no plan is neither shown nor mailed. */
export async function retractRequest(tx: Transaction, asked: Asked, topics: readonly Topic[]): Promise<void> {
  const ids = planIdsOf(topics);
  await tx
    .update(notifications)
    .set({ planIds: sql`array(select unnest(${notifications.planIds}) except select unnest(${ids}))` })
    .where(unreadWhere(tx, eq(notifications.asked, asked), sql`${notifications.planIds} && ${ids}`));
}
