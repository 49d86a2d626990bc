/** From reports to checks that can be stored: placed, bounded and masked. */

import { Masking } from "@/lib/core/secrets/masking";
import type { Hasher, Lessons, MaskingContext } from "@/lib/core/secrets/model";
import { maskTyped, type Typed } from "@/lib/core/secrets/typed";
import type { Plan } from "@/lib/core/terraform/model";
import { clipAtSpace, createHider } from "./hide";
import { type CheckContent, KEPT_RESULTS } from "./merge";
import type { CheckResult, CheckTool, CostDetail } from "./model";
import { createPlacer, type Placer } from "./place";
import type { Claim, Estimate, ReportPart } from "./report";

const LONGEST_MESSAGE = 1000;
const LONGEST_NAME = 300;
const KEPT_COSTS = 20_000;

export interface Outcome {
  name: string;
  tool: CheckTool;
  parts: ReportPart[];
}

type Placed = Claim & { address?: string };
type Hide = (text: string) => string;

/** Lines are left out, since they move. A repeat is numbered, so that one more of the same is a new failure. */
function fingerprints(failures: Placed[], hasher: Hasher): string[] {
  const seen = new Map<string, number>();
  return failures.map(({ rule, address, within, resource, label, message }) => {
    const identity = JSON.stringify([rule, address ?? [within, resource, label], message]);
    seen.set(identity, (seen.get(identity) ?? 0) + 1);
    return hasher.structure(`check ${seen.get(identity)} ${identity}`);
  });
}

function resultOf(claim: Placed, hide: Hide, changed: ReadonlySet<string>): CheckResult {
  const short = (text: string | undefined): string | undefined =>
    text ? clipAtSpace(hide(text), LONGEST_NAME) : undefined;
  const { failed, address, url } = claim;
  return {
    failed,
    message: clipAtSpace(hide(claim.message), LONGEST_MESSAGE),
    rule: short(claim.rule),
    severity: short(claim.severity?.toLowerCase()),
    address,
    unchanged: address && !changed.has(address) ? true : undefined,
    label: address ? undefined : short(claim.label ?? [claim.within, claim.resource].filter(Boolean).join(" ")),
    location: short(claim.location),
    url: url && /^https?:\/\/\S{1,500}$/.test(url) && hide(url) === url ? url : undefined,
  };
}

function costsOf({ before, after, resources, unpriced }: Estimate, place: Placer, hide: Hide): CostDetail {
  const largest = resources.toSorted((a, b) => Math.abs(b.monthly) - Math.abs(a.monthly)).slice(0, KEPT_COSTS);
  return {
    before,
    after,
    unpriced,
    resources: largest.map(({ resource, monthly }) => {
      const address = place({ resource, message: "" });
      return address ? { address, monthly } : { label: clipAtSpace(hide(resource), LONGEST_NAME), monthly };
    }),
  };
}

/** One check for each outcome, whatever their names. `context` must know the plan's own secrets. */
export function prepareChecks(
  outcomes: Outcome[],
  plan: Plan,
  context: MaskingContext,
): { checks: CheckContent[]; lessons: Lessons } {
  const changed = new Set(
    [...plan.changes, ...plan.deferred.map(({ change }) => change)].map(({ address }) => address),
  );
  const place = createPlacer([...changed, ...plan.unchanged]);
  const hide = createHider(plan, new Masking(context).masker, context.hasher);
  const drafts = outcomes.map(({ name, tool, parts }) => {
    const placed = parts.flatMap(({ claims }) => claims.map((claim) => ({ ...claim, address: place(claim) })));
    const [failures, warnings] = [placed.filter(({ failed }) => failed), placed.filter(({ failed }) => !failed)];
    const estimate = parts.find((part) => part.estimate)?.estimate;
    const passes = parts.flatMap(({ passed }) => passed ?? []);
    const facts = {
      name,
      tool,
      failed: failures.length,
      warned: warnings.length,
      passed:
        passes.length > 0
          ? Math.min(
              1e9,
              passes.reduce((sum, count) => sum + count),
            )
          : null,
      failures: fingerprints(failures, context.hasher),
      monthlyCost: estimate?.monthly ?? null,
      currency: estimate?.currency ?? null,
    };
    const results = [...failures, ...warnings].slice(0, KEPT_RESULTS).map((claim) => resultOf(claim, hide, changed));
    return { facts, texts: { results, costs: estimate ? costsOf(estimate, place, hide) : null } };
  });
  const { texts, lessons } = maskTyped(
    drafts.map((draft) => draft.texts),
    context,
  );
  type Texts = Typed<(typeof drafts)[number]["texts"]>;
  return { checks: drafts.map(({ facts }, index) => ({ ...facts, ...(texts[index] as Texts) })), lessons };
}
