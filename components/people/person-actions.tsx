"use client";

import { Ban, CircleCheck, Ellipsis, KeyRound, Pencil, ScrollText } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { Menu, MenuItem, MenuSeparator } from "@/components/ui/menu";
import { useOpener } from "@/components/ui/use-opener";
import type { PersonJson } from "@/lib/admin/people/directory";
import type { IssuedLink } from "@/lib/admin/people/links";
import { highestRole } from "@/lib/core/permissions/access";
import { EditPerson } from "./edit-person";
import { FormDialog } from "./form-dialog";
import { MailLinkField, readMailField } from "./mail-link-field";
import { useReadOnly } from "./read-only";
import { LinkDialog } from "./secret-dialog";

interface PersonActionsProps {
  person: PersonJson;
  isSelf: boolean;
}

function wayBack({ resetsByLink, role, groupRole }: PersonJson): string {
  if (!resetsByLink) return "They sign in again through the identity provider.";
  const link = "They come back through a new link.";
  return highestRole([role, groupRole]) === role ? link : `${link} They are ${groupRole} only after single sign-on.`;
}

export function PersonActions({ person, isSelf }: PersonActionsProps): ReactNode {
  const [dialog, setDialog] = useState<"edit" | "reset" | "disable" | "enable">();
  const [issued, setIssued] = useState<{ link?: IssuedLink; mailed?: boolean }>();
  const link = issued?.link;
  const opener = useOpener(dialog !== undefined || link !== undefined);
  const close = (): void => setDialog(undefined);
  const change = (body: unknown): Promise<void> => api(`/users/${person.id}`, { method: "PATCH", body }).then(close);
  const disabled = person.status === "disabled";
  const resetLabel = person.status === "invited" && person.resetsByLink ? "Make a new link" : "Reset sign-in";

  async function reset(fields: FormData): Promise<void> {
    setIssued(await api(`/users/${person.id}/reset?mail=${readMailField(fields)}`, { method: "POST" }));
    close();
  }

  if (useReadOnly())
    return (
      <Link href={`/audit/people/${person.id}`} className="link" aria-label={`Activity of ${person.email}`}>
        Activity
      </Link>
    );
  return (
    <>
      <Menu
        trigger={
          <Button ref={opener} variant="ghost" size="icon" aria-label={`Actions for ${person.email}`}>
            <Ellipsis />
          </Button>
        }
      >
        <MenuItem onSelect={() => setDialog("edit")}>
          <Pencil /> Edit person
        </MenuItem>
        <MenuItem href={`/audit/people/${person.id}`}>
          <ScrollText /> Activity
        </MenuItem>
        <MenuItem disabled={isSelf || disabled} onSelect={() => setDialog("reset")}>
          <KeyRound /> {resetLabel}
        </MenuItem>
        <MenuSeparator />
        <MenuItem danger={!disabled} onSelect={() => setDialog(disabled ? "enable" : "disable")}>
          {disabled ? <CircleCheck /> : <Ban />} {disabled ? "Enable" : "Disable"}
        </MenuItem>
      </Menu>
      {dialog === "edit" && <EditPerson person={person} onClose={close} />}
      {dialog === "reset" && (
        <FormDialog
          title={`${resetLabel} for ${person.email}?`}
          description={`Their sessions, password and earlier links stop working at once. ${wayBack(person)}`}
          submit={resetLabel}
          act={reset}
          onClose={close}
        >
          {person.resetsByLink && <MailLinkField label="Mail them the link" />}
        </FormDialog>
      )}
      {dialog === "disable" && (
        <FormDialog
          title={`Disable ${person.email}?`}
          description="They are signed out at once, and every token they created stops working, including those in pipelines. Their comments, verdicts and audit entries stay."
          submit="Disable"
          variant="danger"
          act={() => change({ disabled: true })}
          onClose={close}
        />
      )}
      {dialog === "enable" && (
        <FormDialog
          title={`Enable ${person.email}?`}
          description="They can sign in again, and the tokens they created work again."
          submit="Enable"
          act={() => change({ disabled: false })}
          onClose={close}
        />
      )}
      {link && (
        <LinkDialog email={person.email} link={link} mailed={issued?.mailed} onClose={() => setIssued(undefined)} />
      )}
    </>
  );
}
