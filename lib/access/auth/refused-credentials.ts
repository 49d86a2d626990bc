import { LRUCache } from "lru-cache";
import { type AuditEvent, recordAudit } from "@/lib/access/audit/record";
import { anonymousActor } from "@/lib/core/permissions/access";
import type { Context } from "@/lib/platform/runtime/context";
import { shared } from "@/lib/platform/runtime/runtime";
import { networkOf, WINDOW_MS } from "./attempts";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    refusedKnownCredentials: LRUCache<string, true>;
    refusedUnknownCredentials: LRUCache<string, true>;
  }
}

/** A caller who has not proved who they are. */
export type Visit = Omit<Context, "actor">;

const MOST_IN_WINDOW = 100;

/**
 * Anyone can present a bad credential, so these entries are rationed: one for each action, subject and address in a
 * window, up to a ceiling. Those about a known person or token have a ceiling of their own, which noise cannot use up.
 */
export async function recordRefusedCredential({ runtime, origin }: Visit, event: AuditEvent): Promise<void> {
  const recent = shared(
    runtime,
    event.subject ? "refusedKnownCredentials" : "refusedUnknownCredentials",
    () => new LRUCache<string, true>({ max: MOST_IN_WINDOW, ttl: WINDOW_MS, ttlAutopurge: true }),
  );
  const key = JSON.stringify([event.action, event.subject, event.details, networkOf(origin.ip)]);
  if (recent.has(key) || recent.size >= MOST_IN_WINDOW) return;
  recent.set(key, true);
  await runtime.db.transaction((tx) =>
    recordAudit(tx, { runtime, actor: anonymousActor, origin }, { outcome: "refused", ...event }),
  );
}
