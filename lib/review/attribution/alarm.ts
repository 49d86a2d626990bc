/** Tells webhooks of writes that no approved plan accounts for. */
import { type SQL, sql } from "drizzle-orm";
import type { Notice } from "@/lib/access/notifications/events";
import { notify } from "@/lib/access/notifications/queue";
import { appLabel } from "@/lib/core/terraform/workspace";
import { plural } from "@/lib/core/text/words";
import type { Transaction } from "@/lib/platform/db/database";
import { type Departures, departuresIn, departuresInWords, readDepartures } from "@/lib/state/apps/departures";
import { diffPath, rollbackPath, undoPath } from "@/lib/state/apps/links";
import type { App, Version } from "@/lib/state/apps/tables";
import { findVersion } from "@/lib/state/apps/version-store";
import { historyPath, type Observed, serialOf, writerOf } from "./words";

function isDeletion({ status }: Version): boolean {
  return status === "deleted" || status === "empty";
}

function leftIn(writes: Observed[]): SQL<Departures> {
  return departuresIn(sql`${sql.param(writes.map(({ version }) => version.id))}::text[]`);
}

/** Deleting a state that was emptied first loses nothing. One that could not be read may have held anything. */
async function isHarmless(tx: Transaction, write: Observed): Promise<boolean> {
  const { version } = write;
  if (!isDeletion(version) || version.comparedTo === null) return false;
  const unreadBetween = sql`select from versions as between_them where app_id = ${version.appId}
    and position < ${version.position} and position > (select position from versions where id = ${version.comparedTo})`;
  const { rows } = await tx.execute<{ left: Departures; unread: boolean }>(
    sql`select ${leftIn([write])} as left, exists (${unreadBetween}) as unread`,
  );
  return rows[0]?.left.count === 0 && !rows[0].unread;
}

function headline(app: App, { version, attribution }: Observed): string {
  if (version.status === "deleted") return `The state of ${appLabel(app)} was deleted`;
  if (version.status === "empty") return `The state of ${appLabel(app)} was overwritten with an empty file`;
  return attribution.outcome === "differs"
    ? `The state of ${appLabel(app)} (${serialOf(version)}) differs from its approved plan, ${attribution.planTitle}`
    : `Unreviewed write to ${appLabel(app)} (${serialOf(version)})`;
}

function countsInWords({ summary }: Version): string {
  if (!summary || summary.afterArchived) return "";
  const moved = summary.move > 0 ? `, ${summary.move} moved` : "";
  const outputs = summary.outputs > 0 ? `, ${plural(summary.outputs, "output")} changed` : "";
  return `: ${summary.add} added, ${summary.change} changed, ${summary.destroy} removed${moved}${outputs}`;
}

/** Follows a sentence. */
export function leftInWords(left: Departures): string {
  return left.count > 0 ? `. No longer in the state: ${departuresInWords(left)}` : "";
}

async function linksTo(tx: Transaction, app: App, version: Version, named: boolean): Promise<Notice["links"]> {
  const before = await findVersion(tx, app.id, version.comparedTo);
  const canGoBack = before?.status === "indexed" && !before.gone;
  if (isDeletion(version))
    return [
      ...(before ? [{ label: "See what it held", path: diffPath(app.id, version.id) }] : []),
      ...(canGoBack ? [{ label: "Restore the state", path: rollbackPath(app.id, before.id) }] : []),
    ];
  if (version.status !== "indexed") return [];
  const which = named ? serialOf(version) : "this write";
  return [
    { label: `See what ${which} changed`, path: diffPath(app.id, version.id) },
    ...(canGoBack ? [{ label: `Undo ${which}`, path: undoPath(app.id, version.id) }] : []),
  ];
}

/** One notification for a batch, so that catching up after downtime floods nobody. */
export async function raiseAlarm(tx: Transaction, app: App, batch: Observed[]): Promise<void> {
  const alarming: Observed[] = [];
  for (const write of batch)
    if (["unreviewed", "differs"].includes(write.attribution.outcome) && !(await isHarmless(tx, write)))
      alarming.push(write);
  const last = alarming.at(-1);
  if (!last) return;
  const { version, attribution } = last;
  const writer = writerOf(last);
  const left = await readDepartures(tx, leftIn(alarming));
  // A harmless write that follows must not hide the one that lost something.
  const gravest = alarming.findLast((write) => isDeletion(write.version) || write.version.summary?.destroy) ?? last;
  const earlier = alarming.length > 1 ? `, after ${plural(alarming.length - 1, "other unreviewed write")}` : "";
  const { summary } = version;
  await notify(tx, {
    event: "unreviewed-write",
    app,
    text: `${headline(app, last)}${writer ? `, while ${writer} held the lock` : ""}${countsInWords(version)}${earlier}${leftInWords(left)}`,
    path: historyPath(app),
    links: await linksTo(tx, app, gravest.version, alarming.length > 1),
    data: {
      versionId: version.id,
      serial: version.serial,
      outcome: attribution.outcome,
      planId: attribution.planId,
      writer,
      writes: alarming.length,
      deleted: isDeletion(version),
      ...(summary && !summary.afterArchived && { add: summary.add, change: summary.change, destroy: summary.destroy }),
      left: left.addresses,
      leftCount: left.count,
    },
  });
}
