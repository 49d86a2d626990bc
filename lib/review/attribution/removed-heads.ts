/** Deleting a key's newest version changes its state without a write, so no new version would report it. */

import { type AuditEvent, recordAudit } from "@/lib/access/audit/record";
import { notify } from "@/lib/access/notifications/queue";
import { appLabel } from "@/lib/core/terraform/workspace";
import type { Transaction } from "@/lib/platform/db/database";
import { systemContext } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { historyPath, serialOf } from "@/lib/review/attribution/words";
import { missingFrom, readDepartures } from "@/lib/state/apps/departures";
import type { RemovedHead } from "@/lib/state/apps/hooks";
import { diffPath } from "@/lib/state/apps/links";
import type { App, Version } from "@/lib/state/apps/tables";
import { findVersion } from "@/lib/state/apps/version-store";
import { leftInWords } from "./alarm";

/** Where the bucket keeps no versions, this is how a deletion looks. One that was emptied first stays quiet. */
async function tell(
  tx: Transaction,
  app: App,
  removed: Version,
  current: Version | undefined,
  what: string,
): Promise<void> {
  const comparable = removed.status === "indexed" && (!current || current.status === "indexed");
  const left = comparable ? await readDepartures(tx, missingFrom(app.id, removed.id, current?.id ?? null)) : undefined;
  if (!current && (removed.status === "empty" || left?.count === 0)) return;
  await notify(tx, {
    event: "unreviewed-write",
    app,
    text: `Unreviewed change to ${appLabel(app)}: ${what}${left ? leftInWords(left) : ""}`,
    path: historyPath(app),
    links: current && comparable ? [{ label: "See what changed", path: diffPath(app.id, current.id, removed.id) }] : [],
    data: {
      ...{ versionId: current?.id, serial: current?.serial, outcome: "unreviewed", writes: 1 },
      ...{ deleted: !current, left: left?.addresses, leftCount: left?.count },
    },
  });
}

export async function reportRemovedHeads(tx: Transaction, runtime: Runtime, removals: RemovedHead[]): Promise<void> {
  const events: AuditEvent[] = [];
  for (const { app, uncoveredId } of removals) {
    const removed = await findVersion(tx, app.id, app.headId);
    const uncovered = await findVersion(tx, app.id, uncoveredId);
    const current = uncovered?.status === "deleted" ? undefined : uncovered;
    // Lifecycle rules clear away a delete marker that covers nothing.
    if (!removed || (removed.status === "deleted" && !current)) continue;
    const what = removed.status === "deleted" ? "the delete marker" : `the newest version (${serialOf(removed)})`;
    const result = current ? `so ${serialOf(current)} is current again` : "so it has no state";
    await tell(tx, app, removed, current, `${what} was removed from the bucket, ${result}`);
    events.push({
      app,
      action: "state.remove",
      phrase: `saw {subject} of {app} removed from the bucket without review, ${result}`,
      subject: { label: what, href: historyPath(app) },
      details: { removedVersionId: removed.id, currentVersionId: current?.id, review: "unreviewed", reviewed: false },
    });
  }
  if (events.length > 0) await recordAudit(tx, systemContext(runtime), events);
}
