import { eq, getTableColumns } from "drizzle-orm";
import type { Queryable, Transaction } from "@/lib/platform/db/database";
import { type DriftRow, driftChecks } from "./tables";
import type { Found } from "./tasks";

const {
  plan: _plan,
  outsideDiff: _outside,
  unappliedDiff: _unapplied,
  verdicts: _verdicts,
  ...light
} = getTableColumns(driftChecks);

/** The row without its plan and diffs. */
export type Check = Pick<DriftRow, keyof typeof light>;

export async function loadCheck(db: Queryable, appId: string): Promise<Check | undefined> {
  const [check] = await db.select(light).from(driftChecks).where(eq(driftChecks.appId, appId));
  return check;
}

/** It makes the row if need be. */
export async function lockCheck(tx: Transaction, appId: string): Promise<Check> {
  await tx.insert(driftChecks).values({ appId }).onConflictDoNothing();
  const [check] = await tx.select(light).from(driftChecks).where(eq(driftChecks.appId, appId)).for("update");
  if (!check) throw new Error("The app's drift was not stored.");
  return check;
}

export async function updateCheck(tx: Transaction, check: Check, changes: Partial<DriftRow>): Promise<Check> {
  await tx.update(driftChecks).set(changes).where(eq(driftChecks.appId, check.appId));
  return { ...check, ...changes };
}

export async function loadFound(
  db: Queryable,
  appId: string,
): Promise<{ revision: number; refreshProof: string | null; found?: Found }> {
  const [row] = await db.select().from(driftChecks).where(eq(driftChecks.appId, appId));
  if (!row) return { revision: 0, refreshProof: null };
  const { revision, refreshProof, plan, outsideDiff, unappliedDiff, attributes, aside, resourceTypes, verdicts } = row;
  const found =
    plan && outsideDiff && unappliedDiff
      ? { plan, outsideDiff, unappliedDiff, attributes, aside, resourceTypes, verdicts }
      : undefined;
  return { revision, refreshProof, found };
}

/** The columns that hold it, as the next revision of `check`. */
export function columnsOfFound(check: Check, { plan, outsideDiff, unappliedDiff, ...lists }: Found): Partial<DriftRow> {
  const packed = {
    plan: Buffer.from(plan),
    outsideDiff: Buffer.from(outsideDiff),
    unappliedDiff: Buffer.from(unappliedDiff),
  };
  return { ...lists, ...packed, revision: check.revision + 1 };
}
