"use client";

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import type { AppName } from "@/lib/core/permissions/access";
import { FormDialog } from "./form-dialog";
import { SecretDialog } from "./secret-dialog";
import { readTokenFields, TokenFields } from "./token-fields";
import { useOpener } from "./use-opener";

export function NewTokenButton({ apps }: { apps: AppName[] }): ReactNode {
  const [open, setOpen] = useState(false);
  const [secret, setSecret] = useState<string>();
  const opener = useOpener(open || secret !== undefined);

  async function create(fields: FormData): Promise<void> {
    setSecret((await api<{ token: string }>("/tokens", { body: readTokenFields(fields) })).token);
    setOpen(false);
  }

  return (
    <>
      <Button variant="primary" ref={opener} onClick={() => setOpen(true)}>
        <Plus /> New token
      </Button>
      {open && (
        <FormDialog title="New token" submit="Create token" act={create} onClose={() => setOpen(false)}>
          <TokenFields apps={apps} />
        </FormDialog>
      )}
      {secret && (
        <SecretDialog
          title="Copy your token now"
          description="Only its hash is stored, so it cannot be shown again."
          secret={secret}
          copyLabel="Copy token"
          onClose={() => setSecret(undefined)}
        >
          Set it as <code>STATEHOUSE_TOKEN</code> for the command, or as <code>TF_HTTP_PASSWORD</code> for the state
          backend.
        </SecretDialog>
      )}
    </>
  );
}

export function RevokeTokenButton({ id, name }: { id: string; name: string }): ReactNode {
  const [open, setOpen] = useState(false);
  const opener = useOpener(open);
  const close = (): void => setOpen(false);
  return (
    <>
      <Button size="sm" aria-label={`Revoke ${name}`} ref={opener} onClick={() => setOpen(true)}>
        Revoke
      </Button>
      {open && (
        <FormDialog
          title={`Revoke ${name}?`}
          description="Whatever uses it is refused from now on. This cannot be undone."
          submit="Revoke"
          variant="danger"
          act={() => api(`/tokens/${id}`, { method: "DELETE" }).then(close)}
          onClose={close}
        />
      )}
    </>
  );
}
