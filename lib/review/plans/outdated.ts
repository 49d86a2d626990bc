/** Says why a plan went stale when an app that it needs changed. Pure. */
import { type Actor, type AppName, can } from "@/lib/core/permissions/access";
import { appLabel, type NamedApp } from "@/lib/core/terraform/workspace";
import { listed } from "@/lib/core/text/words";

export interface Outdated {
  app: AppName & NamedApp & { id: string };
  /** Empty if that app's state cannot be read. */
  outputs: string[];
  /** That app's head when the change was seen. */
  versionId?: string | null;
}

/** For whoever may not see that app. */
export const UPSTREAM_CHANGED = "An app that it needs has changed, so it may hold an old value. Plan again.";

export function outputsNamed(names: readonly string[]): string {
  return `${names.length === 1 ? "the output" : "the outputs"} ${listed(names)}`;
}

function inFull({ app, outputs }: Outdated): string {
  return outputs.length === 0
    ? `${appLabel(app)} has changed since this was planned, and its outputs cannot be compared. Plan again.`
    : `${appLabel(app)} has changed ${outputsNamed(outputs)} since this was planned, so it may hold an old value. Plan again.`;
}

/** A standing's reasons, with all that this reader may know of them. */
export function reasonsFor(
  reader: Actor,
  { plan, standing }: { plan: { outdatedBy: Outdated | null }; standing: { reasons: string[] } },
): string[] {
  const cause = plan.outdatedBy;
  if (!cause || !can(reader, "view", cause.app)) return standing.reasons;
  return standing.reasons.map((reason) => (reason === UPSTREAM_CHANGED ? inFull(cause) : reason));
}
