import { clsx } from "clsx";
import type { ReactNode } from "react";
import { DeleteButton } from "@/components/people/delete-button";
import { Badge } from "@/components/ui/badge";
import { type AppName, matchesApp } from "@/lib/core/permissions/access";
import { plural } from "@/lib/core/text/words";
import { defaultRule, type Rule } from "@/lib/review/plans/review-model";
import type { ApprovalRule } from "@/lib/review/plans/review-tables";
import { RuleButton } from "./rule-actions";
import { ruleSwitches } from "./rule-switches";

interface RuleLineProps {
  name: ReactNode;
  rule: Rule;
  covered: number;
  children?: ReactNode;
}

function RuleLine({ name, rule, covered, children }: RuleLineProps): ReactNode {
  const { approvals, highFindingApprovals } = rule;
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
      <div className="wrap-anywhere w-56 max-w-full">
        <p className="font-medium">{name}</p>
        <p className={clsx("text-xs", covered === 0 && children ? "text-warning" : "text-fg-subtle")}>
          {plural(covered, "app")}
        </p>
      </div>
      <div className="flex min-w-0 flex-1 basis-64 flex-wrap items-center gap-x-2 gap-y-1.5">
        <span>
          {approvals === 0 ? "No approval" : plural(approvals, "approval")}
          {highFindingApprovals > approvals && `, or ${highFindingApprovals} with a high finding`}
        </span>
        {ruleSwitches.map(({ name, label }) => rule[name] && <Badge key={name}>{label}</Badge>)}
      </div>
      {children && <div className="flex gap-2">{children}</div>}
    </li>
  );
}

export function RuleList({ rules, apps }: { rules: ApprovalRule[]; apps: AppName[] }): ReactNode {
  const uncovered = apps.filter((app) => !rules.some(({ pattern }) => matchesApp(pattern, app)));
  return (
    <ul aria-label="Approval rules" className="divide-y">
      {rules.map((rule) => (
        <RuleLine
          key={rule.id}
          name={<code>{rule.pattern}</code>}
          rule={rule}
          covered={apps.filter((app) => matchesApp(rule.pattern, app)).length}
        >
          <RuleButton rule={rule} apps={apps} />
          <DeleteButton
            path={`/approval-rules/${rule.id}`}
            of={rule.pattern}
            title="Remove this rule?"
            description={`Open plans for ${rule.pattern} are judged without it at once.`}
          />
        </RuleLine>
      ))}
      <RuleLine
        name={rules.length > 0 ? "Every other app" : "Every app"}
        rule={defaultRule}
        covered={uncovered.length}
      />
    </ul>
  );
}
