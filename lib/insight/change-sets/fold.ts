/** Shows each distinct change once across the plans of a set. Pure. */
import { createHash } from "node:crypto";
import { objectKey } from "@/lib/core/diff/model";
import { catalogueOf, type Item } from "@/lib/core/diff-view/items";
import { type Mark, sections } from "@/lib/core/diff-view/model";
import type { AssessedDiff } from "@/lib/core/findings/model";
import { byTurns } from "@/lib/core/lists/by-turns";
import { groupBy } from "@/lib/core/lists/group-by";
import { appLabel, type NamedApp } from "@/lib/core/terraform/workspace";
import { type Rewrite, readWithAllowances } from "./allowances";
import type { FoldedChange, Folding, SharedFinding, SharedNotice } from "./model";
import { type Deed, deedOf, sentenceOf, summaryOf } from "./sentences";
import { reachOf, signatureOf } from "./signature";
import { variationsOf } from "./variations";

export interface ShownPlan {
  planId: string;
  app: NamedApp;
  diff: AssessedDiff;
  /** The diff compares two revisions. */
  revised?: boolean;
}

/** One plan's changes that have one signature. */
interface Part {
  plan: ShownPlan;
  items: Item[];
  signature: string;
}

interface Fold {
  parts: Part[];
  first: Item;
  apps: string[];
  deed: Deed;
  signature: string;
}

const MOST_CHANGES = 300;
const LISTED_SECTIONS = sections.filter((section) => section !== "other-drift");
const DESTRUCTIVE: Mark[] = ["unknown", "delete", "replace", "create-then-delete", "create-then-forget", "forget"];
/** The rows say the same. */
const NEEDLESS_NOTICES = ["no-changes", "output-only", "variables-differ", "actions-differ"];

function partsOf(plan: ShownPlan, rewrite: Rewrite): Part[] {
  const { items: bySection } = catalogueOf(plan.diff);
  const all = LISTED_SECTIONS.flatMap((section) => [...bySection[section].values()]);
  return Array.from(
    groupBy(all, (item) => signatureOf(item, rewrite)),
    ([own, items]) => {
      const reach = items.map((item) => reachOf(item, rewrite)).sort();
      return { plan, items, signature: `${Boolean(plan.revised)} ${own} ${reach.join("")}` };
    },
  );
}

function foldsOf(plans: readonly ShownPlan[]): Fold[] {
  const all = readWithAllowances(plans, partsOf).flat();
  return Array.from(
    groupBy(all, ({ signature }) => signature),
    ([signature, parts]) => {
      const [{ items, plan }] = parts as [Part];
      const [first] = items as [Item];
      const apps = parts.map((part) => appLabel(part.plan.app));
      return { parts, first, apps, signature, deed: deedOf(first, items.length, Boolean(plan.revised)) };
    },
  );
}

function gravityOf({ first: { section, mark, findings } }: Fold): number {
  if (findings[0]?.severity === "high") return 4;
  if (section === "invocations" || (section === "changes" && DESTRUCTIVE.includes(mark))) return 3;
  return findings.length > 0 ? 2 : Number(section === "changes");
}

function shown({ parts, first, apps, deed, signature }: Fold, odd: boolean): FoldedChange {
  const shares = parts.map(({ plan: { planId }, items }) => ({ planId, items }));
  return {
    id: createHash("sha256").update(signature).digest("hex").slice(0, 12),
    section: first.section,
    mark: first.mark,
    severity: first.findings[0]?.severity,
    sentence: sentenceOf(apps, deed),
    shares: shares.map(({ planId, items }) => ({ planId, key: items[0]?.change.key ?? "", count: items.length })),
    odd,
    ...variationsOf(shares),
    hasSecrets: parts.length > 1 && first.change.attributes.some(({ sensitive }) => sensitive),
  };
}

/** Each distinct thing that the plans give, with the plans that give it. */
function once<T>(plans: readonly ShownPlan[], itemsOf: (diff: AssessedDiff) => T[]): (T & { planIds: string[] })[] {
  const all = plans.flatMap(({ planId, diff }) => itemsOf(diff).map((item) => ({ item, planId })));
  return [...groupBy(all, ({ item }) => JSON.stringify(item)).values()].flatMap((same) =>
    same[0] ? [{ ...same[0].item, planIds: [...new Set(same.map(({ planId }) => planId))] }] : [],
  );
}

function noticesOf(plans: readonly ShownPlan[]): SharedNotice[] {
  return once(plans, ({ notices }) => notices.filter(({ code }) => !NEEDLESS_NOTICES.includes(code)));
}

/** The rarest first, with the rules taking turns, since the list may be cut short. */
export function highFindingsIn(plans: readonly ShownPlan[]): SharedFinding[] {
  const shared = once(plans, ({ findings }) =>
    findings.flatMap(({ severity, rule, message, ...object }) =>
      severity === "high" ? { rule, message, key: objectKey(object) } : [],
    ),
  );
  return byTurns(
    shared.sort((a, b) => a.planIds.length - b.planIds.length),
    ({ rule }) => rule,
  );
}

/** `plans` are in order of apply, and only those that the reader may see. */
export function foldPlans(plans: readonly ShownPlan[]): Folding {
  const folds = foldsOf(plans).sort((a, b) => gravityOf(b) - gravityOf(a) || b.apps.length - a.apps.length);
  const widest = folds.reduce((most, { apps }) => Math.max(most, apps.length), 0);
  const unlisted = folds.slice(MOST_CHANGES);
  return {
    summary: summaryOf(folds),
    changes: folds
      .slice(0, MOST_CHANGES)
      .sort((a, b) => a.apps.length - b.apps.length)
      .map((fold) => shown(fold, 2 * fold.apps.length <= widest)),
    unlisted: {
      count: unlisted.length,
      planIds: [...new Set(unlisted.flatMap(({ parts }) => parts.map(({ plan }) => plan.planId)))],
    },
    notices: noticesOf(plans),
  };
}
