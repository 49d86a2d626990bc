"use client";

import type { ReactNode } from "react";
import { api } from "@/components/ui/api";
import { Field } from "@/components/ui/field";
import { Textarea } from "@/components/ui/textarea";
import { useEdit } from "@/components/ui/use-edit";
import type { PersonJson } from "@/lib/admin/people/directory";
import { FormDialog } from "./form-dialog";
import { PersonFields, readPersonFields } from "./person-fields";

const labels = { name: "Name", role: "Role", scopes: "Permissions", aliases: "Other addresses and logins" };

export function EditPerson({ person, onClose }: { person: PersonJson; onClose: () => void }): ReactNode {
  const { loaded, save, notice } = useEdit(person, labels);

  async function act(fields: FormData): Promise<void> {
    const aliases = String(fields.get("aliases"))
      .split(/[\n,]/)
      .map((line) => line.trim())
      .filter(Boolean);
    const typed = { ...readPersonFields(fields, person.scopes), aliases };
    // Permissions that the form does not show may have changed behind it.
    const revealChanged = fields.has("scopes") !== loaded.scopes.includes("reveal");
    await save({ ...typed, scopes: revealChanged ? typed.scopes : undefined }, (body) =>
      api(`/users/${person.id}`, { method: "PATCH", body }),
    );
    onClose();
  }

  return (
    <FormDialog title={`Edit ${person.email}`} submit="Save" act={act} onClose={onClose}>
      <PersonFields person={loaded} />
      <Field label={labels.aliases} hint="They cannot approve plans whose author is one of these. One on each line.">
        <Textarea
          name="aliases"
          rows={3}
          className="font-mono"
          spellCheck={false}
          placeholder={"work@example.com\ngithub.com/octocat"}
          defaultValue={loaded.aliases.join("\n")}
        />
      </Field>
      {notice}
    </FormDialog>
  );
}
