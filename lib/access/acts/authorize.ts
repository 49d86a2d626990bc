import { type AuditEvent, type AuditedApp, recordAudit } from "@/lib/access/audit/record";
import { type Actor, can, explicitPermissions, type Permission, permissions } from "@/lib/core/permissions/access";
import { isServiceError, ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";

export interface Act {
  permission: Permission;
  /** The audit action that a refusal is filed under. */
  action: string;
  /** Completes "may not …", and may hold `{app}` and `{subject}`: "roll back {app}". */
  attempt: string;
  /** See `can`. */
  app?: AuditedApp | "any";
  subject?: AuditEvent["subject"];
}

function whyNot(actor: Actor, permission: Permission): string {
  if (permission === "review" && actor.kind !== "user") return "Only a person can give a verdict; a token cannot.";
  if (!actor.scopes.includes(permission)) {
    if (actor.kind === "token") return `This token lacks the ${permission} scope. Ask an admin for one that has it.`;
    if (explicitPermissions.includes(permission))
      return `This needs the ${permission} permission. Ask an admin for it.`;
  }
  return `This needs the ${permissions[permission]} role. Ask an admin for it.`;
}

/** A refusal's entry commits alone, since the act's transaction is undone or never begun. */
export async function recordRefusal(context: Context, act: Omit<Act, "permission">, reason: string): Promise<void> {
  await context.runtime.db.transaction((tx) =>
    recordAudit(tx, context, {
      action: act.action,
      outcome: "refused",
      phrase: `was refused when trying to ${act.attempt}`,
      app: act.app === "any" ? undefined : act.app,
      subject: act.subject,
      details: { reason },
    }),
  );
}

/** The frame of every act: checks the permission, does the work, and audits a 403 or 409 from either. */
export async function perform<T>(context: Context, act: Act, work: () => Promise<T>): Promise<T> {
  try {
    if (!can(context.actor, act.permission, act.app))
      throw new ServiceError("forbidden", whyNot(context.actor, act.permission));
    return await work();
  } catch (error) {
    if (isServiceError(error) && (error.kind === "forbidden" || error.kind === "conflict")) {
      await recordRefusal(context, act, error.message);
    }
    throw error;
  }
}

/** For reads, which leave an entry only when refused. */
export function authorize(context: Context, act: Act): Promise<void> {
  return perform(context, act, async () => {});
}

/** For lists across apps, whose rows `permitted` then filters. */
export function authorizeList(context: Context, what: string): Promise<void> {
  return authorize(context, { permission: "view", action: "view", attempt: `see ${what}`, app: "any" });
}
