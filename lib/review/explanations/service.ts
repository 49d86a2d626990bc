/** Saying why a change went round review, and a second person's word that the reason is accepted. */
import { eq, sql } from "drizzle-orm";
import type * as z from "zod";
import { audited, nothingDone } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import type { AuditEvent } from "@/lib/access/audit/record";
import type { EntryTexts } from "@/lib/access/audit/tables";
import { tokens, users } from "@/lib/access/auth/tables";
import type { Actor } from "@/lib/core/permissions/access";
import type { Typed } from "@/lib/core/secrets/typed";
import { storable } from "@/lib/platform/db/columns";
import type { Queryable, Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { getApp } from "@/lib/state/apps/service";
import { type App, apps } from "@/lib/state/apps/tables";
import { storeTyped } from "@/lib/state/masking/typed-text";
import { type Explanation, explanationJson, type newExplanation } from "./json";
import { type ExplanationRow, explanations } from "./tables";
import { getUnreviewed, lockNames, type UnreviewedChange } from "./unreviewed";

async function findExplanation(db: Queryable, changeId: string): Promise<ExplanationRow | undefined> {
  const [row] = await db.select().from(explanations).where(eq(explanations.changeId, changeId));
  return row;
}

/** The app's row stands in for one that may not exist yet. A scrub of typed text holds it too. */
async function lockExplanation(tx: Transaction, app: App, changeId: string): Promise<ExplanationRow | undefined> {
  await tx.select({ id: apps.id }).from(apps).where(eq(apps.id, app.id)).for("update");
  return findExplanation(tx, changeId);
}

function changedSince(): ServiceError {
  const message = "The explanation has changed since you read it. Reload the page and read it again.";
  return new ServiceError("conflict", message, "explanation-changed");
}

/** Each entry keeps the text that it is about, since the row holds only the latest. */
function aboutText({ changeId, revision, reason, ticket }: ExplanationRow): Pick<AuditEvent, "details" | "texts"> {
  const texts = { details: { reason, ...(ticket && { ticket }) } } as Typed<EntryTexts>;
  return { details: { changeId, revision }, texts };
}

/** Whoever made a token could otherwise explain with it, and then sign off in person. */
async function authorsBehind(tx: Transaction, actor: Actor): Promise<string[]> {
  const [token] = await tx.select({ ownerId: tokens.ownerId }).from(tokens).where(eq(tokens.id, actor.id));
  return token?.ownerId ? [actor.id, token.ownerId] : [actor.id];
}

export async function getExplanation(context: Context, appId: string, changeId: string): Promise<Explanation | null> {
  const { db } = context.runtime;
  const app = await getApp(context, appId);
  await getUnreviewed(db, app, changeId);
  const row = await findExplanation(db, changeId);
  return row ? explanationJson(row, context.actor, app) : null;
}

/** Another text replaces the one before, and voids its sign-off. */
export async function explainChange(
  context: Context,
  appId: string,
  changeId: string,
  given: z.infer<typeof newExplanation>,
): Promise<Explanation> {
  const { runtime, actor } = context;
  const app = await getApp(context, appId);
  const act = { app, action: "state.explain", attempt: "explain an unreviewed change to {app}" };
  const row = await perform(context, { ...act, permission: "comment" }, async () => {
    const { subject } = await getUnreviewed(runtime.db, app, changeId);
    const typed = { reason: storable(given.reason), ticket: given.ticket ?? "" };
    return storeTyped(runtime, app.id, typed, async (tx, masked) => {
      const text = { reason: masked.reason, ticket: masked.ticket || null } as Pick<
        ExplanationRow,
        "reason" | "ticket"
      >;
      const before = await lockExplanation(tx, app, changeId);
      if (before?.reason === text.reason && before.ticket === text.ticket) return nothingDone(before);
      if (given.revision !== undefined && given.revision !== (before?.revision ?? 0)) throw changedSince();
      const values = {
        ...text,
        changeId,
        appId: app.id,
        revision: (before?.revision ?? 0) + 1,
        explainedBy: actor.kind === "token" && !actor.personalToken ? actor.displayName : actor.name,
        explainedAt: sql`clock_timestamp()`,
        authors: [...new Set([...(before?.authors ?? []), ...(await authorsBehind(tx, actor))])],
        signedOffBy: null,
        signedOffAt: null,
      };
      const [saved] = (await tx
        .insert(explanations)
        .values(values)
        .onConflictDoUpdate({ target: explanations.changeId, set: values })
        .returning()) as [ExplanationRow];
      const voided = before?.signedOffBy ? ", which voids its sign-off" : "";
      const phrase = before ? `changed the explanation of {subject} in {app}${voided}` : "explained {subject} in {app}";
      return audited(tx, context, { ...act, ...aboutText(saved), subject, phrase }, saved);
    });
  });
  return explanationJson(row, actor, app);
}

async function whyNotSecondPerson(
  tx: Transaction,
  actor: Actor,
  { authors }: ExplanationRow,
  { writerIds, reportedWriter }: UnreviewedChange,
): Promise<string | undefined> {
  if (authors.includes(actor.id))
    return "You wrote this explanation, an earlier text of it, or made the token that did";
  if (writerIds.includes(actor.id)) return "You made this change";
  const [user] = await tx.select().from(users).where(eq(users.id, actor.id));
  if (user && reportedWriter && lockNames(reportedWriter, user)) return "The lock on this write had your user name";
  return undefined;
}

/** It is bound to `revision`, the text that was read. */
export async function signOffChange(
  context: Context,
  appId: string,
  changeId: string,
  revision: number,
): Promise<Explanation> {
  const { runtime, actor } = context;
  const app = await getApp(context, appId);
  const act = { app, action: "state.sign-off", attempt: "sign off the explanation of an unreviewed change to {app}" };
  const row = await perform(context, { ...act, permission: "review" }, () =>
    runtime.db.transaction(async (tx) => {
      const change = await getUnreviewed(tx, app, changeId);
      const before = await lockExplanation(tx, app, changeId);
      if (!before) throw new ServiceError("conflict", "Nobody has explained this change yet.", "unexplained");
      const why = await whyNotSecondPerson(tx, actor, before, change);
      if (why) throw new ServiceError("forbidden", `${why}, so someone else must sign it off.`, "author");
      if (before.revision !== revision) throw changedSince();
      if (before.signedOffBy === actor.name) return nothingDone(before);
      if (before.signedOffBy)
        throw new ServiceError("conflict", `${before.signedOffBy} has signed this off already.`, "signed-off");
      const [saved] = (await tx
        .update(explanations)
        .set({ signedOffBy: actor.name, signedOffAt: sql`clock_timestamp()` })
        .where(eq(explanations.changeId, changeId))
        .returning()) as [ExplanationRow];
      const phrase = "signed off the explanation of {subject} in {app}";
      return audited(tx, context, { ...act, ...aboutText(saved), subject: change.subject, phrase }, saved);
    }),
  );
  return explanationJson(row, actor, app);
}
