/** Judges a rollback against the bucket as it is now. The preview asks once, and the write again under the lock. */
import { desc, eq } from "drizzle-orm";
import { ServiceError } from "@/lib/platform/process/errors";
import { type Runtime, sourceOf } from "@/lib/platform/runtime/runtime";
import type { Source } from "@/lib/platform/storage/port/source";
import type { Versioning } from "@/lib/platform/storage/port/storage";
import { UNVERSIONED } from "@/lib/platform/storage/port/storage";
import type { App } from "@/lib/state/apps/tables";
import { type Version, versions } from "@/lib/state/apps/tables";
import { READABLE } from "@/lib/state/apps/version-store";
import { versionLabel } from "@/lib/state/apps/version-words";
import { versionOf } from "@/lib/state/browse/versions";
import { lookAgain } from "@/lib/state/sync/archived";
import { indexAll } from "@/lib/state/sync/index-versions";
import { refreshApp } from "@/lib/state/sync/refresh";
import { lackingTableMessage, type PlannedLocks, plannedLocks } from "@/lib/writes/backend/planned-locks";
import { type Risk, riskWords } from "./model";
import { type Part, partOf, whyNotMerge, whyNotRestore } from "./part";

export interface RollbackCheck {
  app: App;
  source: Source;
  /** Newest first. */
  history: Version[];
  head: Version | undefined;
  target: Version;
  /** Only some resources are to be restored. */
  partial: boolean;
  /** What that would do, if both versions can be read. */
  part?: Part;
  /** The version whose key seals the new one, if it is to be encrypted. */
  envelope: Version | undefined;
  risks: Risk[];
  planned: PlannedLocks;
  /** Why this rollback cannot be done, whatever is confirmed. */
  obstacle: ServiceError | undefined;
}

export function refusal(code: string, message: string): ServiceError {
  return new ServiceError("conflict", message, code);
}

export function isLive(version: Version | undefined): version is Version {
  return version !== undefined && version.status !== "deleted";
}

function targetProblem(target: Version): string | undefined {
  if (target.status === "deleted")
    return "At this point the state was deleted, and Statehouse never deletes a state. Choose a version that holds one.";
  if (target.status === "empty") return "This version is an empty object. Choose a version that holds a state.";
  if (target.status !== "indexed")
    return `This version cannot be read, so it cannot be restored. ${target.problem ?? "Choose another."}`;
  if (target.gone)
    return "The bucket no longer has this version. Statehouse keeps only a masked copy, which cannot be restored. Choose another.";
  if (target.format !== "v4" && target.format !== "v3")
    return "This version is the output of `show -json`, which Terraform cannot use as state. Choose another.";
  return undefined;
}

/** Without versioning, a write replaces the one version whose id is "null". */
function wouldLoseVersion(history: Version[], head: Version | undefined, versioning: Versioning): boolean {
  if (versioning === "enabled" || versioning === "snapshots") return false;
  const exposed = versioning === "unknown" ? [head] : history;
  const isExposed = (version: Version): boolean =>
    version.storageVersionId === UNVERSIONED || (versioning === "off" && version.id === head?.id);
  return exposed.some((version) => isLive(version) && !version.gone && isExposed(version));
}

/** The newest state shows how the configuration encrypts today, unless it is another app's. */
function chooseEnvelope(latest: Version | undefined, target: Version): Version | undefined {
  if (!latest?.encrypted) return target.encrypted ? target : undefined;
  const usable = latest.status === "indexed" && !latest.gone && !latest.problem && latest.lineage === target.lineage;
  return usable || !target.encrypted ? latest : target;
}

function findObstacle(
  { source, history, head, target, partial, part, envelope, planned }: Omit<RollbackCheck, "obstacle">,
  versioning: Versioning,
): ServiceError | undefined {
  if (part?.missing.length) return whyNotRestore(part, target);
  if (wouldLoseVersion(history, head, versioning)) {
    const message = `Versioning is not on for ${source.storage.location}, so this write would destroy a stored state. Turn it on, then try again.`;
    const lacking = `The store of ${source.storage.location} has no versioning, so this write would destroy a stored state.`;
    return refusal("not-versioned", versioning === "unsupported" ? lacking : message);
  }
  if (target.problemCode === "archived" && !target.gone)
    return refusal("archived", `This version cannot be fetched yet. ${target.problem}`);
  const problem = targetProblem(target);
  if (problem) return refusal("unusable-target", problem);
  if (target.id === head?.id)
    return refusal("already-head", "This version is the current state already. Choose an earlier one.");
  const unfit = partial && (whyNotMerge(head, target) ?? (part && whyNotRestore(part, target)));
  if (unfit) return unfit;
  if (envelope && (envelope.status !== "indexed" || envelope.gone || !source.settings.passphrase)) {
    const cause = envelope.problem ?? "Set STATEHOUSE_PASSPHRASE, or choose an encrypted version.";
    return refusal("encrypted", `This state is encrypted, and plain text is never written over it. ${cause}`);
  }
  return planned.lacking ? refusal("lock-table", lackingTableMessage(planned.lacking)) : undefined;
}

