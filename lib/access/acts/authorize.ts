import { type AuditEvent, type AuditedApp, recordAudit } from "@/lib/access/audit/record";
import {
  type Actor,
  atLeast,
  can,
  explicitPermissions,
  type Permission,
  permissions,
} from "@/lib/core/permissions/access";
import { listed } from "@/lib/core/text/words";
import { isServiceError, ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { Audited } from "./audited";

export interface Act {
  permission: Permission;
  /** The audit action that a refusal is filed under. */
  action: string;
  /** Completes "may not …", and may hold `{app}` and `{subject}`: "roll back {app}". */
  attempt: string;
  /** See `can`. */
  app?: AuditedApp | "any";
  subject?: AuditEvent["subject"];
  /** The work writes a fuller entry for a 403 or 409 of its own. */
  auditsOwnRefusals?: true;
}

function whyNotHere(actor: Actor, { permission, app }: Act): string {
  const patterns = actor.grants.flatMap(({ role, pattern }) => (atLeast(role, permissions[permission]) ? pattern : []));
  const only = `only for ${listed(patterns, 5)}, and ${app ? "not for this app" : "this needs every app"}`;
  if (actor.job) return `This repository's jobs may do that ${only}. An admin sets that under Settings → CI.`;
  if (actor.kind === "token" && !actor.personalToken)
    return `This token may do that ${only}. Use another, or ask an admin to add the app under Settings → Access.`;
  return `You may do that ${only}. Ask an admin for access.`;
}

function whyNot(actor: Actor, permission: Permission): string {
  if (permission === "review" && actor.kind !== "user") return "Only a person can give a verdict; a token cannot.";
  if (actor.job?.appliesOnlyFrom && permission === "plan:apply")
    return `This repository's jobs may apply only from ${actor.job.appliesOnlyFrom}, in a run for a push, a schedule or a manual start.`;
  if (actor.job)
    return `This repository is not trusted with ${permission} here. An admin sets that under Settings → CI.`;
  if (actor.personalToken && !actor.scopes.includes(permission))
    return `This personal token lacks the ${permission} scope, or its owner lacks that right. See your account page.`;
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

/** Checks the permission, and audits only a refusal. It is for reads: an act goes through `perform`. */
export async function authorize(context: Context, act: Act): Promise<void> {
  if (can(context.actor, act.permission, act.app)) return;
  const mayElsewhere = can(context.actor, act.permission, "any");
  // The log's readers may not see the apps that the caller's patterns name.
  const reason = mayElsewhere ? "They may do that only for certain apps." : whyNot(context.actor, act.permission);
  await recordRefusal(context, act, reason);
  throw new ServiceError("forbidden", mayElsewhere ? whyNotHere(context.actor, act) : reason, undefined, reason);
}

/** The frame of every act. The work must end in its audit entry, and a 403 or 409 from it is audited here. */
export async function perform<T>(context: Context, act: Act, work: () => Promise<Audited<T>>): Promise<T> {
  await authorize(context, act);
  try {
    return (await work()).result;
  } catch (error) {
    const refused = isServiceError(error, "forbidden") || isServiceError(error, "conflict");
    if (refused && !act.auditsOwnRefusals) await recordRefusal(context, act, error.forAnyReader);
    throw error;
  }
}

/** For lists across apps, whose rows `permitted` then filters. */
export function authorizeList(context: Context, what: string): Promise<void> {
  return authorize(context, { permission: "view", action: "view", attempt: `see ${what}`, app: "any" });
}
