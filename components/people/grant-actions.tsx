"use client";

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Checkbox } from "@/components/ui/checkbox";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Select } from "@/components/ui/select";
import type { HeldGrant } from "@/lib/admin/people/grants";
import { type AppName, grantableRoles } from "@/lib/core/permissions/access";
import { DialogButton } from "./dialog-button";
import { FormDialog } from "./form-dialog";
import { PatternField } from "./pattern-field";
import { RoleSelect } from "./role-select";

interface Choices {
  people: { id: string; name: string }[];
  tokens: { id: string; name: string }[];
  /** Those seen so far. Any other can be typed. */
  groups: string[];
  apps: AppName[];
}

function GrantFields({ people, tokens, groups, apps }: Choices): ReactNode {
  const [kind, setKind] = useState("userId");
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-[9rem_1fr]">
        <Field label="Give access to">
          <Select value={kind} onChange={(event) => setKind(event.target.value)}>
            <option value="userId">A person</option>
            <option value="group">A group</option>
            <option value="tokenId">A token</option>
          </Select>
        </Field>
        {kind === "group" ? (
          <Field label="Group" hint="One from Groups, or exactly as the identity provider names it.">
            <Input name="group" list="known-groups" required autoComplete="off" />
          </Field>
        ) : (
          <Field key={kind} label={kind === "userId" ? "Person" : "Token"}>
            <Select name={kind} required defaultValue="">
              <option value="" disabled>
                Choose…
              </option>
              {(kind === "userId" ? people : tokens).map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </Select>
          </Field>
        )}
      </div>
      <datalist id="known-groups">
        {groups.map((group) => (
          <option key={group} value={group} />
        ))}
      </datalist>
      <Field label="Role">
        <RoleSelect name="role" choices={grantableRoles} />
      </Field>
      <PatternField apps={apps} />
      {kind === "group" && (
        <div>
          <Checkbox name="auditor" label="Its members are auditors" />
          <p className="pl-6 text-fg-subtle text-xs">
            They also read people, grants, tokens and rules. It needs the pattern <code>*</code>.
          </p>
        </div>
      )}
    </>
  );
}

/** It replaces a grant of the same pattern only if the page showed that one. */
function grant(fields: FormData, shown: HeldGrant[]): Promise<unknown> {
  const holder = String(fields.get("userId") ?? fields.get("tokenId") ?? fields.get("group")).trim();
  const pattern = String(fields.get("pattern")).trim();
  const same = shown.find((held) => held.holder.id === holder && held.pattern === pattern);
  return api("/grants", {
    body: { ...Object.fromEntries(fields), auditor: fields.has("auditor"), expected: { role: same?.role ?? null } },
  });
}

export function GrantButton({ grants, ...choices }: Choices & { grants: HeldGrant[] }): ReactNode {
  return (
    <DialogButton
      variant="primary"
      dialog={(close) => (
        <FormDialog
          title="Grant access to some apps"
          submit="Grant"
          act={(fields) => grant(fields, grants).then(close)}
          onClose={close}
        >
          <GrantFields {...choices} />
        </FormDialog>
      )}
    >
      <Plus /> Grant access
    </DialogButton>
  );
}