function findRisks(head: Version | undefined, target: Version): Risk[] {
  const risks: Risk[] = [];
  if (["unreadable", "encrypted", "archived"].includes(head?.status ?? "")) risks.push("confirmUnreadableHead");
  const known = head?.status === "indexed" || Boolean(head?.lineage);
  if (known && head?.lineage !== target.lineage) risks.push("confirmDifferentLineage");
  return risks;
}

/** Newest first. What sync has not reached is read now, since the meaning of a version can rest on any older one. */
export async function historyOf(runtime: Runtime, app: App): Promise<Version[]> {
  const listed = await runtime.db
    .select()
    .from(versions)
    .where(eq(versions.appId, app.id))
    .orderBy(desc(versions.position));
  const unread = listed
    .filter(({ status, reread }) => status === "pending" || (reread && status !== "indexed"))
    .map((version) => ({ app, version }));
  if (unread.length === 0) return listed;
  await indexAll(runtime, unread, runtime.workers.run);
  return historyOf(runtime, app);
}

export interface Wanted {
  to: string;
  /** From `readAddresses`, or a kept selection. Without it the whole state goes back. */
  addresses?: readonly string[] | undefined;
}

export function wantedBy({ toVersionId, selection }: { toVersionId: string; selection: string[] | null }): Wanted {
  return { to: toVersionId, addresses: selection ?? undefined };
}

/** With `locked`, it takes the versioning that the lock showed. */
export async function checkRollback(
  runtime: Runtime,
  known: Pick<App, "sourceId" | "key">,
  { to, addresses }: Wanted,
  locked?: { versioning: Versioning },
): Promise<RollbackCheck> {
  const source = sourceOf(runtime, known);
  const { app, head } = await refreshApp(runtime, source, known.key);
  const chosen = await versionOf(runtime, app, to);
  const target = chosen.status === "indexed" && !chosen.gone ? await lookAgain(runtime, app, chosen) : chosen;
  const history = await historyOf(runtime, app);
  const latest = history.find(({ status }) => status === "indexed" || status === "encrypted");
  const partial = addresses !== undefined;
  // A restore keeps all that is the head's, and so its encryption.
  const envelope = partial ? (head?.encrypted ? head : undefined) : chooseEnvelope(latest, target);
  const comparable = partial && head && READABLE.includes(head.status) && target.status === "indexed";
  const part = comparable ? await partOf(runtime, app, { head, target }, addresses) : undefined;
  const risks = partial ? [] : findRisks(head, target);
  const planned = await plannedLocks(runtime, source, app.id);
  const facts = { app, source, history, head, target, partial, part, envelope, planned, risks };
  return { ...facts, obstacle: findObstacle(facts, locked?.versioning ?? (await source.storage.versioning())) };
}

export function headChanged(head?: Version): ServiceError {
  const writer = head?.writer ? ` by ${head.writer.who}` : "";
  const now = head
    ? `: it is now ${versionLabel(head)} (${head.id}), stored ${head.storedAt.toISOString()}${writer}`
    : "";
  return refusal("head-changed", `The state has changed since the preview${now}. Nothing was written. Preview again.`);
}

export function assertAllowed(check: RollbackCheck, request: { expectedHead: string | null; accepted: Risk[] }): void {
  const { head, obstacle, risks } = check;
  if (request.expectedHead === null ? isLive(head) : request.expectedHead !== head?.id) throw headChanged(head);
  if (obstacle) throw obstacle;
  const missing = risks.filter((risk) => !request.accepted.includes(risk));
  if (missing.length === 0) return;
  const asks = missing.map((risk) => `${riskWords[risk].title}. To replace it, send "${risk}": true.`);
  throw refusal("confirmation-needed", asks.join(" "));
}
