"use client";

import type { ReactNode } from "react";
import { ActionForm } from "@/components/people/action-form";
import { api } from "@/components/ui/api";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import type { RuleInput } from "@/lib/admin/masking/model";
import { typeAt } from "@/lib/admin/masking/place";
import { type ControlFormProps, cancel } from "./form";

export function ExemptForm({ appId: app, candidate: { place }, onSent }: ControlFormProps): ReactNode {
  if (!place) return null;
  const type = typeAt(place);
  const send = (fields: FormData): Promise<void> => {
    const body: RuleInput = { kind: "not-generated", app, ...place, everyApp: fields.get("scope") === "type" };
    return api("/masking/rules", { body }).then(onSent);
  };
  return (
    <ActionForm act={send} submit="Show it" cancel={cancel}>
      <p>
        This value is masked because it looks generated. Everyone who can see the app will be able to read it, and every
        earlier and later value at this path, unless something else shows one to be secret.
      </p>
      {type && (
        <Field label="Show this path for">
          <Select name="scope">
            <option value="resource">This resource, in this app</option>
            <option value="type">Every {type}, in every app</option>
          </Select>
        </Field>
      )}
      <p className="text-fg-muted">
        Stored plans, and versions that the bucket has lost, stay masked. To mask it again, remove the rule in Settings.
      </p>
    </ActionForm>
  );
}
