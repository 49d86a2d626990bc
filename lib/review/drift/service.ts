/** Reads an app's drift. */
import { and, eq } from "drizzle-orm";
import { pathLabel } from "@/lib/core/diff/cursor";
import { objectKey } from "@/lib/core/diff/model";
import type { AssessedDiff } from "@/lib/core/findings/model";
import { withFields } from "@/lib/platform/diffs/large";
import { cached } from "@/lib/platform/runtime/cache";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { unpackDiff } from "@/lib/review/plans/packed-diff";
import { getApp } from "@/lib/state/apps/service";
import type { App } from "@/lib/state/apps/tables";
import type { AttributeJson, DriftSummary } from "./json";
import { driftPath } from "./links";
import { problemWords } from "./reading/model";
import { type Check, loadCheck } from "./store";
import { type Acceptance, driftAcceptances, driftChecks } from "./tables";

export interface Drift {
  app: App;
  check?: Check;
  acceptances: Acceptance[];
  /** Its findings are those on drift that is not accepted. */
  outside?: AssessedDiff;
  /** Undefined too if the check could not know. */
  unapplied?: AssessedDiff;
  /** Differs when either diff does. */
  stamp: string;
}

class Overtaken extends Error {}

function loadDiff(
  runtime: Runtime,
  { appId, revision }: Check,
  column: "outsideDiff" | "unappliedDiff",
): Promise<AssessedDiff> {
  return cached(runtime, `drift ${appId} ${revision} ${column}`, async () => {
    const [row] = await runtime.db
      .select({ packed: driftChecks[column] })
      .from(driftChecks)
      .where(and(eq(driftChecks.appId, appId), eq(driftChecks.revision, revision)));
    if (!row?.packed) throw new Overtaken();
    return unpackDiff(row.packed);
  });
}

function withoutAccepted(diff: AssessedDiff, { attributes, counted }: Check): AssessedDiff {
  const ids = new Set(counted);
  const open = attributes.filter(({ id }) => ids.has(id));
  const standing = new Set(open.flatMap((one) => one.rules.map((rule) => `${rule} ${objectKey(one)}`)));
  const findings = diff.findings.filter((finding) => standing.has(`${finding.rule} ${objectKey(finding)}`));
  return withFields(diff, { findings });
}

/** The caller has authorised the app. */
export async function driftOf(runtime: Runtime, app: App): Promise<Drift> {
  const check = await loadCheck(runtime.db, app.id);
  if (!check?.checkedAt) return { app, check, acceptances: [], stamp: "" };
  const acceptances = await runtime.db.select().from(driftAcceptances).where(eq(driftAcceptances.appId, app.id));
  const stamp = runtime.hasher.structure(JSON.stringify([app.id, check.revision, check.counted]));
  try {
    const whole = await loadDiff(runtime, check, "outsideDiff");
    const outside =
      check.accepted === 0
        ? whole
        : await cached(runtime, `drift ${stamp}`, async () => ({
            value: withoutAccepted(whole, check),
            size: 1000 * whole.changes.length,
          }));
    const unapplied = check.unapplied === null ? undefined : await loadDiff(runtime, check, "unappliedDiff");
    return { app, check, acceptances, outside, unapplied, stamp };
  } catch (error) {
    // Another check came between the queries.
    if (error instanceof Overtaken && (await loadCheck(runtime.db, app.id))?.revision !== check.revision)
      return driftOf(runtime, app);
    throw error;
  }
}

export async function getDrift(context: Context, appId: string): Promise<Drift> {
  return driftOf(context.runtime, await getApp(context, appId));
}

export function summaryOf({ settings }: Runtime, { app, check, outside }: Drift): DriftSummary {
  const { checkedAt, since, dueAt, problem, problemAt } = check ?? {};
  return {
    app: { id: app.id, key: app.key, name: app.name, workspace: app.workspace, qualifier: app.qualifier },
    url: settings.url + driftPath(app.id),
    drifted: checkedAt ? Boolean(check?.drifted) : null,
    checkedAt: checkedAt?.toISOString() ?? null,
    since: since?.toISOString() ?? null,
    severity: check?.severity ?? null,
    counts: { outside: check?.outside ?? 0, unapplied: check?.unapplied ?? null, accepted: check?.accepted ?? 0 },
    findings: outside?.findings ?? [],
    problem:
      problem && problemAt
        ? { kind: problem, at: problemAt.toISOString(), message: `${problemWords[problem]}.` }
        : null,
    writtenSince: Boolean(checkedAt) && check?.versionId !== app.headId,
    overdue: dueAt ? dueAt.getTime() < Date.now() : false,
    dueAt: dueAt?.toISOString() ?? null,
    scheduled: check?.expected ?? true,
    everyHours: check?.everyHours ?? null,
    submittedBy: check?.submittedBy ?? null,
    origin: check?.origin ?? {},
  };
}

export async function getDriftSummary(context: Context, appId: string): Promise<DriftSummary> {
  return summaryOf(context.runtime, await getDrift(context, appId));
}

export function attributesOfDrift({ check, acceptances }: Drift): AttributeJson[] {
  const accepted = new Map(acceptances.map((acceptance) => [acceptance.attributeId, acceptance]));
  return (check?.attributes ?? []).map(({ foundAt, rules: _rules, ...attribute }) => {
    const given = accepted.get(attribute.id);
    const acceptance = given && {
      reason: given.reason,
      until: given.until.toISOString(),
      by: given.acceptedBy,
      at: given.acceptedAt.toISOString(),
    };
    return { ...attribute, label: pathLabel(attribute.path), since: foundAt, acceptance: acceptance ?? null };
  });
}
