/** Whether it is a plan's turn to be applied. The caller has locked it. */
import { can } from "@/lib/core/permissions/access";
import { appLabel } from "@/lib/core/terraform/workspace";
import { listed } from "@/lib/core/text/words";
import type { Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { awaitedBy } from "@/lib/review/change-sets/members";
import { loadChangeSet } from "@/lib/review/change-sets/store";
import { reasonsFor } from "@/lib/review/plans/outdated";
import { staleByInWords } from "@/lib/review/plans/stale-words";
import { staleByOf } from "@/lib/review/plans/stale-write";
import type { PlanDetail } from "@/lib/review/plans/store";

/** For a terminal, where the write that made a plan stale is given by its address. */
export function reasonsToPrint({ actor, runtime }: Context, detail: PlanDetail): string[] {
  const cause = staleByOf(actor, detail);
  const link = cause ? [`${staleByInWords(cause)} (${runtime.settings.url}${cause.path}).`] : [];
  return [...reasonsFor(actor, detail), ...link];
}

export function requireApproved(context: Context, detail: PlanDetail): void {
  const { status, reasons } = detail.standing;
  if (status !== "approved")
    throw new ServiceError("conflict", reasonsToPrint(context, detail).join(" "), status, reasons.join(" "));
}

function refuse(message: string, forAnyReader?: string): never {
  throw new ServiceError("conflict", message, "out-of-order", forAnyReader);
}

export async function requireItsTurn(
  tx: Transaction,
  { runtime, actor }: Context,
  { plan }: PlanDetail,
): Promise<void> {
  const found = plan.changeSetId ? await loadChangeSet(tx, runtime, plan.changeSetId) : undefined;
  if (!found) return;
  const member = found.members.find((one) => one.plan.id === plan.id);
  if (!member) refuse("This plan is no longer part of its change set. Submit it again.");
  const awaited = awaitedBy(member);
  if (awaited.length > 0) {
    const names = awaited.map(({ app }) => (can(actor, "view", app) ? appLabel(app) : "an app that you may not see"));
    const failed = awaited.some(({ standing }) => standing.status === "failed");
    const next = failed ? "An apply there has failed: plan it again." : "Apply that first, or close its plan.";
    refuse(
      `It comes after ${listed([...new Set(names)])} in its change set. ${next}`,
      "It comes after an app that has not been applied yet.",
    );
  }
  if (found.set.failedFiles > 0 && member.needsOthers)
    refuse("It needs an app whose plan may be among those that could not be submitted. Submit them all again.");
}
