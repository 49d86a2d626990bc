/** The server's settings give access too, and nobody changes them through Statehouse, so each start notes a change. */
import { eq } from "drizzle-orm";
import { type AuditEvent, recordAudit } from "@/lib/access/audit/record";
import { auditEntries } from "@/lib/access/audit/tables";
import { newestEntry } from "@/lib/access/audit/walk";
import { peopleTransaction } from "@/lib/access/auth/people-transaction";
import { authSettings } from "@/lib/access/auth/settings";
import { describeError } from "@/lib/platform/process/errors";
import { systemContext } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { Settings } from "@/lib/platform/settings/settings";
import { ACCESS_SETTINGS } from "./follow";
import type { AccessSettings } from "./holdings";

export function accessSettings(settings: Settings): AccessSettings {
  return { adminToken: Boolean(settings.adminToken), groupRoles: authSettings(settings).oidc?.roles ?? null };
}

function detailsOf({ adminToken, groupRoles }: AccessSettings): AuditEvent["details"] {
  const inWords = groupRoles?.map(({ group, role, auditor }) => `${group}=${auditor ? "auditor" : role}`).join(", ");
  return { adminToken, rolesByGroup: inWords, groupRolesJson: groupRoles ? JSON.stringify(groupRoles) : undefined };
}

/** It never fails: a full disk must not keep the server from starting, and the next start tries again. */
export async function recordAccessSettings(runtime: Runtime): Promise<void> {
  const details = detailsOf(accessSettings(runtime.settings));
  await peopleTransaction(runtime, async (tx) => {
    const last = await newestEntry(tx, eq(auditEntries.action, ACCESS_SETTINGS));
    if (last?.details === JSON.stringify(details)) return;
    const phrase = "started with these settings for who has access";
    await recordAudit(tx, systemContext(runtime), { action: ACCESS_SETTINGS, phrase, details });
  }).catch((error: unknown) => runtime.log.warn(`could not audit the settings for access: ${describeError(error)}`));
}
