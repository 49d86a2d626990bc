import { and, eq } from "drizzle-orm";
import { audited, nothingDone } from "@/lib/access/acts/audited";
import type { AuditEvent, AuditedApp } from "@/lib/access/audit/record";
import { resourceOf } from "@/lib/core/terraform/address";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { derivedId } from "@/lib/platform/runtime/ids";
import { getApp } from "@/lib/state/apps/service";
import { apps, EVERY_PART, Part } from "@/lib/state/apps/tables";
import { forgetFacts } from "@/lib/state/masking/knowledge";
import { orderReread, orderScrubs } from "@/lib/state/masking/orders";
import { noteRuleChange, whileMaskingIsPaused } from "@/lib/state/masking/rules";
import { facts, maskingRules, type StoredRule } from "@/lib/state/masking/tables";
import { changeMasking, maskingAct, SETTINGS_PATH } from "./act";
import { appsHolding } from "./concerned";
import type { RuleInput } from "./model";
import { placeLabel, typeAt, whyNoRule } from "./place";

type NewRule = Omit<StoredRule, "createdAt">;

export function ruleFrom({ actor }: Context, { kind, app, resource, path, everyApp }: RuleInput): NewRule {
  const fault = whyNoRule({ resource, path });
  if (fault) throw new ServiceError("invalid", fault);
  const type = typeAt({ resource, path });
  if (everyApp && (kind === "mask" || !type))
    throw new ServiceError("invalid", "Only a `not-generated` rule for a resource can hold in every app.");
  const scope = everyApp
    ? { appId: null, type: type ?? null, resource: "*" }
    : { appId: app, type: null, resource: resourceOf(resource) };
  return { id: derivedId(JSON.stringify([kind, scope, path])), kind, ...scope, path, createdBy: actor.name };
}

function appsUnder(tx: Transaction, { appId, type }: NewRule): Promise<string[]> | string[] {
  return appId ? [appId] : appsHolding(tx, type ? [type] : []);
}

function ruleEvent(rule: NewRule, change: "add" | "remove", app: AuditedApp | undefined): AuditEvent {
  const what = rule.kind === "mask" ? "that masks {subject}" : "that shows {subject} although it looks generated";
  return {
    action: `masking.${change}-rule`,
    phrase: `${change === "add" ? "added a" : "removed the"} rule ${what} in ${app ? "{app}" : "every app"}`,
    app,
    subject: { label: placeLabel({ resource: rule.type ?? rule.resource, path: rule.path }), href: SETTINGS_PATH },
  };
}

/** Gives its audit entry, or none if the rule is there already. Call it in `whileMaskingIsPaused`. */
export async function storeRule(tx: Transaction, rule: NewRule, app: AuditedApp): Promise<AuditEvent[]> {
  const [added] = await tx.insert(maskingRules).values(rule).onConflictDoNothing().returning();
  if (!added) return [];
  await noteRuleChange(tx);
  if (rule.kind === "mask") await orderScrubs(tx, new Map([[app.id, Part.versions | Part.plans]]));
  else await orderReread(tx, await appsUnder(tx, rule));
  return [ruleEvent(rule, "add", rule.appId ? app : undefined)];
}

export function addMaskingRule(context: Context, input: RuleInput): Promise<{ id: string }> {
  return changeMasking(context, maskingAct("add-rule", "add a masking rule"), async () => {
    const app = await getApp(context, input.app);
    const rule = ruleFrom(context, input);
    return whileMaskingIsPaused(context.runtime, async (tx) => {
      const events = await storeRule(tx, rule, app);
      return events.length > 0 ? audited(tx, context, events, { id: rule.id }) : nothingDone({ id: rule.id });
    });
  });
}

export function removeMaskingRule(context: Context, id: string): Promise<void> {
  return changeMasking(context, maskingAct("remove-rule", "remove a masking rule"), () =>
    whileMaskingIsPaused(context.runtime, async (tx) => {
      const [rule] = await tx.delete(maskingRules).where(eq(maskingRules.id, id)).returning();
      if (!rule) throw new ServiceError("not-found", "There is no such rule. GET /api/v1/masking lists them.");
      const { kind, appId, resource, path } = rule;
      await noteRuleChange(tx, { mask: kind === "mask" ? [{ appId, resource, path }] : [] });
      const concerned = await appsUnder(tx, rule);
      if (kind === "not-generated") await forgetFacts(tx, and(eq(facts.kind, "exempt"), among(facts.appId, concerned)));
      await orderReread(tx, concerned, EVERY_PART);
      const [app] = appId ? await tx.select().from(apps).where(eq(apps.id, appId)) : [];
      return audited(tx, context, ruleEvent(rule, "remove", app));
    }),
  );
}
