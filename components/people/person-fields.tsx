"use client";

import { type ReactNode, useState } from "react";
import { Checkbox } from "@/components/ui/checkbox";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import type { PersonJson } from "@/lib/admin/people/directory";
import { type Permission, type Role, roles } from "@/lib/core/permissions/access";
import { RoleSelect } from "./role-select";
import { roleWords } from "./words";

/** Permissions that the form does not show are kept. */
export function readPersonFields(
  fields: FormData,
  scopes: Permission[] = [],
): Pick<PersonJson, "name" | "role" | "scopes"> {
  return {
    name: String(fields.get("name")),
    role: (fields.get("role") as Role | "") || null,
    scopes: [
      ...scopes.filter((scope) => scope !== "reveal" && scope !== "audit"),
      ...(fields.getAll("scopes") as Permission[]),
    ],
  };
}

export function PersonFields({ person }: { person?: PersonJson }): ReactNode {
  const [role, setRole] = useState<Role | "">(person ? (person.role ?? "") : "viewer");
  const groupRole = person?.groupRole && ` Their groups also make them ${person.groupRole}.`;
  return (
    <>
      <Field label="Name">
        <Input name="name" defaultValue={person?.name} maxLength={200} required autoComplete="off" />
      </Field>
      <Field
        label="Role on every app"
        hint={`${role ? roleWords[role].can : "They see only the apps granted to them under Access"}.${groupRole ?? ""}`}
      >
        <RoleSelect
          name="role"
          choices={roles}
          none="None"
          value={role}
          onChange={(event) => setRole(event.target.value as Role | "")}
        />
      </Field>
      <div>
        <Checkbox
          name="scopes"
          value="reveal"
          label="May reveal secrets"
          defaultChecked={person?.scopes.includes("reveal")}
        />
        <p className="pl-6 text-fg-subtle text-xs">
          Show a masked value or download a raw state, in the apps they can see. Each use needs a reason and is audited.
        </p>
      </div>
      <div>
        <Checkbox name="scopes" value="audit" label="Auditor" defaultChecked={person?.scopes.includes("audit")} />
        <p className="pl-6 text-fg-subtle text-xs">
          See every app, the whole audit log, and who has access under which rules. It lets them change nothing.
        </p>
      </div>
    </>
  );
}
