"use client";

import { UserPlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { useOpener } from "@/components/ui/use-opener";
import type { CreatedUser } from "@/lib/admin/people/users";
import { FormDialog } from "./form-dialog";
import { MailLinkField, readMailField } from "./mail-link-field";
import { PersonFields, readPersonFields } from "./person-fields";
import { useReadOnly } from "./read-only";
import { LinkDialog } from "./secret-dialog";

export function InviteButton({ passwords }: { passwords: boolean }): ReactNode {
  const [open, setOpen] = useState(false);
  const [invited, setInvited] = useState<CreatedUser>();
  const opener = useOpener(open || invited?.link !== undefined);

  async function invite(fields: FormData): Promise<void> {
    setInvited(
      await api<CreatedUser>("/users", {
        body: { email: fields.get("email"), ...readPersonFields(fields), mail: readMailField(fields) },
      }),
    );
    setOpen(false);
  }

  if (useReadOnly()) return null;
  return (
    <>
      <Button variant="primary" ref={opener} onClick={() => setOpen(true)}>
        <UserPlus /> Invite
      </Button>
      {open && (
        <FormDialog
          title="Invite someone"
          description={
            passwords
              ? "They choose a password through a one-time link."
              : "They can then use single sign-on with this email."
          }
          submit={passwords ? "Create link" : "Add person"}
          act={invite}
          onClose={() => setOpen(false)}
        >
          <Field label="Email">
            <Input name="email" type="email" required autoComplete="off" />
          </Field>
          <PersonFields />
          <MailLinkField label="Mail them the invitation" />
        </FormDialog>
      )}
      {invited?.link && (
        <LinkDialog
          email={invited.email}
          link={invited.link}
          mailed={invited.mailed}
          onClose={() => setInvited(undefined)}
        />
      )}
    </>
  );
}
