import { and, asc, eq, ne } from "drizzle-orm";
import * as z from "zod";
import { type Audited, audited } from "@/lib/access/acts/audited";
import { type Act, authorize, perform } from "@/lib/access/acts/authorize";
import type { AuditEvent } from "@/lib/access/audit/record";
import { groupName, requireGroups } from "@/lib/access/auth/groups";
import { appPattern, label } from "@/lib/access/auth/schemas";
import { CHECK_NAME, CHECK_NAME_RULE } from "@/lib/core/checks/model";
import { findingRules } from "@/lib/core/findings/rule-names";
import { type AppName, matchesApp } from "@/lib/core/permissions/access";
import type { Queryable, Transaction } from "@/lib/platform/db/database";
import { prepareRead, query } from "@/lib/platform/db/reads";
import { expectedField, requireUnchanged } from "@/lib/platform/http/edit";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { randomId } from "@/lib/platform/runtime/ids";
import type { Settings } from "@/lib/platform/settings/settings";
import { ANY_HIGH_FINDING, defaultRule, type RequiredApprover, type Rule } from "./review-model";
import { type ApprovalRule, approvalRules } from "./review-tables";
import { approverInWords, costApprovalInWords } from "./rule-words";

const howMany = z.int().min(1).max(10);

const requiredApprover = z.strictObject({
  group: groupName.nullable().describe("Null for the app's owners."),
  findings: z.array(label(100)).max(100).default([]).describe("By rule, or `any-high`. Empty for every plan."),
});

const checkName = z.string().trim().toLowerCase().regex(CHECK_NAME, CHECK_NAME_RULE);

const costApproval = z.strictObject({
  above: z.number().min(0).describe("What the plan adds each month."),
  currency: z
    .string()
    .trim()
    .toUpperCase()
    .regex(/^[A-Z]{3}$/, "must be three letters, such as USD")
    .default("USD"),
  approvals: howMany,
});

export const ruleInput = z.object({
  pattern: appPattern,
  approvals: z.int().min(0).max(10).default(1).describe("With 0, only a plan with a high finding needs any."),
  highFindingApprovals: howMany.default(1).describe("Never fewer than `approvals`."),
  approvers: z.array(requiredApprover).max(20).default([]).describe("One of the approvals must come from each."),
  requiredChecks: z.array(checkName).max(20).default([]).describe("The names of checks that a plan must have."),
  costApprovals: z.array(costApproval).max(10).default([]).describe("Needed above a cost, or where that is not known."),
  resolveThreads: z.boolean().default(false),
  requireGate: z.boolean().default(false),
  secondOperator: z.boolean().default(false),
  vouchedAuthor: z.boolean().default(false),
});

export type RuleInput = z.input<typeof ruleInput>;

type RuleEdit = Partial<RuleInput> & { expected?: object };

const withoutDefaults = Object.entries(ruleInput.shape).map(([name, field]) => [
  name,
  (field instanceof z.ZodDefault ? field.unwrap() : field).optional(),
]);

/** A mistyped setting is refused, or the rule would ask for less than was meant. One that was read may keep its `id`. */
export const newRule = z.strictObject({ ...ruleInput.shape, id: z.string().optional().describe("Ignored.") });
export const ruleReplacement = newRule.extend(expectedField(ruleInput.shape));
export const ruleEdit: z.ZodType<RuleEdit> = z.strictObject({
  ...Object.fromEntries(withoutDefaults),
  ...expectedField(ruleInput.shape),
});

export const loadRules: (db: Queryable) => Promise<ApprovalRule[]> = prepareRead([], () =>
  query.select().from(approvalRules).orderBy(asc(approvalRules.pattern)),
);

/** Where several rules match, the strictest of each setting wins. */
export function strictestRule(rules: readonly ApprovalRule[], app: AppName): Rule {
  const matching = rules.filter(({ pattern }) => matchesApp(pattern, app));
  if (matching.length === 0) return defaultRule;
  return {
    approvals: Math.max(...matching.map((rule) => rule.approvals)),
    highFindingApprovals: Math.max(...matching.map((rule) => rule.highFindingApprovals)),
    approvers: matching.flatMap((rule) => rule.approvers),
    requiredChecks: [...new Set(matching.flatMap((rule) => rule.requiredChecks))],
    costApprovals: matching.flatMap((rule) => rule.costApprovals),
    resolveThreads: matching.some((rule) => rule.resolveThreads),
    requireGate: matching.some((rule) => rule.requireGate),
    secondOperator: matching.some((rule) => rule.secondOperator),
    vouchedAuthor: matching.some((rule) => rule.vouchedAuthor),
  };
}

export async function ruleFor(db: Queryable, app: AppName): Promise<Rule> {
  return strictestRule(await loadRules(db), app);
}

