"use client";

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { FormDialog } from "@/components/people/form-dialog";
import { PatternMatches } from "@/components/people/pattern-matches";
import { useOpener } from "@/components/people/use-opener";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/checkbox";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { useEdit } from "@/components/ui/use-edit";
import type { AppName } from "@/lib/core/permissions/access";
import { defaultRule } from "@/lib/review/plans/review-model";
import type { ApprovalRule } from "@/lib/review/plans/review-tables";
import { ruleSwitches } from "./rule-switches";

interface RuleProps {
  /** Without one, it adds a rule. */
  rule?: ApprovalRule;
  apps: AppName[];
}

function RuleFields({ rule, apps }: RuleProps): ReactNode {
  const [pattern, setPattern] = useState(rule?.pattern ?? "");
  const settings = rule ?? defaultRule;
  const count = { type: "number", min: 1, max: 10, required: true };
  return (
    <>
      <Field
        label="App pattern"
        hint={
          pattern.trim() ? (
            <PatternMatches patterns={[pattern.trim()]} apps={apps} />
          ) : (
            "Tried against each app’s name and key. * matches any text."
          )
        }
      >
        <Input
          name="pattern"
          placeholder="*-prod"
          className="font-mono"
          required
          autoComplete="off"
          value={pattern}
          onChange={(event) => setPattern(event.target.value)}
        />
      </Field>
      <div className="grid grid-cols-2 gap-4">
        <Field label="Approvals" hint="0 lets plans through unreviewed.">
          <Input name="approvals" {...count} min={0} defaultValue={settings.approvals} />
        </Field>
        <Field label="With a high finding">
          <Input name="highFindingApprovals" {...count} defaultValue={settings.highFindingApprovals} />
        </Field>
      </div>
      {ruleSwitches.map(({ name, label, hint }) => (
        <div key={name}>
          <Checkbox name={name} label={label} defaultChecked={settings[name]} className="font-medium" />
          <p className="pl-6 text-fg-subtle text-xs">{hint}</p>
        </div>
      ))}
    </>
  );
}

function readRule(fields: FormData): Partial<ApprovalRule> {
  return {
    pattern: String(fields.get("pattern")),
    approvals: Number(fields.get("approvals")),
    highFindingApprovals: Number(fields.get("highFindingApprovals")),
    ...Object.fromEntries(ruleSwitches.map(({ name }) => [name, fields.has(name)])),
  };
}

const labels = {
  pattern: "App pattern",
  approvals: "Approvals",
  highFindingApprovals: "With a high finding",
  ...Object.fromEntries(ruleSwitches.map(({ name, label }) => [name, label])),
};

function RuleDialog({ rule, apps, onClose }: RuleProps & { onClose(): void }): ReactNode {
  const { loaded, save, notice } = useEdit(rule ?? { ...defaultRule, id: "", pattern: "" }, labels);
  const send = (typed: Partial<ApprovalRule>): Promise<unknown> =>
    rule
      ? save(typed, (body) => api(`/approval-rules/${rule.id}`, { method: "PATCH", body }))
      : api("/approval-rules", { body: typed });
  return (
    <FormDialog
      title={rule ? "Edit the rule" : "Add a rule"}
      description="It applies at once, to open plans too."
      submit="Save"
      act={(fields) => send(readRule(fields)).then(onClose)}
      onClose={onClose}
    >
      <RuleFields rule={loaded} apps={apps} />
      {notice}
    </FormDialog>
  );
}

export function RuleButton({ rule, apps }: RuleProps): ReactNode {
  const [open, setOpen] = useState(false);
  const opener = useOpener(open);
  const close = (): void => setOpen(false);
  return (
    <>
      {rule ? (
        <Button size="sm" aria-label={`Edit ${rule.pattern}`} ref={opener} onClick={() => setOpen(true)}>
          Edit
        </Button>
      ) : (
        <Button variant="primary" ref={opener} onClick={() => setOpen(true)}>
          <Plus aria-hidden /> Add a rule
        </Button>
      )}
      {open && <RuleDialog rule={rule} apps={apps} onClose={close} />}
    </>
  );
}
