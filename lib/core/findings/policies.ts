/** Compares what two AWS policy documents allow, rather than how they are written. */

import { canonical } from "@/lib/core/diff/equality";
import type { Change } from "@/lib/core/diff/model";
import { groupBy } from "@/lib/core/lists/group-by";
import { isMap, type Path, type Shown, type Value } from "@/lib/core/terraform/value";
import { globMatches } from "@/lib/core/text/glob";
import { listed } from "@/lib/core/text/words";
import { type Detail, select, texts } from "./select";

const POLICY_PATHS = [
  "policy",
  "assume_role_policy",
  "inline_policy",
  "inline_policy.policy",
  "access_policies",
  "policy_document",
  "access_policy",
];
const MAX_GRANTS = 5000;

/** One action on one resource for one principal. */
interface Grant {
  path: Path;
  allow: boolean;
  action: string;
  resource: string;
  /** Empty in a policy that is attached to its principal. */
  principal: string;
  /** The statement's conditions, one each. */
  conditions: string[];
}

export function widenedPolicies(change: Change): Detail[] {
  if (!change.type.startsWith("aws_") || change.action === "delete") return [];
  return POLICY_PATHS.flatMap((dotted): Detail[] => {
    const attribute = dotted.split(".")[0];
    const edited = change.attributes.find((row) => row.path[0] === attribute && !row.only);
    const after = edited ? grantsAt(change.after, dotted) : [];
    if (after.length === 0) return [];
    const before = grantsAt(change.before, dotted);
    const fresh = uncovered(
      after.filter(({ allow }) => allow),
      before,
    );
    const lifted = uncovered(
      before.filter(({ allow }) => !allow),
      after,
    );
    const first = before.length === 0;
    const details: Detail[] = [];
    const report = (rule: string, severity: Detail["severity"], grants: Grant[], message: string): void => {
      if (grants[0]) details.push({ rule, severity, message, path: grants[0].path });
    };

    if (after.length >= MAX_GRANTS)
      report("iam-widened", "medium", after, "The policy is too large to compare in full. Read its diff.");
    const open = fresh.filter(({ principal, conditions }) => principal === "*" && conditions.length === 0);
    const rule = change.type.startsWith("aws_s3") ? "public-storage" : "iam-widened";
    report(rule, "high", open, `The policy allows anyone, with no condition, ${describe(open)}.`);

    const rest = fresh.filter((grant) => !open.includes(grant));
    const broad = rest.filter((grant) =>
      first ? grant.principal === "" && wholeService(grant) : isBroad(grant, before),
    );
    const everywhere = !first || broad.some(({ resource }) => resource === "*");
    const verb = first ? "The new policy allows" : "Widens the policy to allow";
    report("iam-widened", everywhere ? "high" : "medium", broad, `${verb} ${describe(broad)}.`);
    if (first) return details;

    const others = rest.filter((grant) => !broad.includes(grant));
    const freed = others.filter((grant) => before.some((old) => covers({ ...old, conditions: [] }, grant)));
    report("iam-widened", "medium", freed, `Drops or changes a condition on ${describe(freed)}.`);
    const added = others.filter((grant) => !freed.includes(grant));
    const trusts = added.some(({ principal }) => !before.some((old) => old.principal === principal));
    report("iam-widened", trusts ? "medium" : "low", added, `The policy also allows ${describe(added)}.`);
    report("iam-widened", "medium", lifted, `The policy no longer denies ${describe(lifted)}.`);
    return details;
  });
}

function uncovered(grants: Grant[], others: Grant[]): Grant[] {
  const byAction = groupBy(others, ({ action }) => (action.includes("*") ? "*" : action.toLowerCase()));
  return grants.filter(
    (grant) =>
      ![grant.action.toLowerCase(), "*"].some((key) => byAction.get(key)?.some((other) => covers(other, grant))),
  );
}

function wholeService({ action }: Grant): boolean {
  return action === "*" || action.endsWith(":*");
}

/** A whole service, or an action that was held to some resources and now has them all. */
function isBroad(grant: Grant, before: Grant[]): boolean {
  const wasScoped = (old: Grant): boolean =>
    old.allow && old.resource !== "*" && globMatches(grant.action.toLowerCase(), old.action.toLowerCase());
  return wholeService(grant) || (grant.resource === "*" && before.some(wasScoped));
}

function covers(wide: Grant, narrow: Grant): boolean {
  return (
    wide.allow === narrow.allow &&
    globMatches(wide.action.toLowerCase(), narrow.action.toLowerCase()) &&
    globMatches(wide.resource, narrow.resource) &&
    globMatches(wide.principal, narrow.principal) &&
    wide.conditions.every((condition) => narrow.conditions.includes(condition))
  );
}

/** Actions that reach the same resources are named together, so that no pair is implied that the policy lacks. */
function describe(grants: Grant[]): string {
  const distinct = (items: string[]): string[] => [...new Set(items)].filter(Boolean);
  const clauses = new Map<string, string[]>();
  for (const [action, own] of groupBy(grants, (grant) => grant.action)) {
    const resources = distinct(own.map(({ resource }) => (resource === "*" ? "every resource" : resource)));
    const principals = distinct(own.map(({ principal }) => (principal === "*" ? "" : principal)));
    const scope =
      (resources.length > 0 ? ` on ${listed(resources, 2)}` : "") +
      (principals.length > 0 ? ` for ${listed(principals, 2)}` : "");
    clauses.set(scope, [...(clauses.get(scope) ?? []), action === "*" ? "every action" : action]);
  }
  const sentences = [...clauses].map(([scope, actions]) => listed(actions, 4) + scope);
  return sentences.slice(0, 3).join("; ") + (sentences.length > 3 ? "; and more" : "");
}

function grantsAt(object: Shown, dotted: string): Grant[] {
  const grants: Grant[] = [];
  for (const { path, value } of select(object, `${dotted}.Statement`)) {
    // "Everything but" is wide whatever it leaves out; what it leaves out is compared as a condition.
    const field = (name: string, paths: string): string[] =>
      select(value, `Not${name}`).length > 0 ? ["*"] : texts(value, paths);
    const orNone = (items: string[]): string[] => (items.length > 0 ? items : [""]);
    const principals = field(
      "Principal",
      "Principal Principal.AWS Principal.Service Principal.Federated Principal.CanonicalUser",
    );
    const allow = texts(value, "Effect")[0] !== "Deny";
    const conditions = conditionsOf(value);
    for (const action of field("Action", "Action")) {
      for (const resource of orNone(field("Resource", "Resource"))) {
        for (const principal of orNone(principals)) {
          if (grants.push({ path, allow, action, resource, principal, conditions }) >= MAX_GRANTS) return grants;
        }
      }
    }
  }
  return grants;
}

function conditionsOf(statement: Shown): string[] {
  const exceptions = texts(statement, "NotAction NotResource").map((text) => `except ${text}`);
  const [{ value: block } = { value: null }] = select(statement, "Condition");
  const tests = Object.entries(isMap(block) ? block : {}).flatMap(([operator, keys]) =>
    Object.entries(isMap(keys) ? keys : {}).map(([key, values]) =>
      canonical([operator, key, [values].flat().sort()] as Value),
    ),
  );
  return [...exceptions, ...tests];
}