function act(action: string, attempt: string): Act {
  return { permission: "admin", action: `rule.${action}`, attempt };
}

function ruleEvent(action: string, verb: string, rule: ApprovalRule): AuditEvent {
  const { id: ruleId, pattern, approvers, requiredChecks, costApprovals, ...settings } = rule;
  return {
    action: `rule.${action}`,
    phrase: `${verb} the approval rule for {subject}`,
    subject: { label: pattern, href: "/settings/approvals" },
    details: {
      ruleId,
      ...settings,
      approvers: approvers.map(approverInWords).join("; ") || undefined,
      requiredChecks: requiredChecks.join(", ") || undefined,
      costApprovals: costApprovals.map(costApprovalInWords).join("; ") || undefined,
    },
  };
}

function noSuchRule(): ServiceError {
  return new ServiceError("not-found", "There is no such rule. GET /api/v1/approval-rules lists them.");
}

export async function listRules(context: Context): Promise<ApprovalRule[]> {
  await authorize(context, { ...act("list", "see the approval rules"), permission: "audit" });
  return loadRules(context.runtime.db);
}

/** The findings that a rule can name, each with a few words on it. */
export function findingChoices(settings: Settings): Record<string, string> {
  const own = settings.teamRules.filter(({ rule }) => !(rule in findingRules)).map(({ rule, risk }) => [rule, risk]);
  return { [ANY_HIGH_FINDING]: "Any high finding", ...findingRules, ...Object.fromEntries(own) };
}

/** A mistyped finding would never occur, and its approval never be asked for. Names that the rule has already may stay. */
async function requireKnownNames(
  tx: Transaction,
  settings: Settings,
  approvers: RequiredApprover[],
  earlier: RequiredApprover[] = [],
): Promise<void> {
  const newGroups = approvers.flatMap(({ group }) => (earlier.some((one) => one.group === group) ? [] : (group ?? [])));
  await requireGroups(tx, settings, newGroups);
  const known = [...Object.keys(findingChoices(settings)), ...earlier.flatMap(({ findings }) => findings)];
  const unknown = approvers.flatMap(({ findings }) => findings).find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new ServiceError("invalid", `No finding has the rule ${unknown}. Choose from ${known.join(", ")}.`);
}

async function writeRule(
  tx: Transaction,
  context: Context,
  input: RuleInput,
  current?: ApprovalRule,
): Promise<Audited<ApprovalRule>> {
  const [given, id] = [ruleInput.parse(input), current?.id];
  await requireKnownNames(tx, context.runtime.settings, given.approvers, current?.approvers);
  const highFindingApprovals = Math.max(given.approvals, given.highFindingApprovals);
  const rule = { ...given, highFindingApprovals, id: id ?? randomId() };
  const taken = new ServiceError("conflict", "A rule with this pattern already exists. Edit that one.");
  const samePattern = and(eq(approvalRules.pattern, rule.pattern), ne(approvalRules.id, rule.id));
  if ((await tx.$count(approvalRules, samePattern)) > 0) throw taken;
  const [saved] = id
    ? await tx.update(approvalRules).set(rule).where(eq(approvalRules.id, id)).returning()
    : await tx.insert(approvalRules).values(rule).onConflictDoNothing().returning();
  if (!saved) throw taken;
  return audited(tx, context, id ? ruleEvent("update", "changed", saved) : ruleEvent("create", "added", saved), saved);
}

/** Settings that `edit` leaves out stay as they are. */
export function editRule(context: Context, id: string, edit: RuleEdit): Promise<ApprovalRule> {
  return perform(context, act("update", "change the approval rules"), () =>
    context.runtime.db.transaction(async (tx) => {
      const [current] = await tx.select().from(approvalRules).where(eq(approvalRules.id, id)).for("update");
      if (!current) throw noSuchRule();
      requireUnchanged("This rule", current, edit);
      return writeRule(tx, context, { ...current, ...edit }, current);
    }),
  );
}

/** With an id, replaces that rule. */
export function saveRule(context: Context, input: RuleInput, id?: string): Promise<ApprovalRule> {
  if (id) return editRule(context, id, ruleInput.parse(input));
  return perform(context, act("create", "change the approval rules"), () =>
    context.runtime.db.transaction((tx) => writeRule(tx, context, input)),
  );
}

export function deleteRule(context: Context, id: string): Promise<void> {
  return perform(context, act("delete", "remove an approval rule"), () =>
    context.runtime.db.transaction(async (tx) => {
      const [removed] = await tx.delete(approvalRules).where(eq(approvalRules.id, id)).returning();
      if (!removed) throw noSuchRule();
      return audited(tx, context, ruleEvent("delete", "removed", removed));
    }),
  );
}
